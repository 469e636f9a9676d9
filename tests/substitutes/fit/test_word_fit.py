"""Word fit with the real masked language model."""

import pytest
import torch
import transformers

from wordflip.errors import InputError
from wordflip.substitutes.candidates import Candidate, Proposal
from wordflip.substitutes.fit import WordFit
from wordflip.substitutes.fit.canvas import Canvas
from wordflip.substitutes.fit.passages import cut_passages
from wordflip.text.words import analyse

TEXTS = [
    "The delivery was quick and the staff were very helpful.",
    "it 's a funny film , but the story is too thin .",
    "The delivery was swift and the staff were very polite.",
    "",
    "Lovely",
    "Caf\u00e9 \U0001f642  was\tGREAT<br />" + "x" * 200 + " is a big word",
]


def kept(word_fit, propose, text, word):
    (found,) = word_fit.select([text], [propose(text)])
    return {c.word for proposal in found if proposal.word.text == word for c in proposal.candidates}


@pytest.mark.parametrize(
    ("text", "word", "good", "bad"),
    [
        ("It is a compelling story.", "story", "tale", "floor storey"),
        ("It was a good movie.", "good", "nice", "great decent bad excellent"),
        ("The food was terrible.", "terrible", "awful", "bad mediocre terrific"),
        ("I loved the book.", "loved", "adored", "liked hated"),
        ("A man is sitting on a bench.", "man", "guy", "woman boy person"),
        ("The children play outside.", "children", "kids", "adults babies parents"),
        ("She bought a new sofa.", "bought", "purchased", "sold stole rented"),
        ("She is a bright student.", "bright", "smart", "shiny radiant"),
        ("I really enjoyed it.", "really", "truly", "very real"),
        ("He gave me some advice.", "advice", "guidance", "suggestion recommendation"),
        ("The film is very funny.", "funny", "amusing", "hilarious serious"),
    ],
)
def test_keeps_what_fits_and_drops_what_does_not(word_fit, propose, text, word, good, bad):
    found = kept(word_fit, propose, text, word)
    assert good in found
    assert not found & set(bad.split())


@pytest.mark.parametrize(
    ("text", "word", "lemma"),
    [
        ("A dog runs on the beach.", "dog", "cat"),
        ("She wears a red shirt.", "red", "blue"),
        ("They sit on the grass.", "sit", "stand"),
        ("The elephant drinks.", "elephant", "tiger"),
        ("We ate a hot dog.", "hot", "warm"),
        ("You must pay attention.", "pay", "give"),
        ("They give it up.", "give", "provide"),
        ("They manage to win.", "manage", "handle"),
        ("Banks raise their rates.", "raise", "rise"),
        ("They may appear naked.", "appear", "emerge"),
        ("It is a horror movie.", "horror", "terror"),
        ("We listen to music.", "listen", "hear"),
        ("It was funny and amusing.", "funny", "amusing"),
        ("It was a suggestion.", "suggestion", "advice"),
        ("It was a small room.", "small", "smallish"),
        ("It was a little room.", "little", "smallish"),
    ],
)
def test_drops_a_misfit_even_from_a_source_that_offers_it(word_fit, text, word, lemma):
    (found,) = [each for each in analyse(text) if each.text == word]
    offered = Candidate(lemma, lemma, 1.0, frozenset({"sememe"}), similarity=0.9, frequency=4.5)
    assert word_fit.select([text], [[Proposal(found, [offered])]]) == [[]]


def test_a_result_does_not_depend_on_the_batch(word_fit, propose):
    together = word_fit.select(TEXTS, list(map(propose, TEXTS)))
    assert together == [word_fit.select([text], [propose(text)])[0] for text in TEXTS]
    assert together[0] and not together[3]
    for proposal in together[0]:
        scores = [candidate.score for candidate in proposal.candidates]
        assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] < 1


def test_strict_keeps_fewer_and_has_its_own_fingerprint(word_fit, propose):
    strict = WordFit("strict", None, "cpu")
    strict.model = word_fit.model
    fewer, more = (kept(each, propose, TEXTS[0], "quick") for each in (strict, word_fit))
    assert fewer and fewer < more
    assert strict.fingerprint() != word_fit.fingerprint()


def test_tokens_added_to_a_canvas_leave_the_sentence_as_it_reads_alone(word_fit):
    model = word_fit.model
    ids = model.tokenizer("the capital of france is [MASK] .").input_ids
    canvas = Canvas()
    sentence = canvas.add(ids)
    canvas.add(model.tokenizer("germany berlin").input_ids, 4, sentence)
    canvas.ask(ids.index(model.tokenizer.mask_token_id))
    (answer,) = model.answer([canvas])
    plain = model.weights(torch.tensor([ids])).logits[0, canvas.asked[0]].log_softmax(-1)
    best = plain.topk(5).indices
    assert answer.log_chances[0, best] == pytest.approx(plain[best].numpy(), abs=0.4)


def test_an_endless_sentence_is_read_in_short_passages(word_fit):
    text = "the dog chased a small cat and " * 300
    words = [word for word in analyse(text) if word.editable]
    passages = list(cut_passages(text, words, word_fit.model.tokenizer))
    assert [site.word for passage in passages for site in passage.sites] == words
    assert max(len(passage.ids) for passage in passages) < 64
    for passage in passages[:3]:
        for site in passage.sites:
            pieces = passage.ids[site.pieces.start : site.pieces.stop]
            assert word_fit.model.tokenizer.decode(pieces) == site.word.text


def test_no_model_is_loaded_while_there_is_nothing_to_judge():
    assert WordFit("standard", "no/such-model", "cpu").select(["?!"], [[]]) == [[]]


@pytest.mark.parametrize("kind", ["bert", "roberta", "mpnet"])
def test_another_model_by_folder(word_fit, propose, tmp_path, kind):
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=30522, intermediate_size=16, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    word_fit.model.tokenizer.save_pretrained(tmp_path)
    other = WordFit("standard", str(tmp_path), "cpu")
    if kind == "mpnet":
        with pytest.raises(InputError, match="word fit needs one of bert"):
            other.fingerprint()
    else:
        assert other.fingerprint() != word_fit.fingerprint()
        proposals = [propose(TEXTS[0])]
        assert other.select(TEXTS[:1], proposals) != word_fit.select(TEXTS[:1], proposals)
