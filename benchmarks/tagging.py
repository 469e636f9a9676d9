"""How often the words that wordflip may edit have the right part of speech.

    python benchmarks/tagging.py en_ewt-ud-dev.conllu

The tagger's few settings were chosen on the even documents; report the odd ones.
"""

import argparse
import lzma
import time
from collections import Counter
from pathlib import Path

from wordflip.text.words import analyse, count_words

CLASSES = {"NOUN": "noun", "VERB": "verb", "ADJ": "adj", "ADV": "adv"}


def read_documents(path):
    """Each document is a list of (text, {(start, end): (UPOS, Penn tag, lemma)})."""
    documents = []
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8") as file:
        for line in file:
            if line.startswith("# newdoc"):
                documents.append([])
            elif line.startswith("# text = "):
                text, gold, cursor = line.removeprefix("# text = ").strip(), {}, 0
                documents[-1].append((text, gold))
            elif line.split("\t")[0].isdigit():
                _, form, lemma, upos, tag, *_ = line.split("\t")
                if (start := text.find(form, cursor)) >= 0:
                    cursor = start + len(form)
                    gold[start, cursor] = (upos, tag, lemma.lower())
    return documents


def measure(sentences, transform=str):
    counts = Counter()
    for text, gold in sentences:
        counts["content"] += sum(upos in CLASSES for upos, _, _ in gold.values())
        for word in analyse(transform(text)):
            if word.editable:
                upos, tag, lemma = gold.get((word.start, word.end), (None, None, None))
                counts["editable"] += 1
                counts["class"] += CLASSES.get(upos) == word.pos
                counts["tag"] += tag == word.tag
                counts["lemma"] += lemma == word.lemma
    right = ", ".join(
        f"{k} {counts[k] / counts['editable']:.1%}" for k in ("class", "tag", "lemma")
    )
    coverage = counts["class"] / counts["content"]
    return f"n={counts['editable']} editable; right {right}; {coverage:.1%} of all content words"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("conllu", type=Path)
    documents = read_documents(parser.parse_args().conllu)
    started = time.process_time()
    analyse("Load the tables.")
    print(f"loading: {time.process_time() - started:.2f} CPU-seconds")
    for name, half in (("even (tuned on)", documents[::2]), ("odd (held out)", documents[1::2])):
        sentences = [sentence for document in half for sentence in document]
        started = time.process_time()
        print(f"{name}: {measure(sentences)}")
        rate = sum(count_words(text) for text, _ in sentences) / (time.process_time() - started)
        print(f"  lower-cased: {measure(sentences, str.lower)}\n  {rate:,.0f} words a CPU-second")


if __name__ == "__main__":
    main()
