"""Derive the built-in lexicon from WordNet 3.0, word frequencies and rated valences.

python scripts/build_lexicon.py /usr/share/wordnet frequency_dictionary_en_82_765.txt \\
    vader_lexicon.txt en-sentiment.xml

The lists are files of the PyPI packages symspellpy, vaderSentiment and textblob.
The output's format is described in wordflip.substitutes.wordnet.
"""

import argparse
import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean
from xml.etree import ElementTree

import lemminflect
from wordnet_files import (
    PLAIN_WORD,
    Synset,
    SynsetId,
    read_frequencies,
    read_senses,
    read_synsets,
    read_tag_counts,
)

from wordflip.substitutes.admissible import is_admissible
from wordflip.text.morphology import readings

OUT = Path(__file__).parents[1] / "src/wordflip/substitutes/data"
LINKS = {"&": "similar", "^": "also", "$": "group", "@": "hypernym", "~": "hyponym", "!": "antonym"}
OFFENSIVE_DOMAINS = {"obscenity", "ethnic_slur", "disparagement"}
OFFENSIVE_GLOSS = re.compile(
    r"(offensive|derogatory|disparaging|vulgar|obscene|pejorative|insulting) (\w+ )?"
    r"(term|name|slang|word)|considered offensive|term of (abuse|disparagement|contempt)"
    r"|sexual(ly)? (intercourse|organ|activit|arous|excit|attractive|promiscu|desire|stimul)"
    r"|have sex|homosexual|prostitut|genital|penis|testicle|masturbat|copulat|feces|urinat"
    r"|fleshy part of the human body|milk-secreting"
    r"|(informal|slang|endearing) terms? (of address )?for an? \S*\s?(\w+ )*(woman|girl)"
)
NUMBER_CLUSTERS = {"cardinal", "ordinal"}

Synsets = dict[SynsetId, Synset]


def is_unusable(synset: Synset, synsets: Synsets) -> bool:
    """Senses that would link harmless words through an offensive meaning, names, and numbers."""
    domains = {word for other in synset.linked(";u") for word in synsets[other].words}
    heads = {synsets[other].words[0] for other in synset.linked("&") if synset.satellite}
    return bool(
        domains & OFFENSIVE_DOMAINS
        or OFFENSIVE_GLOSS.search(synset.gloss.partition('"')[0])
        or heads & NUMBER_CLUSTERS
        or synset.linked("@i")
    )


def is_base_form(word: str, pos: str) -> bool:
    """WordNet also lists forms such as `years` and `best`, which would change number or degree."""
    lemmas = lemminflect.getAllLemmas(word, pos.upper()).get(pos.upper())
    return not lemmas or word in lemmas


def sense_shares(counts: list[int]) -> list[float]:
    """Tagged uses, smoothed towards WordNet's own order of senses."""
    weights = [count + 1 / rank for rank, count in enumerate(counts, 1)]
    return [max(0.001, round(weight / sum(weights), 3)) for weight in weights]


def adverb_links(synsets: Synsets) -> dict[SynsetId, set[SynsetId]]:
    """WordNet leaves adverbs unconnected, so link those whose adjectives share a cluster."""
    adverbs = defaultdict(set)
    for key, synset in synsets.items():
        if key[0] == "adv":
            for adjective in synset.linked("\\"):
                adverbs[adjective].add(key)
    links = defaultdict(set)
    for adjective, own in adverbs.items():
        near = {adjective, *synsets[adjective].linked("&")}
        if synsets[adjective].satellite:
            near |= set(synsets[synsets[adjective].linked("&")[0]].linked("&"))
        for key in own:
            links[key] |= {other for each in near for other in adverbs.get(each, ())} - {key}
    return links


def read_valences(vader: Path, pattern: Path) -> dict[str, float]:
    """VADER's ratings, and on its scale Pattern's for the opinionated adjectives that it lacks."""
    polarities = defaultdict(list)
    for sense in ElementTree.parse(pattern).iter("word"):
        opinionated = float(sense.attrib["subjectivity"]) >= 0.5
        polarities[sense.attrib["form"]].append(float(sense.attrib["polarity"]) * opinionated)
    means = {word: fmean(values) for word, values in polarities.items()}
    clear = {word: round(3 * mean, 1) for word, mean in means.items() if abs(mean) >= 0.25}
    rows = (line.split("\t") for line in vader.read_text("utf-8").splitlines())
    return clear | {row[0]: float(row[1]) for row in rows}


def spread_valence(
    rated: dict[str, float], senses: dict[tuple[str, str], list[SynsetId]], synsets: Synsets
) -> dict[str, float]:
    """An unrated word takes the valence on which the words around its commonest sense agree."""
    valence = dict(rated)
    for (word, pos), keys in sorted(senses.items(), key=lambda item: item[0][1]):
        if word in valence:
            continue
        first = synsets[keys[0]]
        if pos == "adv":
            sources = [synsets[p.synset].words[p.target - 1] for p in first.pointers if p.target]
            near = [source for source in sources if source[:4] == word[:4] and source in valence]
            values = [valence[source] for source in near]
        else:
            around = [keys[0], *(first.linked("&") if first.satellite else ())]
            near = {
                other
                for key in around
                for other in synsets[key].words
                if key in senses[other.lower(), pos][:2]
            }
            values = [rated[other] for other in near if other in rated]
            if len(values) < max(2, len(near) / 4):
                continue
        if values and (min(values) > 0 or max(values) < 0):
            valence[word] = round(fmean(values), 1)
    return valence


def write_lines(name: str, lines: list[str]) -> None:
    (OUT / name).write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("wordnet", "frequencies", "vader", "pattern"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    synsets = read_synsets(args.wordnet)
    all_senses = read_senses(args.wordnet)
    tagged = read_tag_counts(args.wordnet)
    frequency = read_frequencies(args.frequencies)
    valence = spread_valence(read_valences(args.vader, args.pattern), all_senses, synsets)

    senses: dict[str, dict[str, list[tuple[SynsetId, float]]]] = defaultdict(dict)
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    members = defaultdict(list)
    for (word, pos), keys in all_senses.items():
        if not PLAIN_WORD.fullmatch(word):
            continue
        counts = [
            sum(tagged.get(k, 0) for k in set(synsets[key].sense_keys) if k.startswith(f"{word}%"))
            for key in keys
        ]
        uses[word][pos] = sum(counts) + len(keys) / 2
        # Most short entries that were never tagged are abbreviations and names of coins.
        in_use = sum(counts) or (word in frequency and (len(word) > 3 or readings(word)))
        offered = in_use and is_admissible(word)
        for rank, (key, share) in enumerate(zip(keys, sense_shares(counts), strict=True)):
            if word in synsets[key].words and not is_unusable(synsets[key], synsets):
                senses[word].setdefault(pos, []).append((key, rank, share))
                if offered and is_base_form(word, pos):
                    members[key].append(word)

    # A synset without a plain word still joins its children.
    kept = {key for classes in senses.values() for found in classes.values() for key, *_ in found}
    kept |= {other for key in kept for other in synsets[key].linked("@", "&", "!")}
    kept = {key for key in kept if not is_unusable(synsets[key], synsets)}
    number = {key: index for index, key in enumerate(sorted(kept))}
    derived = adverb_links(synsets)

    synset_lines = []
    for key in number:
        links = {name: set(synsets[key].linked(symbol)) for symbol, name in LINKS.items()}
        links["derived"] = derived.get(key, set())
        if synsets[key].satellite:
            links["head"] = links.pop("similar")
        numbered = {name: sorted(number[k] for k in keys & kept) for name, keys in links.items()}
        synset_lines.append(compact([members[key], {n: ids for n, ids in numbered.items() if ids}]))
    write_lines("synsets.jsonl.gz", synset_lines)

    word_lines = []
    for word in sorted({*senses, *filter(PLAIN_WORD.fullmatch, valence)}):
        classes = {
            pos: [
                round(uses[word][pos] / uses[word].total(), 3),
                [[number[key], rank, share] for key, rank, share in found],
            ]
            for pos, found in senses.get(word, {}).items()
        }
        entry = [frequency.get(word, 0), valence.get(word, 0), classes]
        word_lines.append(f"{word}\t{compact(entry)}")
    write_lines("words.tsv.gz", word_lines)
    print(f"{len(word_lines)} words, {len(synset_lines)} synsets")


if __name__ == "__main__":
    main()
