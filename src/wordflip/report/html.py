"""report.html, one offline file, and the shorter view for notebooks."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from importlib.resources import files
from typing import Any

from wordflip.report import charts, wording
from wordflip.report.breakdown import Breakdown, swaps_of
from wordflip.runs.records import Manifest, Record
from wordflip.runs.summary import Summary


def render_report(
    manifest: Manifest, summary: Summary, records: Callable[[], Iterable[Record]]
) -> Iterator[str]:
    """The page in pieces. `records` is read twice, and never held in memory."""
    breakdown = Breakdown(records(), manifest)
    top_swaps = {swap: place for place, swap in enumerate(breakdown.top_swaps())}
    style, script = _asset("report.css"), _asset("report.js")
    pieces: Iterator[str] = _template("report.html").generate(
        manifest=manifest,
        summary=summary,
        breakdown=breakdown if breakdown.is_telling else None,
        charts=charts,
        rows=(_embedded(_row(record, top_swaps)) for record in records()),
        style=style,
        script=script,
        policy=(
            f"default-src 'none'; style-src {_pinned(style)}; script-src {_pinned(script)}; "
            "base-uri 'none'; form-action 'none'"
        ),
    )
    return pieces


def render_for_notebook(digest: wording.Digest) -> str:
    """Plain markup, since notebooks strip scripts and styles from output that is not trusted."""
    fragment: str = _template("notebook.html").render(digest._asdict())
    return fragment


def _row(record: Record, top_swaps: dict[tuple[str, str], int]) -> dict[str, Any]:
    before = wording.confidence(record.original_prediction, record.original_scores)
    after = wording.confidence(record.adversarial_prediction, record.adversarial_scores)
    fields = {
        "row": record.row,
        "outcome": record.outcome,
        "label": record.label,
        "pieces": wording.pieces(record),
        "premise": record.premise,
        "hypothesis": record.hypothesis,
        "answers": wording.answers(record),
        "facts": list(wording.facts(record)),
        "swaps": sorted(top_swaps[swap] for swap in swaps_of(record) & top_swaps.keys()) or None,
        "changes": record.changed_words or None,
        "queries": record.queries,
        "before": round(before, 6),
        "after": round(after, 6),
    }
    return {name: value for name, value in fields.items() if value is not None}


def _embedded(value: Any) -> str:
    """JSON without a `<`, so that no text can end the element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _pinned(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _asset(name: str) -> str:
    return (files("wordflip.report") / "templates" / name).read_text(encoding="utf-8")


def _template(name: str) -> Any:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_asset),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(name, globals={"wording": wording})
