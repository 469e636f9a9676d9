"""A short report in Markdown, for a pull request or a CI job's summary."""

import re
from collections.abc import Iterator

from wordflip.report import wording
from wordflip.runs.records import Record

# All that can start markup within a line, and what GitHub turns into links and emoji.
_MARKUP = re.compile(r"[\\`*\[\]<>#|~&$@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.I)


def render_markdown(digest: wording.Digest) -> str:
    return "\n\n".join(_blocks(digest)) + "\n"


def _blocks(digest: wording.Digest) -> Iterator[str]:
    verdict, *lines = map(_plain, digest.lines)
    yield f"## {verdict}"
    yield from (f"> **Warning:** {_plain(warning)}" for warning in digest.warnings)
    yield from lines
    for table in digest.tables:
        if table.title:
            yield f"### {_plain(table.title)}"
        rows = [table.header, ["---"] * len(table.header), *table.rows]
        yield "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in rows)
    if digest.findings:
        yield "### First findings"
        yield _fenced("\n\n".join(map(_finding, digest.findings)))


def _finding(record: Record) -> str:
    context = [] if record.context is None else [f"({wording.printable(record.context)})"]
    marked = "".join(text for _, text in wording.excerpt(record))
    return "\n  ".join([wording.heading(record), *context, marked])


def _fenced(text: str) -> str:
    """In a code block nothing is markup, a link or a mention."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def _plain(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", wording.printable(text))
