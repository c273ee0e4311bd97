"""Draws a page as one HTML file that opens offline."""

import base64
import hashlib
import json
import os
import re
import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from importlib import metadata, resources
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from markupsafe import escape

from judges.runs import JudgeRecord
from judges.wording import shell_words
from judges_app.render.charts import lay_out
from judges_app.views.page import Examples, Page

_MOST_EXAMPLES = 2000


def html(page: Page) -> str:
    """Users' text reaches the page only through the template's escaping; no script or style holds any of it."""
    files = resources.files(__package__) / "report"
    style, script, template = (
        (files / name).read_text(encoding="utf-8") for name in ("report.css", "search.js", "report.html")
    )
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    judges = [judge for run in page.runs for judge in run.judges.values()] + list(page.judges)
    drawn = environment.from_string(template).render(
        page=page.folded(),
        kind=lambda block: type(block).__name__,
        lay_out=lay_out,
        first_examples=_first_examples,
        style=style,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        files={file: digest for run in page.runs for file, digest in run.source.files.items()},
        judges=list({(judge.name, judge.hash): judge for judge in judges}.values()),
        judge_text=_judge_text,
        command=shell_words("judges", *sys.argv[1:]),
        version=metadata.version("judges-audit"),
        written=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
    )
    return _without_folders(drawn, page)


def _without_folders(drawn: str, page: Page) -> str:
    """A page is made to be shared, and a full path would give away its author's name and folders."""
    paths = (Path(file) for run in page.runs for file in run.source.files)
    parted = (word.partition("=") for word in sys.argv[1:])
    named = (Path(value or word) for word, _, value in parted)
    folders = {path.parent for path in (*paths, *named) if path.is_absolute() and path.parent != Path(path.anchor)}
    for folder in sorted(map(str, folders), key=len, reverse=True):
        drawn = re.sub(rf"(?<![\w<.]){re.escape(escape(folder + os.sep))}", "", drawn)
    return drawn


def _first_examples(block: Examples) -> tuple[list[Any], int]:
    """As many as a browser shows with ease, and how many there are in all."""
    examples = iter(block.examples)
    first = list(islice(examples, _MOST_EXAMPLES))
    return first, len(first) + sum(1 for _ in examples)


def _judge_text(judge: JudgeRecord) -> str:
    return "\n".join(_lines(judge.definition or {}, ""))


def _lines(node: dict[str, Any], above: str) -> Iterator[str]:
    """The definition with its templates as they read, not as JSON would escape them."""
    for key, value in node.items():
        if isinstance(value, list) and value and all(isinstance(entry, dict) for entry in value):
            value = {str(number): entry for number, entry in enumerate(value, start=1)}
        if isinstance(value, dict):
            yield from _lines(value, f"{above}{key}.")
        elif isinstance(value, str) and "\n" in value:
            yield f"\n{above}{key}:\n{value}\n"
        else:
            yield f"{above}{key}: {json.dumps(value, ensure_ascii=False)}"
