"""The engine's attack, aimed again and again at a model that keeps changing."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from wordflip.engine.attacker import Attacker
from wordflip.engine.scheduler import Service
from wordflip.errors import InputError
from wordflip.runs.records import Manifest, Record
from wordflip.runs.row import Row
from wordflip.runs.summary import Summary, summarise
from wordflip.substitutes.candidates import Proposal
from wordflip.substitutes.fit.contrasts import keeps_meaning
from wordflip.substitutes.space import Slot, Space, Substitute
from wordflip.text.words import Word
from wordflip.training.examples import Example
from wordflip.training.progress import Progress
from wordflip.victims.base import Victim

_Key = tuple[str, str | None, str]
_MOST_SUBSTITUTES, _LOWEST_PRIOR = 8, 0.1

Found = tuple[Example, Example]
"""An original, and an edited text of the same class."""


class Adversary:
    """Spaces and verdicts do not depend on the weights, so all its attacks share them."""

    def __init__(self, first: Attacker, progress: Progress) -> None:
        self.settings = first.settings
        self._progress = progress
        self._shared = first.services
        self.builder = self._shared.builder
        self._spaces: dict[_Key, Space] = {}
        self._quick_spaces: dict[_Key, Space] = {}
        self._likely: dict[Word, tuple[Substitute, ...]] = {}

    def spaces(self, rows: Sequence[Row]) -> list[Space]:
        keys = [_key(row) for row in rows]
        new = {key: row for key, row in zip(keys, rows, strict=True) if key not in self._spaces}
        if new:
            built = self._shared.spaces.function(list(new.values()))
            self._spaces.update(zip(new, built, strict=True))
        return [self._spaces[key] for key in keys]

    def quick_space(self, row: Row) -> Space:
        """The row's space if an attack has paid for it, else the likeliest part of its proposals.

        Those have passed word fit's rules of meaning, but not its language model, which takes a
        hundred times as long as learning from the row.
        """
        key = _key(row)
        if (
            key in self._spaces
            or self.settings.validity == "off"
            or self.settings.substitutes == "given"
        ):
            return self.spaces([row])[0]
        if key not in self._quick_spaces:
            visible = self._shared.victim.visible_length(row.model_input(row.text), row.field)
            slots = (
                Slot(each.word.start, each.word.end, each.word.text, each.word.pos, substitutes)
                for each in self.builder.propose(row.text, visible or len(row.text))
                if (substitutes := self._likeliest(each))
            )
            self._quick_spaces[key] = Space(row.text, tuple(slots))
        return self._quick_spaces[key]

    def attack(self, victim: Victim, examples: Sequence[Example], title: str) -> list[Record]:
        """A record for each example, in their order."""
        # The examples' classes are matched already, so they go by the model's own names.
        attacker = Attacker(victim, self.settings.model_copy(update={"label_map": {}}))
        services = attacker.services
        services.builder, services.judge = self.builder, self._shared.judge
        services.spaces = Service(self.spaces, services.spaces.batch_size)
        rows = [
            replace(example.row, index=index, label=victim.labels[example.target])
            for index, example in enumerate(examples)
        ]
        records = self._progress.bar(attacker.attack(rows), title, len(rows))
        ordered = sorted(records, key=lambda record: record.row)
        for record, example in zip(ordered, examples, strict=True):
            if record.outcome == "error":
                raise InputError(f"The attack failed on row {example.row.index}: {record.reason}")
        return ordered

    def find(self, victim: Victim, examples: Sequence[Example], title: str) -> list[Found]:
        """The edited texts that flip the model and pass the validity check."""
        records = self.attack(victim, examples, title)
        return [
            (example, example.edited(record.adversarial))
            for example, record in zip(examples, records, strict=True)
            if record.adversarial is not None
        ]

    def evaluate(self, victim: Victim, examples: Sequence[Example], title: str) -> Summary:
        manifest = Manifest(
            model=victim.name,
            data="held-out rows",
            lexicon=self.builder.description,
            settings=self.settings.for_manifest(),
            fingerprints={},
            versions={},
            rows=len(examples),
        )
        return summarise(self.attack(victim, examples, title), manifest)

    def _likeliest(self, proposal: Proposal) -> tuple[Substitute, ...]:
        word = replace(proposal.word, start=0, end=len(proposal.word.text))
        if word not in self._likely:
            sound = (
                Substitute(each.word, each.lemma, each.score)
                for each in proposal.candidates
                if each.score >= _LOWEST_PRIOR and keeps_meaning(word, each)
            )
            self._likely[word] = tuple(islice(sound, _MOST_SUBSTITUTES))
        return self._likely[word]


def _key(row: Row) -> _Key:
    return row.text, row.context, repr(row.substitutes)
