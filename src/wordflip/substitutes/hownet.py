"""Lexicons in HowNet's formats: the makers' archive, its unpacked folder, or `HowNet.txt`."""

import json
import pickle
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import IO, NoReturn

from wordflip import resources
from wordflip.errors import InputError
from wordflip.substitutes.admissible import is_admissible
from wordflip.substitutes.files import existing_path, file_digest, open_text, reading

_PICKLE_NAME = "HowNet_dict_complete"
_TEXT_NAME = "HowNet.txt"
_CACHE_VERSION = 1
_CLASSES = {"noun": "noun", "n": "noun", "verb": "verb", "v": "verb", "adj": "adj", "adv": "adv"}
_SEMEME = re.compile(r'[{"]([^{}"|]+\|[^{}":,]+)')

Record = tuple[str, str, str]  # English word, its grammar field, the definition
Groups = dict[str, list[list[str]]]  # by part of speech, the lemmas that share a set of sememes


class SememeLexicon:
    """Senses indexed by part of speech and unordered set of sememes (Zang et al. 2020, §3.1)."""

    def __init__(self, name: str):
        """`hownet` is the makers' archive. Any other lexicon goes by its file's name."""
        if name == "hownet":
            self.name = "HowNet"
        else:
            self._path = _lexicon_file(existing_path(name, "--lexicon", "builtin", "hownet"))
            self.name = f"lexicon {self._path.name}"

    def related(self, lemma: str, pos: str) -> list[str]:
        """Other lemmas with a sense whose sememes equal those of any sense of this one."""
        words = {word for group in self._index.get((lemma, pos), ()) for word in group}
        return sorted(filter(is_admissible, words - {lemma}))

    @cached_property
    def fingerprint(self) -> str:
        return file_digest(self._path)

    @cached_property
    def _path(self) -> Path:
        return resources.fetch("hownet")

    @cached_property
    def _index(self) -> dict[tuple[str, str], list[list[str]]]:
        index = defaultdict(list)
        for pos, groups in self._cached_groups().items():
            for group in groups:
                for word in group:
                    index[word, pos].append(group)
        return index

    def _cached_groups(self) -> Groups:
        cache = resources.cache_folder() / "parsed" / f"{self.fingerprint}.{_CACHE_VERSION}.json"
        groups: Groups
        try:
            groups = json.loads(cache.read_bytes())
        except (OSError, ValueError):
            groups = _group(_read_records(self._path))
            if not groups:
                raise InputError(
                    f"'{self._path}' has no English senses in HowNet's format "
                    f"(records with W_E=, G_E= and DEF= lines)."
                ) from None
            # A read-only cache folder costs time, nothing else.
            with suppress(OSError), resources.replacing(cache) as draft:
                draft.write_text(json.dumps(groups), "utf-8")
        return groups


def _lexicon_file(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in (_PICKLE_NAME, _TEXT_NAME):
        for file in (path / name, path / "resources" / name):
            if file.is_file():
                return file
    raise InputError(f"The folder '{path}' holds neither {_PICKLE_NAME} nor {_TEXT_NAME}.")


def _read_records(path: Path) -> Iterable[Record]:
    with reading(path):
        if path.name == _PICKLE_NAME:
            with path.open("rb") as file:
                return _pickled_records(file, path)
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                for member in archive.namelist():
                    if Path(member).name == _PICKLE_NAME:
                        return _pickled_records(archive.open(member), path)
    return _text_records(path)


class _PlainUnpickler(pickle.Unpickler):
    """Reads containers, strings and numbers. Without globals a pickle cannot run code."""

    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it refers to {module}.{name}, and only plain data is read")


def _pickled_records(file: IO[bytes], path: Path) -> list[Record]:
    try:
        senses = _PlainUnpickler(file).load().values()
        return [(str(s["en_word"]), str(s["en_grammar"]), str(s["Def"])) for s in senses]
    except Exception as error:  # Unpickling foreign bytes can raise nearly anything.
        raise InputError(f"'{path}' does not hold HowNet's dictionary: {error}") from error


def _text_records(path: Path) -> Iterator[Record]:
    fields: dict[str, str] = {}
    with open_text(path) as lines:
        for line in lines:
            key, _, fields[key] = line.partition("=")
            if key == "DEF":
                yield fields.get("W_E", ""), fields.get("G_E", ""), fields["DEF"]
                fields = {}


def _group(records: Iterable[Record]) -> Groups:
    words = defaultdict(set)
    for word, grammar, definition in records:
        pos = _CLASSES.get(grammar.partition("[")[0].strip().lower())
        sememes = frozenset(_SEMEME.findall(definition.partition("RMK=")[0]))
        # Capitals mark names and abbreviations.
        if pos and sememes and re.fullmatch("[a-z]+", word.strip()):
            words[pos, sememes].add(word.strip())
    groups = defaultdict(list)
    for (pos, _), group in words.items():
        groups[pos].append(sorted(group))
    return groups
