import numpy as np
import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from wordflip.errors import InputError
from wordflip.language.base import Branches, Gap, branches_of
from wordflip.language.causal import CausalModel
from wordflip.language.settings import LanguageSettings
from wordflip.search.language import SAMPLING_REACH

TEXT = "the story moves {} along , and the cast does what it can with a script that has no ideas ."


@pytest.fixture(scope="module")
def models():
    return LanguageSettings(device="cpu").make_language_model()


def from_scratch(models, text):
    tokenizer, model = models._causal.tokenizer, models._causal.model
    tokens = torch.tensor([tokenizer.encode(f"<|endoftext|>{text}<|endoftext|>")])
    return -model(tokens, labels=tokens).loss.item() * (tokens.shape[1] - 1)


def test_whole_texts_score_as_from_scratch(models):
    texts = ["It was fine.", "It was really fine.", "It was.", "It was unflappably fine."]
    (shared,) = models.score([branches_of(texts, None)])
    plain = np.array([from_scratch(models, text) for text in texts])
    assert shared - shared[0] == pytest.approx(plain - plain[0], abs=1e-3)


def test_scores_do_not_depend_on_the_batch(models):
    first, second = (Branches(left, (" is long", " was old"), False) for left in ("a cat", "a dog"))
    longer = Branches("the end of the film", (" is",), True)
    assert models.score([longer, second, first])[2] == pytest.approx(
        models.score([first])[0], abs=1e-4
    )


def test_suggestions_heed_both_sides(models):
    gaps = [Gap("the dogs ", " barking ."), Gap("she drank a cup of ", " [MASK] with milk .")]
    verb, drink = (models.words[scores.argmax()] for scores in models.suggest(gaps))
    assert verb in ("are", "were")
    assert drink in ("tea", "coffee", "hot", "water")


def test_a_step_costs_under_half_of_scoring_its_candidates_from_scratch(models):
    with FlopCounterMode(display=False) as step:
        (scores,) = models.suggest([Gap(*TEXT.split("{}"))])
        texts = [TEXT.format(models.words[index]) for index in np.argsort(-scores)[:30]]
        models.score([branches_of(texts, SAMPLING_REACH)])
    with FlopCounterMode(display=False) as one_text:
        from_scratch(models, texts[0])
    assert step.get_total_flops() < 30 * one_text.get_total_flops() / 2


def test_a_model_that_reads_both_ways_is_refused():
    with pytest.raises(InputError):
        CausalModel("distilbert/distilroberta-base", "cpu")


def test_only_the_surroundings_of_an_edit_are_read():
    texts = [f"{'far ' * 500}a {word} one two three four" for word in ("bigger", "larger")]
    left, continuations, ends = branches_of(texts, (5, 2))
    assert (len(left.split()), continuations) == (5, (" bigger one two", " larger one two"))
    assert not ends
    assert branches_of(["so so .", "so ."], (5, 2)) == Branches("so", (" so .", " ."), ends=True)
