"""report.html."""

from collections.abc import Iterable, Iterator
from html import escape

from wordflip.runs.records import Manifest, Record
from wordflip.runs.summary import Summary


def render_report(manifest: Manifest, summary: Summary, records: Iterable[Record]) -> Iterator[str]:
    yield f"<!doctype html><meta charset=utf-8><title>{escape(manifest.model)}</title>"
    yield f"<pre>{escape(summary.model_dump_json(indent=2))}</pre>"
    for record in records:
        if record.adversarial:
            yield f"<p>{escape(record.original)}<br>{escape(record.adversarial)}</p>"
