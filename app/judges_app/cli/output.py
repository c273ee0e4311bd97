"""The options that say where a result goes, and which findings fail the command."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from judges.errors import InputError
from judges.files import write_text
from judges.findings import CODES, Code, Finding
from judges.findings.needs import Inputs, commands_raising, lacking
from judges.result import Result
from judges.wording import listing, quoted
from judges_app.cli.reading import comma_separated
from judges_app.render import terminal
from judges_app.render.terminal import tell
from judges_app.views.page import Page

_PANEL = "Output"


@dataclass(frozen=True)
class Output:
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.", rich_help_panel=_PANEL)] = False

    def emit(self, result: Result, page: Page) -> None:
        if self.as_json:
            sys.stdout.write(result.model_dump_json(indent=2, ensure_ascii=True) + "\n")
        else:
            self._draw(page.naming_its_slice())

    def _draw(self, page: Page) -> None:
        terminal.draw(page.unfolded())


@dataclass(frozen=True)
class Detailed(Output):
    """Output that is short unless more is asked for."""

    details: Annotated[
        bool, Option("--details", help="Print all the tables and tests, not the short report.", rich_help_panel=_PANEL)
    ] = False

    def _draw(self, page: Page) -> None:
        terminal.draw(self._as_asked(page))

    def _as_asked(self, page: Page) -> Page:
        return page.unfolded() if self.details else page.folded()


@dataclass(frozen=True)
class Report(Detailed):
    """Output that is worth sending to someone."""

    markdown: Annotated[
        bool, Option("--markdown", help="Print Markdown, as for a pull request.", rich_help_panel=_PANEL)
    ] = False
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Also write a self-contained page.", rich_help_panel=_PANEL)
    ] = None

    def emit(self, result: Result, page: Page) -> None:
        self._write_html(page)
        super().emit(result, page)

    def _write_html(self, page: Page) -> None:
        if self.html:
            from judges_app.render.html import html

            write_text(self.html, html(page.naming_its_slice()), inputs=_inputs(page))
            terminal.tell(f"Wrote {self.html}")

    def _draw(self, page: Page) -> None:
        if self.markdown:
            from judges_app.render.markdown import markdown

            _print_source(markdown(self._as_asked(page)))
        else:
            super()._draw(page)


@dataclass(frozen=True)
class Tables(Report):
    """A report whose tables may go into a paper."""

    latex: Annotated[bool, Option("--latex", help="Print the tables as LaTeX.", rich_help_panel=_PANEL)] = False
    csv: Annotated[
        Path | None, Option(metavar="FILE", help="Also write the tables as one CSV.", rich_help_panel=_PANEL)
    ] = None

    def __post_init__(self) -> None:
        if self.latex and (self.as_json or self.markdown):
            other = "--json" if self.as_json else "--markdown"
            raise InputError(f"--latex and {other} both go to the standard output.", fix="Keep one.")
        if self.csv and self.html and self.csv.absolute() == self.html.absolute():
            raise InputError("is named by both --csv and --html.", file=self.csv, fix="Give each its own file.")

    @property
    def needs_details(self) -> bool:
        return bool(self.details or self.as_json or self.html or self.csv)

    def emit(self, result: Result, page: Page) -> None:
        if not (self.latex or self.csv):
            return super().emit(result, page)
        from judges_app.render.latex import latex
        from judges_app.render.spreadsheet import spreadsheet
        from judges_app.views.captions import caption

        if self.csv:
            write_text(self.csv, spreadsheet(page, caption(result, page)), inputs=_inputs(page))
            tell(f"Wrote {self.csv}")
        if not self.latex:
            return super().emit(result, page)
        self._write_html(page)
        return _print_source(latex(page.naming_its_slice(), caption(result, page), every_table=self.details))


def _inputs(page: Page) -> list[str]:
    return [file for run in page.runs for file in run.source.files]


def _print_source(text: str) -> None:
    # A redirected stream on Windows has the code page's encoding, and Markdown and LaTeX are read as UTF-8.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8", errors="replace")
    sys.stdout.write(text)


MinScore = Annotated[
    float | None,
    Option(metavar="POINTS", min=0, max=100, help="Report below-minimum if the score is under this percentage."),
]


@dataclass(frozen=True)
class Gate:
    fail_on: Annotated[
        list[str] | None,
        typer.Option(metavar="CODE,...", help="Exit with status 1 if one of these findings is raised."),
    ] = None

    def __post_init__(self) -> None:
        """A misspelt code would let every run pass."""
        for code in comma_separated(self.fail_on):
            if code not in CODES:
                close = get_close_matches(code, CODES, 1)
                fix = f"Did you mean {close[0]}?" if close else f"The codes are {', '.join(sorted(CODES))}."
                raise InputError(f"--fail-on names {quoted(code)}, which is not the code of a finding.", fix=fix)

    def minimum(self, points: float | None) -> float | None:
        """`--min-score` as a fraction."""
        if points is None:
            self.refuse("below-minimum", "Add --min-score POINTS.")
            return None
        if 0 < points < 1:  # Nearly every run would pass.
            raise InputError(f"--min-score is in points, so {points:g} is under 1%.", fix=f"Give {points * 100:g}.")
        return points / 100

    def asks_for(self, code: Code) -> bool:
        return code in comma_separated(self.fail_on)

    def start(self, command: str) -> None:
        """Stops a command that is asked to fail on what only another can find, before any call is paid for."""
        for code in comma_separated(self.fail_on):
            if command not in (others := commands_raising(code)):
                self.refuse(code, f"Use judges {' or judges '.join(others)}." if others else "Leave it out.")

    def refuse(self, code: Code, fix: str) -> None:
        """Stops a command that was asked to fail on something that it cannot test."""
        if self.asks_for(code):
            raise InputError(f"nothing here can raise {code}, so --fail-on would never fail.", fix=fix)

    def check(self, findings: Sequence[Finding], inputs: Inputs, lacks: Mapping[Code, str | None] = {}) -> None:
        """Exits if a named finding was raised or could not be checked. `lacks` gives further reasons for the latter."""
        raised, codes = {finding.code for finding in findings}, comma_separated(self.fail_on)
        if failed := [code for code in codes if code in raised]:
            tell(f"Failed on {listing(failed)}.")
            raise typer.Exit(1)
        for code in codes:
            if lack := lacks.get(code) or lacking(code, inputs):
                fix = f"Supply what is missing, or take {code} out of --fail-on."
                raise InputError(f"--fail-on {code} cannot be checked, because {lack}.", fix=fix)
