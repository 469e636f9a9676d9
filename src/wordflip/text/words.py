"""The words of a text: their offsets, tags and lemmas, and whether they may be edited."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, cycle

from wordflip.text.adjectives import is_adjective
from wordflip.text.closed_class import FUNCTION_WORDS, GRAMMAR_PAIRS, NEGATIONS
from wordflip.text.morphology import POS_OF_TAG, has_trait, readings
from wordflip.text.sentences import sentence_tokens
from wordflip.text.tagger import load_tagger
from wordflip.text.tokens import Token, straighten, strip_markup

_MIN_CONFIDENCE = 0.8
_KNOWN_MARKS = ".,;:!?-`'$%&"
_NOUN_OPENERS = ("DT", "PRP$", "JJ", "JJS")
_CLITIC = re.compile(r"(.+?)(n't|'s|'re|'ve|'ll|'d|'m)", re.IGNORECASE)
_OPENERS = frozenset({*",:;(-*>\"'\u201c\u2018\u2014\u2022", "``", "--", "..."})
_TREEBANK_MARKS = {
    "(": "-LRB-", "[": "-LRB-", ")": "-RRB-", "]": "-RRB-", "\u201c": "``", "\u201d": "''",
    "\u2014": "--", "\u2013": "--", "\u2026": "...", "-lrb-": "-LRB-", "-rrb-": "-RRB-",
    "&amp;": "&",
}  # fmt: skip


@dataclass(frozen=True, slots=True)
class Word:
    """`tag` is a Penn Treebank tag, `pos` noun, verb, adj, adv or None, and `lemma` lower-case."""

    start: int
    end: int
    text: str
    tag: str
    pos: str | None
    lemma: str
    editable: bool


def count_words(text: str) -> int:
    """Runs of non-space that hold a letter or a digit. Markup is not a word."""
    return sum(any(map(str.isalnum, run)) for run in strip_markup(text).split())


def is_negation(word: str | Word) -> bool:
    plain = straighten(word if isinstance(word, str) else word.text).lower()
    return plain in NEGATIONS or plain.endswith("n't")


def analyse(text: str) -> list[Word]:
    """Every word of the text, in order. Only plain, common content words are editable."""
    return [word for tokens in sentence_tokens(text) for word in _analyse_sentence(tokens)]


def _analyse_sentence(tokens: list[Token]) -> Iterator[Word]:
    tokens = [t for t in tokens if t.kind != "markup" or t.text.lower() in _TREEBANK_MARKS]
    names = _find_names(tokens)
    pieces = _treebank_pieces(tokens, names)
    full_stop = [] if tokens and tokens[-1].text in ".!?" else ["."]
    tagged = load_tagger().tag([*chain.from_iterable(pieces), *full_stop])
    best = [_best_tag(chances) for chances in tagged]
    firsts = accumulate(map(len, pieces), initial=0)
    alone = sum(token.kind == "word" for token in tokens) == 1  # a verdict: "Lovely!"
    cased = any(char.isupper() for token in tokens for char in token.text)
    for index, (token, first) in enumerate(zip(tokens, firsts, strict=False)):
        if token.kind in ("mark", "markup"):
            continue
        form = token.text.lower()
        tag, confidence = ("JJ", 1.0) if alone and "JJ" in readings(form) else best[first]
        tag_before = best[first - 1][0] if first else ""
        if index and tokens[index - 1].text.lower() in ("all", "both", "each"):
            tag_before = "PDT"  # these also stand before verbs: "they are both waiting"
        tag_after = best[first + 1][0] if first + 1 < len(best) else ""
        may_be_name = token.text[0].isupper() or not cased
        lemma = _lemma(form, tag)
        recent = [straighten(each.text.lower()) for each in tokens[max(index - 4, 0) : index + 1]]
        if is_adjective(recent, tag, tag_before, tag_after):
            tag, confidence, lemma = "JJ", 1.0, form if readings(form) else None
        editable = (
            lemma is not None
            and confidence >= _MIN_CONFIDENCE
            and index not in names
            and not (may_be_name and _reads_as_name(form, tag, tag_before))
            and (cased or not _follows_unknown_noun(tokens, index, tag, tag_before))
            and not _is_doubtful(form, tag, tag_before, tag_after)
            and not _is_grammar(tokens, index)
            and not _is_attached(tokens, index)
        )
        pos = POS_OF_TAG.get(tag)
        yield Word(token.start, token.end, token.text, tag, pos, lemma or form, editable)


def _find_names(tokens: list[Token]) -> set[int]:
    """Capitalised words that the start of a sentence or of a quotation does not explain."""
    capitalised = {
        i for i, token in enumerate(tokens) if token.text.istitle() and token.text != "I"
    }
    names = {i for i in capitalised if i and tokens[i - 1].text not in _OPENERS}
    # A name may open the sentence: "Bill Gates", "Big Ben".
    return names | {i for i in capitalised if i + 1 in names}


def _treebank_pieces(tokens: list[Token], names: set[int]) -> list[Sequence[str]]:
    """Each token as the tagger's training text spells it: clitics apart, and nothing shouted."""
    pieces: list[Sequence[str]] = []
    quotes = cycle(("``", "''"))
    for index, token in enumerate(tokens):
        plain = _TREEBANK_MARKS.get(token.text.lower()) or straighten(token.text)
        if token.text in ("``", '"'):
            plain = next(quotes) if token.text == '"' else token.text
        elif plain == "i":
            plain = "I"
        elif index not in names and _is_common(plain.lower()) and plain != "I":
            plain = plain.lower()
        if token.kind == "mark" and plain[0] not in _KNOWN_MARKS:
            pieces.append([])
            continue
        clitic = _CLITIC.fullmatch(plain)
        pieces.append(clitic.groups() if clitic else [plain])
    return pieces


def _lemma(form: str, tag: str) -> str | None:
    known = readings(form)
    if tag == "NNS" and tag not in known and form.endswith("s"):  # "clothes" has no singular
        return known.get("NN")
    return known.get(tag)


def _is_common(form: str) -> bool:
    return form in FUNCTION_WORDS or is_negation(form) or bool(readings(form))


def _best_tag(chances: dict[str, float]) -> tuple[str, float]:
    """The likeliest tag, and the chance that its word class is right."""
    tag = max(chances, key=chances.__getitem__)
    pos = POS_OF_TAG.get(tag)
    return tag, sum(chance for other, chance in chances.items() if POS_OF_TAG.get(other) == pos)


def _reads_as_name(form: str, tag: str, tag_before: str) -> bool:
    """Where capitals tell nothing, "bush said" is a person and "the bush" is not."""
    return tag in ("NN", "JJ") and has_trait(form, "name") and tag_before not in _NOUN_OPENERS


def _follows_unknown_noun(tokens: list[Token], index: int, tag: str, tag_before: str) -> bool:
    """Likely a surname, in text without capitals: "austin powers"."""
    before = tokens[index - 1].text
    return tag[0] == "N" and tag_before[:1] == "N" and before.isalpha() and not _is_common(before)


def _is_doubtful(form: str, tag: str, tag_before: str, tag_after: str) -> bool:
    """Places where a tagger trained on newspapers is confidently wrong."""
    if tag in ("VBG", "VBN"):  # "your smoking needs", "the armed men"
        return tag_before in _NOUN_OPENERS
    if tag in ("NN", "NNS") and tag_before in ("", "UH") and readings(form).keys() & {"VB", "VBZ"}:
        return not tag_after.startswith(("VB", "MD"))  # "Talk to you", "Sounds fine"
    return False


def _is_grammar(tokens: list[Token], index: int) -> bool:
    """A function word, a negation, or the first half of "need n't" or "going to"."""
    form = tokens[index].text.lower()
    following = straighten(tokens[index + 1].text.lower()) if index + 1 < len(tokens) else ""
    return (
        form in FUNCTION_WORDS
        or is_negation(form)
        or following == "n't"
        or (form, following) in GRAMMAR_PAIRS
    )


def _is_attached(tokens: list[Token], index: int) -> bool:
    """Part of something larger: "pre- and post-war", "friend(s)", "key=", "a[0]"."""
    token = tokens[index]
    before = tokens[index - 1] if index else None
    after = tokens[index + 1] if index + 1 < len(tokens) else None
    return bool(
        (before and before.end == token.start and before.text in ("-", "=", "%"))
        or (after and after.start == token.end and after.text in ("-", "=", "(", "[", "@"))
    )
