"""Draws a page's tables as LaTeX, which needs the booktabs package alone."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judges.wording import in_one_line
from judges_app.render.terminal import visible
from judges_app.views.page import Conclusion, Findings, Grid, Page, Quotation

_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "textasciigrave", "–": "textendash", "—": "textemdash", "…": "ldots", "†": "dag",
    "·": "textperiodcentered", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o", "Ø": "O", "ł": "l",
    "Ł": "L", "“": "textquotedblleft", "”": "textquotedblright", "‘": "textquoteleft", "’": "textquoteright",
}  # fmt: skip
_LETTERS = (
    {letter: f"\\{name}{{}}" for letter, name in _COMMANDS.items()}
    | {letter: f"\\{letter}" for letter in "&%$#_{}"}
    # After \\ or a rule, these would be read as its arguments.
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {"×": r"$\times$", "±": r"$\pm$", "→": r"$\to$", "≤": r"$\le$", "≥": r"$\ge$", "−": "$-$"}
    | {'"': r"\texttt{\char34}"}
)
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_UNICODE = r"\providecommand{\unicodeor}[2]{\ifdefined\Umathchar#1\else#2\fi}"
_LINE = 72
"""About so many characters of small type fit a page's width."""
_MOST_ROWS = 32
"""A float cannot be longer than a page."""


def latex(page: Page, caption: str, *, every_table: bool = False) -> str:
    """The conclusion and the findings, which a table cannot carry, stand before the tables as comments."""
    remarks = ["Needs \\usepackage{booktabs}."]
    for block in page.unfolded().blocks:
        if isinstance(block, Conclusion):
            remarks += [block.headline, *block.details]
        elif isinstance(block, Quotation):
            remarks += [block.lead, block.text]
        elif isinstance(block, Findings):
            remarks += [f"[{finding.code}] {finding.message}" for finding in block.findings]
    grids = [page.paper_table.in_full()] if page.paper_table and not every_table else page.grids
    tables = [
        table
        for grid in grids
        if grid.rows or grid.totals
        for table in _tables(_with_intervals(grid), grid.title, caption)
    ]
    head = [f"% {_one_line(remark)}" for remark in remarks]
    if any("\\unicodeor{" in table for table in tables):
        head += [
            "% Under pdfLaTeX, letters that its fonts lack are set as code points; XeLaTeX and LuaLaTeX keep them."
        ]
        head += [_UNICODE]
    return "\n\n".join(["\n".join(head), *tables]) + "\n"


def _with_intervals(grid: Grid) -> Grid:
    rows, totals = ([list(map(in_one_line, row)) for row in part] for part in (grid.rows, grid.totals))
    return replace(grid, rows=rows, totals=totals)


def _tables(grid: Grid, title: str, caption: str) -> Iterator[str]:
    widths = [max(map(len, cells)) for cells in zip(grid.columns, *grid.rows, *grid.totals, strict=True)]
    needed = sum(widths) + 2 * len(widths)
    starts = range(0, len(grid.rows) or 1, _MOST_ROWS)
    for start in starts:
        parts = [[grid.columns], grid.rows[start : start + _MOST_ROWS], grid.totals if start == starts[-1] else ()]
        body = "\n\\midrule\n".join("\n".join(_row(row, grid) for row in part) for part in parts if part)
        words = f"{title}, continued." if start else f"{title}. {grid.noted(caption)}"
        size = "\\small" if needed <= _LINE else "\\footnotesize\\setlength{\\tabcolsep}{4pt}"
        room = _LINE * 1.25
        if needed > room + 10:
            size, room = "\\scriptsize\\setlength{\\tabcolsep}{3pt}", _LINE * 1.5
        yield "\n".join(
            [
                f"\\begin{{table}}[htbp]\n\\centering{size}\n\\caption{{{escaped(words)}}}",
                f"\\begin{{tabular}}{{{_alignment(widths, grid.text_columns, needed - room)}}}",
                f"\\toprule\n{body}\n\\bottomrule\n\\end{{tabular}}\n\\end{{table}}",
            ]
        )


def _alignment(widths: Sequence[int], text_columns: int, excess: float) -> str:
    """In a table too wide for the page, the widest column of words wraps."""
    columns = ["l" if index < text_columns else "r" for index in range(len(widths))]
    widest = max(range(text_columns), key=widths.__getitem__, default=None)
    if excess > 0 and widest is not None and widths[widest] > 20:
        columns[widest] = f"p{{{max(20, widths[widest] - excess) / (_LINE * 1.45):.2f}\\linewidth}}"
    return "".join(columns)


def _row(cells: Sequence[str], grid: Grid) -> str:
    texts = [
        text if index < grid.text_columns else re.sub(r"(?<!\S)-(?=\d)", "$-$", text)
        for index, text in enumerate(map(escaped, cells))
    ]
    # booktabs's rules take a trim in round brackets.
    return re.sub(r"^\(", "{(}", " & ".join(texts)) + " \\\\"


def _one_line(text: str) -> str:
    return " ".join(visible(text).split())


def escaped(text: str) -> str:
    letters = "".join(map(_letter, unicodedata.normalize("NFC", _one_line(text))))
    return re.sub(r"([-',])(?=\1)", r"\1{}", letters)


def _letter(letter: str) -> str:
    if letter in _LETTERS or letter.isascii():
        return _LETTERS.get(letter, letter)
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"\\unicodeor{{{letter}}}{{(U+{ord(letter):04X})}}"
