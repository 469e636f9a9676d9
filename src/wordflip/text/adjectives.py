"""Adjectives that a tagger trained on newspapers doubts, or takes for verbs: "it was boring"."""

from collections.abc import Sequence

from wordflip.text.closed_class import word_set
from wordflip.text.morphology import readings

_COPULAS = word_set("""
    be am is are was were been being 's 're 'm it's that's isn't wasn't aren't weren't
    seem seems seemed feel feels felt become becomes became
""")
_DEGREE = word_set("not n't so too very really quite rather pretty extremely still just also")
# Participles of verbs that stir a feeling. "Moving" is left out: it is as often literal.
_STIRRING = word_set("""
    alarming amazing amusing annoying appalling appealing astonishing astounding baffling boring
    captivating challenging charming chilling comforting compelling confusing convincing dazzling
    depressing disappointing disgusting distracting disturbing embarrassing enchanting encouraging
    engaging engrossing entertaining exciting exhausting exhilarating fascinating frightening
    frustrating gripping haunting horrifying infuriating inspiring insulting interesting intriguing
    irritating misleading overwhelming pleasing promising puzzling refreshing relaxing rewarding
    riveting satisfying shocking soothing startling stunning surprising terrifying thrilling tiring
    touching troubling unsettling uplifting
""")
_STIRRED = word_set("""
    amazed amused annoyed astonished bored confused cramped crowded delighted depressed disappointed
    disgusted embarrassed excited exhausted fascinated frightened frustrated impressed interested
    irritated pleased puzzled relaxed satisfied scared shocked surprised terrified thrilled tired
    worried
""")
_OBJECT_TAGS = ("DT", "PRP", "RP", "CD")
_CLAUSE_END_TAGS = ("", ".", ",", ":", "CC")


def is_adjective(forms: Sequence[str], tag: str, tag_before: str, tag_after: str) -> bool:
    """Whether the last of `forms`, a sentence's lower-case words so far, is surely an adjective."""
    form = forms[-1]
    verb = next((other for other in reversed(forms[:-1]) if other not in _DEGREE), "")
    if form in _STIRRING:
        may_govern = tag_before.startswith(("VB", "IN")) and tag_after.startswith(("NN", "JJ"))
        return not may_govern and not tag_after.startswith(_OBJECT_TAGS)
    if form in _STIRRED:
        return verb in _COPULAS and not tag_after.startswith(_OBJECT_TAGS)
    known = readings(form)
    is_likeliest = tag == "JJ" or (tag == "NN" and "JJ" in known and "NN" not in known)
    return is_likeliest and verb in _COPULAS and tag_after in _CLAUSE_END_TAGS
