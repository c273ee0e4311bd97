"""Draws a page as Markdown, for a pull request."""

import re
from itertools import islice

from judges.advice import Step
from judges.findings import Finding
from judges.wording import in_one_line
from judges_app.render.terminal import visible
from judges_app.views.page import Block, Conclusion, Examples, Findings, Grid, Listing, Notes, Page, Quotation, Steps

_MARKUP = re.compile(r"[\\`*\[\]|$~]|(?<![^\W_])_|_(?![^\W_])|^[-+#=]|(?<=^\d)[.)](?= )")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# A mention, a reference to a pull request and a bare link are markup to a code host; a word joiner breaks them.
_LINKS = re.compile(r"(?<!\w)@(?=\w)|#(?=\d+\b)|:(?=//)|www(?=\.)")
_QUOTE_LENGTH = 400


def markdown(page: Page) -> str:
    return "\n\n".join(filter(None, [f"### {_plain(page.title)}", *map(_block, page.blocks)])) + "\n"


def _plain(text: str) -> str:
    line = _MARKUP.sub(r"\\\g<0>", " ".join(visible(text).split())).translate(_ENTITIES)
    return _LINKS.sub("\\g<0>\u2060", line)


def _backticks(text: str, shortest: int = 1) -> str:
    """Enough of them to enclose the text, whatever backticks it holds itself."""
    return "`" * max(shortest, *(len(run) + 1 for run in re.findall("`*", text)))


def _titled(title: str, body: str) -> str:
    return f"**{_plain(title)}**\n\n{body}" if title and body else body


def _block(block: Block) -> str:
    match block:
        case Conclusion():
            return "\n\n".join([f"**{_plain(block.headline)}**", *map(_sentence, block.details)])
        case Notes():
            return _titled(block.title, "<br>\n".join(f"<sub>{_sentence(line)}</sub>" for line in block.lines))
        case Steps():
            return _titled(block.title, "\n".join(f"- {_sentence(step)}" for step in block.steps))
        case Listing():
            fence = _backticks(block.text, 3)
            return _titled(block.title, f"{fence}\n{visible(block.text)}\n{fence}")
        case Quotation():
            return "\n\n".join(
                [f"**{_plain(block.lead)}**", *(f"> {_plain(line)}" for line in block.text.splitlines())]
            )
        case Grid() if block.rows or block.totals:
            return _titled(block.title, _table(block))
        case Findings():
            routine = [f"- {_plain(block.routine_line)} {_sentence(block.routine_step or '')}".rstrip()]
            return "\n".join([*map(_finding, block.findings), *(routine if block.routine else ())])
        case Examples():
            lines = []
            for example in islice(block.examples, block.shown):
                lines.append(f"- {_plain(example.heading)}")
                lines += [
                    f"  - *{_plain(quote.label)}:* {_plain((quote.folded or quote.text)[:_QUOTE_LENGTH])}"
                    for quote in example.quotes
                ]
            return _titled(block.title, "\n".join(lines))
    return ""


def _table(table: Grid) -> str:
    rule = ["---" if index < table.text_columns else "---:" for index in range(len(table.columns))]
    rows = [[*map(_cell, table.columns)], rule, *([*map(_cell, row)] for row in table.rows)]
    rows += [[f"**{_cell(cell)}**" if cell.strip() else "" for cell in row] for row in table.totals]
    notes = [f"<sub>{_sentence(line)}</sub>" for line in (table.note, table.step) if line]
    return "\n\n".join(["\n".join(f"| {' | '.join(row)} |" for row in rows), *notes])


def _cell(text: str) -> str:
    """Inside a cell nothing opens a list, so a sign needs no escape."""
    return re.sub(r"^\\([-+])|(?<=^\d)\\([.)])", r"\1\2", _plain(in_one_line(text)))


def _finding(finding: Finding) -> str:
    line = f"- {'⚠️ ' if finding.level == 'warning' else ''}`{finding.code}` {_plain(finding.message)}"
    return f"{line} {_sentence(finding.next_step or '')}".rstrip()


def _sentence(text: str) -> str:
    if not isinstance(text, Step) or text.command is None:
        return _plain(text)
    command = " ".join(visible(str(text.command)).splitlines())
    return f"{_plain(text.lead)}: {_backticks(command)} {command} {_backticks(command)}"
