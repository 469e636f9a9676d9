"""What a run stores: one manifest, and one record per row."""

from typing import Any, Literal

from pydantic import BaseModel

from wordflip.runs.row import Row
from wordflip.text.edits import Edit

FORMAT_VERSION = 1

Outcome = Literal[
    "flipped", "robust", "not_found", "no_candidates", "already_wrong", "skipped", "error"
]
ATTACKED: tuple[Outcome, ...] = ("flipped", "robust", "not_found", "no_candidates")


class Document(BaseModel):
    """Reads like the JSON that it is stored as, too: `record.row` or `record["row"]`."""

    def __getitem__(self, key: str) -> Any:
        return self.model_dump(mode="json", include={key})[key]


class Record(Document):
    """One line of `results.jsonl`."""

    row: int
    outcome: Outcome
    reason: str | None = None
    label: str | None = None
    """The true class under the model's name for it; for a skipped row, as the data has it."""

    target: str | None = None
    original: str
    adversarial: str | None = None
    premise: str | None = None
    hypothesis: str | None = None
    """Of a pair, the field that is not edited."""

    edits: list[Edit] = []
    original_prediction: str | None = None
    adversarial_prediction: str | None = None
    original_scores: dict[str, float] | None = None
    adversarial_scores: dict[str, float] | None = None

    words: int = 0
    changed_words: int = 0
    change_rate: float | None = None
    editable_words: int = 0
    space_size: int | None = None
    """Texts within the change cap, the original included. None if open-ended or past 10^15."""

    proven_smallest: bool = False
    scores_varied: bool = False
    """Whether any edit moved the model's scores at all."""

    queries: int = 0
    queries_to_first_flip: int | None = None
    cache_hits: int = 0
    rechecks: int = 0
    gradients: int = 0
    rejected_flips: int = 0
    validity: dict[str, float] | None = None
    """The validity check's scores for the finding."""

    search: dict[str, float] = {}
    """The search's own figures, such as MHA's acceptance rate."""

    measures: dict[str, float | None] = {}
    """The automatic measures that were asked for, such as perplexity."""

    @property
    def context(self) -> str | None:
        return self.premise if self.hypothesis is None else self.hypothesis

    def as_row(self) -> Row:
        field = int(self.premise is not None)
        return Row(self.row, self.original, self.label, self.context, field)


class Manifest(Document):
    """`run.json`: what was run, on what, and with which versions."""

    format_version: int = FORMAT_VERSION
    model: str
    data: str
    lexicon: str
    """The substitutes' source in words, shown beside every figure."""

    settings: dict[str, Any]
    fingerprints: dict[str, str]
    versions: dict[str, str]
    rows: int
    """How many records the finished run has."""

    labelled: bool = True
    """False if the data has no labels, so that the model's own answers count as right."""

    screened_out: int = 0
    """Misclassified rows that `--sample` drew and passed over. They count in the accuracies."""

    measured_by: dict[str, str] = {}
    """The model or checker behind each automatic measure."""
