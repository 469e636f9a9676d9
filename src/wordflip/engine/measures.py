"""The papers' automatic measures, taken on findings after the search."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from wordflip.engine.settings import Settings
from wordflip.errors import InputError
from wordflip.quality.fluency import Perplexity
from wordflip.quality.grammar import open_grammar_checker
from wordflip.quality.validity import Judge, Rewrite
from wordflip.runs.records import Record

_CHUNK = 64


class Measures:
    """Measures change no result, so they can also be added to a finished run."""

    def __init__(self, settings: Settings) -> None:
        self._by: dict[str, str] = {}
        self._takers: dict[str, Callable[[list[Record]], None]] = {}
        if "perplexity" in settings.measure:
            scorer = Perplexity(settings.perplexity_model, settings.device)
            self._add_pair("perplexity", settings.perplexity_model, scorer.score)
        if settings.grammar:
            checker = open_grammar_checker(settings.grammar)
            self._add_pair("grammar_errors", checker.name, checker.count_errors)
        if "validity" in settings.measure:
            judge = settings.make_judge("standard")
            self._by["valid"] = judge.description
            self._takers["valid"] = partial(_take_validity, judge)

    def added_to(self, measured_by: Mapping[str, str]) -> dict[str, str]:
        """Who took each of the run's measures. One figure never mixes two instruments."""
        for name, instrument in self._by.items():
            if measured_by.get(name, instrument) != instrument:
                raise InputError(
                    f"This run's {name} was measured with {measured_by[name]}, not {instrument}."
                )
        return {**measured_by, **self._by}

    def complete(self, records: Iterable[Record]) -> Iterator[Record]:
        """The findings that lacked a measure, with it."""
        if not self._takers:
            return
        lacking = (
            record
            for record in records
            if record.outcome == "flipped" and self._takers.keys() - record.measures.keys()
        )
        while chunk := list(islice(lacking, _CHUNK)):
            for take in self._takers.values():
                take(chunk)
            yield from chunk

    def _add_pair(
        self, name: str, instrument: str, score: Callable[[list[str]], Sequence[float | None]]
    ) -> None:
        def take(records: list[Record]) -> None:
            before = score([record.original for record in records])
            after = score([record.adversarial or "" for record in records])
            for record, old, new in zip(records, before, after, strict=True):
                record.measures |= {f"original_{name}": old, name: new}

        self._by[name] = instrument
        self._takers[name] = take


def _take_validity(judge: Judge, records: list[Record]) -> None:
    rewrites = [Rewrite.of(each.as_row(), each.adversarial or "") for each in records]
    for record, verdict in zip(records, judge.judge(rewrites), strict=True):
        record.measures["valid"] = float(verdict.valid)
