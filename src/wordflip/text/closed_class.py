"""Words that carry grammar or logic, and so are never edited, whatever their tag."""


def word_set(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


NEGATIONS = word_set("""
    no not never none nobody nothing nowhere neither nor cannot without hardly scarcely barely
    nt dont doesnt didnt isnt arent wasnt werent cant couldnt wont wouldnt shouldnt hasnt havent
    hadnt aint
""")
AUXILIARIES = word_set("""
    be am is are was were been being have has had having do does did done doing
    can could may might must shall should will would ought ca wo ai sha gonna wanna gotta gon wan
""")
PREPOSITIONS = word_set("""
    about above across after against along amid among around as at away before behind below beneath
    beside besides between beyond by despite down during except for from in inside into near of
    off on onto out outside over per since than through throughout till to toward towards under
    unlike until up upon versus via with within
""")
DETERMINERS = word_set("""
    a an the this that these those any each either every some another my your his her its our their
""")
OBJECT_PRONOUNS = word_set("me you him her it us them")
FUNCTION_WORDS = AUXILIARIES | PREPOSITIONS | DETERMINERS | OBJECT_PRONOUNS | word_set("""
    all both such other others
    much many more most less least few fewer several enough own same else
    i mine myself yours yourself he himself she hers herself itself we ours ourselves
    they theirs themselves one ones
    anybody anyone anything everybody everyone everything somebody someone something
    who whom whose what which when where why how whatever whenever wherever whoever
    and but or so yet if because although though while whether unless once then there here too
    ever even yes please etc ok oh
    zero two three four five six seven eight nine ten eleven twelve twenty dozen hundred thousand
    million billion dozens hundreds thousands millions billions half first second third
""")  # fmt: skip
# The first word of each pair works as an auxiliary, preposition or quantifier.
GRAMMAR_PAIRS = frozenset(
    (first, second)
    for second, firsts in {
        "to": "going got used supposed according due prior next thanks",
        "of": "instead kind sort lot lots plenty couple",
        "'s": "let",
        "us": "let",
        "than": "rather",
        "as": "well far long soon",
    }.items()
    for first in firsts.split()
)
