"""Draws a page in a terminal or a pipe."""

import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from judges.advice import Step
from judges.findings import Finding
from judges.wording import Numeral, count
from judges_app.views.page import (
    Block,
    Conclusion,
    Examples,
    Findings,
    Grid,
    Listing,
    Notes,
    Page,
    Quotation,
    Quote,
    Steps,
)

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_PIPED_WIDTH = 80
_WIDEST = 110
_QUOTE_LENGTH = 280
_NARROWEST_WORDS = 15
"""A column of words is wrapped to this width before its table is cut in two."""


def visible(text: str) -> str:
    """Users' text with its control characters spelled out, so that it cannot drive the terminal."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text.replace("\r\n", "\n"))


def console(*, stderr: bool = False) -> Console:
    """A console that never reads text as markup."""
    screen = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    screen.width = min(screen.width, _WIDEST) if screen.is_terminal else _PIPED_WIDTH
    return screen


def tell(message: str) -> None:
    """A line for the person at the terminal, kept off the standard output."""
    sys.stderr.write(visible(message) + "\n")


def draw(page: Page, *, stderr: bool = False) -> None:
    """Its blocks, and a line on how to get any details."""
    screen = console(stderr=stderr)
    drawn = []
    more = [Notes([f"For {page.about_details}, add --details."])] if page.about_details and page.details else []
    for block in (*page.blocks, *more):
        with screen.capture() as captured:
            for part in _parts(block):
                # A command or a prompt that is wrapped can no longer be copied.
                screen.print(part, soft_wrap=isinstance(part, Text) and bool(part.no_wrap))
        if text := captured.get().strip("\n"):
            drawn.append(text if isinstance(block, Listing) else "\n".join(map(str.rstrip, text.split("\n"))))
    (sys.stderr if stderr else sys.stdout).write("\n\n".join(drawn) + "\n")


def _text(text: str, style: str = "", *, wrap: bool = True) -> Text:
    return Text(visible(text), style, no_wrap=not wrap, overflow="fold")


def _titled(title: str, parts: list[RenderableType]) -> list[RenderableType]:
    return [_text(title, "bold"), *parts] if title and parts else parts


def _parts(block: Block) -> list[RenderableType]:
    match block:
        case Conclusion():
            return [_text(block.headline, "bold"), *(part for line in block.details for part in _sentence(line))]
        case Notes():
            return _titled(block.title, [part for line in block.lines for part in _sentence(line, "dim")])
        case Steps():
            lines = ((_text(f"{step.lead}:"), _text(f"  {step.command}", "cyan", wrap=False)) for step in block.steps)
            return _titled(block.title, [line for pair in lines for line in pair])
        case Listing():
            return _titled(block.title, [_text(block.text, wrap=False)])
        case Quotation():
            return [_text(block.lead, "bold"), Padding(_text(block.text), (0, 0, 0, 2))]
        case Grid() if block.rows or block.totals:
            notes = (part for line in (block.note, block.step) if line for part in _sentence(line, "dim"))
            return _titled(block.title, [*map(_table, _side_by_side(_with_intervals(block))), *notes])
        case Examples() if block.shown:
            return _titled(block.title, _examples(block))
        case Findings():
            return [*(part for finding in block.findings for part in _finding(finding)), *_routine(block)]
    return []


def _with_intervals(table: Grid) -> Grid:
    """Puts each interval beside its figure if the table then fits, and otherwise below it."""
    every = [*table.rows, *table.totals]
    room = [max(len(_interval(cell)) for cell in column) for column in zip(*every, strict=True)]
    if not any(room):
        return table

    def beside(row: Sequence[str]) -> list[str]:
        cells = []
        for cell, width in zip(row, room, strict=True):
            bracketed = f"({_interval(cell)})" if _interval(cell) else ""
            cells.append(f"{cell} {bracketed.ljust(width + 2)}" if width else cell)
        return cells

    def below(row: Sequence[str]) -> list[str]:
        return [f"{cell}\n{_interval(cell)}" if _interval(cell) else cell for cell in row]

    laid_out = beside if _width(replace(table, rows=list(map(beside, every)), totals=())) <= console().width else below
    return replace(table, rows=list(map(laid_out, table.rows)), totals=list(map(laid_out, table.totals)))


def _side_by_side(table: Grid) -> list[Grid]:
    """A table whose figures would not fit is cut into several, each with the columns of words."""
    words, widths = table.text_columns, _widths(table)
    room = console().width - sum(min(width, _NARROWEST_WORDS) + 2 for width in widths[:words]) + 2
    parts: list[list[int]] = [[]]
    for place in range(words, len(widths)):
        if parts[-1] and sum(widths[one] + 2 for one in (*parts[-1], place)) > room:
            parts.append([])
        parts[-1].append(place)

    def cut(places: Sequence[int]) -> Grid:
        def kept(row: Sequence[str]) -> list[str]:
            return [*row[:words], *(row[place] for place in places)]

        return replace(
            table, columns=kept(table.columns), rows=[*map(kept, table.rows)], totals=[*map(kept, table.totals)]
        )

    return list(map(cut, parts))


def _interval(cell: str) -> str:
    return cell.interval if isinstance(cell, Numeral) else ""


def _widths(table: Grid) -> list[int]:
    """The width of each column, given that a heading may take several lines."""
    headings = [max(column.split(), key=len, default="") for column in table.columns]
    columns = zip(*table.rows, *table.totals, headings, strict=True)
    return [max(len(line) for cell in column for line in cell.split("\n")) for column in columns]


def _width(table: Grid) -> int:
    return sum(_widths(table)) + 2 * (len(table.columns) - 1)


def _table(table: Grid) -> Table:
    grid = Table(box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1), border_style="dim")
    widths = _widths(table)
    with_whole_headings = sum(max(width, len(column)) + 2 for width, column in zip(widths, table.columns, strict=True))
    is_tight = with_whole_headings - 2 > console().width
    for index, column in enumerate(table.columns):
        if index < table.text_columns:
            grid.add_column(_text(column), overflow="fold")
        else:
            most = widths[index] if is_tight else None
            grid.add_column(_text(column), justify="right", overflow="fold", min_width=widths[index], max_width=most)
    # Rich breaks lines only at spaces, and else anywhere in a word.
    room = widths[0] - (_width(table) - console().width)
    for first, *rest in table.rows:
        head, hyphen, tail = first.rpartition("-")
        is_cramped = (
            table.text_columns and hyphen and " " not in first and len(first) > room >= max(len(head) + 1, len(tail))
        )
        grid.add_row(_text(f"{head}-\n{tail}" if is_cramped else first), *map(_text, rest))
    grid.add_section()
    for row in table.totals:
        grid.add_row(*map(_text, row), style="bold")
    return grid


def _hanging(rows: list[tuple[Text, Text]]) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, max_width=24)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*row)
    return grid


def _finding(finding: Finding) -> list[RenderableType]:
    mark = Text("!", "bold yellow") if finding.level == "warning" else Text("·", "dim")
    parts: list[RenderableType] = [_hanging([(mark, _text(finding.message) + Text(f" [{finding.code}]", "dim"))])]
    return [*parts, *_sentence(finding.next_step, "cyan", indent=2)] if finding.next_step else parts


def _routine(block: Findings) -> list[RenderableType]:
    if not block.routine:
        return []
    step = _sentence(block.routine_step, "cyan", indent=2) if block.routine_step else []
    return [_hanging([(Text("·", "dim"), _text(block.routine_line, "dim"))]), *step]


def _sentence(text: str, style: str = "", indent: int = 0) -> list[RenderableType]:
    """A command at its end is never wrapped, since no way of breaking a line suits every shell and file name."""
    if not isinstance(text, Step) or text.command is None:
        return [Padding(_text(text, style), (0, 0, 0, indent)) if indent else _text(text, style)]
    if indent + len(text.lead) + 2 <= _PIPED_WIDTH // 2 or indent + len(text) <= _PIPED_WIDTH:
        return [_text(" " * indent + text, style, wrap=False)]
    return [*_sentence(f"{text.lead}:", style, indent), _text(f"{' ' * indent}  {text.command}", style, wrap=False)]


def _examples(block: Examples) -> list[RenderableType]:
    parts: list[RenderableType] = []
    examples = list(block.examples)
    for example in examples[: block.shown]:
        quotes = _hanging([(_text(quote.label, "dim"), _quote(quote)) for quote in example.quotes])
        parts += [Text(), _text(example.heading), Padding(quotes, (0, 0, 0, 2))]
    if len(examples) > block.shown:
        parts += [Text(), _text(f"… and {count(len(examples) - block.shown, 'other')}.", "dim")]
    return parts


def _quote(quote: Quote) -> Text:
    """A long text is cut to the part around its excerpt, or else to its opening and its conclusion."""
    before, marked, after = quote.folded or quote.text, "", ""
    if quote.excerpt:
        start, end = quote.excerpt
        before, marked, after = quote.text[:start], quote.text[start:end], quote.text[end:]
    room = _QUOTE_LENGTH // 2 if marked else _QUOTE_LENGTH
    return (
        _text(_shortened(before, room)) + _text(_shortened(marked, room), "underline") + _text(_shortened(after, room))
    )


def _shortened(text: str, room: int) -> str:
    line = re.sub(r"\s+", " ", text)
    return line if len(line) <= room else f"{line[: room // 2]} … {line[-room // 2 :]}"
