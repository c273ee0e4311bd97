"""`judges freeze`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from judges.errors import InputError
from judges.frozen import freeze, freeze_kind, freeze_panel, load_prompt, upgrade
from judges.frozen.freezing import parse_parameter
from judges.frozen.prompt_files import DEFAULT_PROMPT
from judges.replies import FormatName
from judges.wording import quoted
from judges_app.cli.groups import options_in, with_groups
from judges_app.cli.output import Output
from judges_app.cli.reading import Reading, comma_separated
from judges_app.views.catalogue import frozen_page

_option = options_in("Reading replies, for a plain text prompt")


@dataclass(frozen=True)
class Replying:
    """A prompt's `[reply]` table, given as options."""

    reply: Annotated[
        FormatName | None,
        _option("--reply", "The reply's format: word, json, excerpt, axes, rubric or contains-yes.", "FORMAT"),
    ] = None
    choices: Annotated[
        list[str] | None,
        _option(
            "--choice",
            "A word of the reply and its score, as in yes=1. For pairs, 0 means the first answer.",
            "WORD=SCORE",
        ),
    ] = None
    marker: Annotated[
        str | None, _option("--marker", "The text that stands before the verdict, such as GRADE:", "TEXT")
    ] = None
    field: Annotated[str | None, _option("--field", "The JSON key that holds the verdict.", "KEY")] = None
    axes: Annotated[list[str] | None, _option("--axes", "The axes that are graded.", "AXIS,...")] = None
    scale: Annotated[str | None, _option("--scale", "The axes' scale, such as 1:5.", "LOW:HIGH")] = None
    schema: Annotated[bool, _option("--schema", "Have the provider hold replies to a JSON schema.")] = False

    def table(self) -> dict[str, Any]:
        given = {
            "choices": dict(map(_word_and_score, comma_separated(self.choices))),
            "marker": self.marker,
            "field": self.field,
            "axes": comma_separated(self.axes),
            "scale": self.scale and self.scale.split(":"),
            "schema": self.schema,
        }
        table = {key: value for key, value in given.items() if value}
        return {"format": self.reply or self._implied_format, **table} if self.reply or table else {}

    @property
    def _implied_format(self) -> FormatName:
        if self.axes:
            return "axes"
        return "json" if self.field else "word"


def _word_and_score(text: str) -> tuple[str, str]:
    word, equals, score = text.rpartition("=")
    if not equals:
        raise InputError(f"--choice {quoted(text)} has no score.", fix="Write it as in: --choice yes=1 --choice no=0")
    return word.strip(), score


@with_groups
def command(
    name: Annotated[str, Argument(metavar="NAME", help="What to call the judge.", show_default=False)],
    replying: Replying,
    output: Output,
    prompt: Annotated[
        str | None,
        Option(
            metavar="FILE_OR_NAME",
            help="A shipped prompt's name, your own file, or LongMemEval's evaluate_qa.py.",
            show_default=DEFAULT_PROMPT,
        ),
    ] = None,
    model: Annotated[
        str | None,
        Option(
            metavar="PROVIDER/MODEL",
            help="The provider is openai, anthropic, gemini, openrouter, ollama, azure, a server of your own, "
            "or nli for an entailment model.",
        ),
    ] = None,
    axis: Annotated[
        str | None, Option("--axis", metavar="AXIS", help="Grade this axis of judges.toml, by default from its rubric.")
    ] = None,
    parameters: Annotated[
        list[str] | None,
        Option("--param", metavar="KEY=VALUE", help="A parameter to send with every request. KEY= removes one."),
    ] = None,
    repeats: Annotated[int, Option(metavar="N", help="Ask N times about each item, and take the mean.")] = 1,
    panel: Annotated[
        list[str] | None, Option(metavar="NAME,...", help="Make a panel, in which these frozen judges vote.")
    ] = None,
    kind: Annotated[
        str | None, Option("--kind", metavar="KIND", help="A kind of judge that another package adds.")
    ] = None,
    allow_edited: Annotated[
        bool, Option("--allow-edited", help="Accept an evaluate_qa.py whose templates are not the official ones.")
    ] = False,
    upgrading: Annotated[
        bool, Option("--upgrade", help="Freeze the judge NAME again, to read replies with the newest parser.")
    ] = False,
    source: Annotated[
        Path | None, Option("--from", metavar="RUN", help="With --upgrade: take the judge from this rescored run.")
    ] = None,
) -> None:
    """Freeze a prompt, a model and its parameters in judges.lock, as NAME@1 or the next version."""
    given, prompted = dict(map(parse_parameter, parameters or ())), prompt or replying.table()
    if axis and (upgrading or panel or kind):
        raise InputError("--axis goes with --model.", fix="Leave it out: a panel or an upgrade keeps its judges' axis.")
    if source and not upgrading:
        raise InputError("--from goes with --upgrade.", fix="Add it, or leave out --from.")
    if upgrading and (prompted or repeats != 1 or model or given or kind or panel):
        raise InputError("--upgrade changes only the parser.", fix="Leave out the other options.")
    if panel and (prompted or repeats != 1 or model or given or kind):
        raise InputError("a panel has no prompt, model or parameters of its own.", fix="Freeze them in its members.")
    if kind and (prompted or repeats != 1):
        raise InputError(f"a judge of the kind {kind} has no prompt or repeats.", fix="Leave them out.")
    if upgrading:
        frozen = upgrade(name, Reading().load(source) if source else None)
    elif panel:
        frozen = freeze_panel(name, comma_separated(panel))
    elif kind:
        frozen = freeze_kind(name, kind, model or "", given)
    elif model:
        loaded = load_prompt(prompt or DEFAULT_PROMPT, reply=replying.table(), allow_edited=allow_edited)
        frozen = freeze(
            name, model=model, prompt=loaded if prompted else None, axis=axis, parameters=given, repeats=repeats
        )
    else:
        raise InputError(
            "a judge needs a model.", fix="Add --model PROVIDER/MODEL, as in: --model openai/gpt-5.5-2026-04-23"
        )
    output.emit(frozen, frozen_page(frozen))
