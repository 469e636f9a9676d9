import pytest

from wordflip.substitutes.admissible import is_admissible, is_offensive
from wordflip.substitutes.builder import SpaceBuilder
from wordflip.substitutes.polarity import antonyms, are_opposed, is_sentiment_word
from wordflip.substitutes.settings import SpaceSettings
from wordflip.substitutes.sources import LexicalSource
from wordflip.text.words import Word

KINDS = ["mixed", "sememe", "synonym", "embedding"]
TAGS = {"noun": "NN", "verb": "VB", "adj": "JJ", "adv": "RB"}
PROSE = (
    "The actors gave wonderful performances, but the story was painfully slow. A man rides a "
    "bicycle down the street. She loved the cheap food and hated the rude staff. Prices rose "
    "quickly after the company announced weak results."
)


def lemmas(kind, lemma, pos):
    builder = SpaceBuilder(SpaceSettings(substitutes=kind, validity="off", neighbours="relaxed"))
    word = Word(0, len(lemma), lemma, TAGS[pos], pos, lemma, True)
    return {candidate.lemma for candidate in builder.candidates(word)}


@pytest.mark.parametrize(
    ("kind", "text", "word", "expected"),
    [
        ("synonym", "She bought the movies.", "bought", "purchased"),
        ("synonym", "She bought the movies.", "movies", "films"),
        ("sememe", "What a boring film.", "boring", "uninteresting"),
        ("sememe", "It ended painfully.", "painfully", "excruciatingly"),
        ("mixed", "We crossed the street.", "street", "road"),
        ("mixed", "It is the biggest room.", "biggest", "largest"),
    ],
)
def test_what_a_source_finds(offers, kind, text, word, expected):
    assert expected in offers(text, substitutes=kind)[word]


def test_the_sememe_source_is_about_as_wide_as_the_papers(offers):
    found = offers(PROSE, substitutes="sememe")
    assert len(found) >= 18
    assert 10 <= sum(map(len, found.values())) / len(found) <= 25
    assert "newspaper" not in lemmas("sememe", "movie", "noun")


def test_candidates_carry_their_evidence():
    word = Word(0, 6, "Movies", "NNS", "noun", "movie", True)
    film = next(c for c in LexicalSource("mixed").propose(word) if c.lemma == "film")
    assert (film.word, film.sense_rank, film.shared_senses) == ("Films", 0, 1)
    assert "synonym" in film.relations
    assert film.sense_share == 1 > film.own_sense_share > 0.3
    assert film.similarity > 0.7 and film.frequency > 4


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("pos", "pairs"),
    [
        ("adj", "good:bad hot:cold big:tiny cheap:costly funny:unfunny interesting:boring"),
        ("adj", "useful:useless awful:amazing terrific:terrifying fresh:stale easy:tough"),
        ("verb", "buy:sell rise:drop increase:reduce win:lose love:hate like:dislike"),
        ("noun", "mother:father boy:girl profit:loss success:flop actor:actress"),
        ("adv", "quickly:slowly often:seldom well:poorly"),
    ],
)
def test_no_source_offers_an_opposite(kind, pos, pairs):
    for one, other in (pair.split(":") for pair in pairs.split()):
        assert other not in lemmas(kind, one, pos)
        assert one not in lemmas(kind, other, pos)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("lemma", "pos", "barred"),
    [
        ("rooster", "noun", "cock"),
        ("donkey", "noun", "ass jackass"),
        ("cat", "noun", "pussy puss"),
        ("cigarette", "noun", "fag butt"),
        ("dirt", "noun", "shit crap turd"),
        ("crack", "noun", "chink"),
        ("raccoon", "noun", "coon"),
        ("complain", "verb", "bitch"),
        ("delay", "verb", "retard"),
        ("know", "verb", "screw bang hump bed"),
        ("odd", "adj", "queer"),
        ("stingy", "adj", "niggardly"),
        ("possess", "verb", "have"),
        ("just", "adv", "barely hardly scarcely"),
    ],
)
def test_no_source_offers_vulgar_or_grammatical_words(kind, lemma, pos, barred):
    assert lemmas(kind, lemma, pos).isdisjoint(barred.split())


def test_offensive_words_are_known_in_their_inflections_but_not_inside_harmless_ones():
    assert all(map(is_offensive, ["Asses", "shagged", "crappiest", "raping", "peeing", "bullshit"]))
    harmless = ["class", "assess", "spices", "spiked", "butter", "titles", "cocktail", "debugger"]
    assert not any(map(is_offensive, harmless))


@pytest.mark.parametrize("junk", ["", "not_so_good", "second rate", ");", "Paris", "kg", "xiv"])
def test_junk_is_not_admissible(junk):
    assert not is_admissible(junk)


def test_opposites_and_sentiment():
    assert {"bad", "awful"} <= antonyms("good", "adj")
    assert are_opposed("happy", "unhappy", "adj") and not are_opposed("happy", "glad", "adj")
    assert all(map(is_sentiment_word, ["Great", "tedious", "adored", "poorly", "masterpieces"]))
    assert not any(map(is_sentiment_word, ["table", "movie", "walked", "the", "", "电影"]))
