"""The options of every command that can call a model."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

import typer

from judges.errors import InputError, NotInstalledError
from judges.runs import Run
from judges.runs.axes import check_grades, judges_on
from judges.wording import listing, quoted
from judges_app.cli.groups import once_each, options_in
from judges_app.cli.output import Output
from judges_app.render.terminal import tell

if TYPE_CHECKING:
    from judges.frozen import Judge
    from judges.rescoring import Failure, Plan, Price, Rescored, Settings
    from judges.rescoring.work import LeaveOut

JudgeName = Annotated[
    str | None,
    typer.Option("--judge", metavar="NAME", help="Score under this judge: a frozen one, or one that the run holds."),
]

_option = options_in("Calling a model")


@dataclass(frozen=True)
class Calling:
    """Rescoring is imported only where a judge is named, so that the other uses of a command start quickly."""

    dry_run: Annotated[
        bool, _option("--dry-run", "Show the number of calls, their cost and one prompt, and call nothing.")
    ] = False
    max_cost: Annotated[
        float | None,
        _option(
            "--max-cost", "Stop at this cost. It can overspend by the price of one call.", metavar="DOLLARS", min=0
        ),
    ] = None
    prices: Annotated[
        list[str] | None,
        _option("--price", "Dollars for a million input and output tokens, as in 2.5:10.", metavar="[MODEL=]IN:OUT"),
    ] = None
    concurrency: Annotated[
        int, _option("--concurrency", "How many calls to make at a time.", metavar="N", min=1, max=1000)
    ] = 8
    retries: Annotated[
        int, _option("--retries", "How often to retry after a rate limit or a server error.", metavar="N", min=0)
    ] = 4
    timeout: Annotated[float, _option("--timeout", "How long to wait for a reply.", metavar="SECONDS", min=0.1)] = 300
    batch: Annotated[bool, _option("--batch", "Use the provider's batch service, and wait for it.")] = False
    adopt: Annotated[
        list[str] | None,
        _option(
            "--adopt-batch",
            "If a batch got no confirmation: which one at the provider it is, or none.",
            metavar="ID|none",
        ),
    ] = None

    def judged(
        self,
        runs: Sequence[Run],
        names: str | Sequence[str] | None,
        output: Output,
        leave_out: "LeaveOut | None" = None,
    ) -> list[Run]:
        """The runs with the named judges' verdicts, and the last judge as the one reported. A dry run ends here."""
        names = [names] if isinstance(names, str) else list(names or ())
        judges = [_frozen_judge(name, runs) for name in names]
        axis = runs[0].source.axis if runs else None
        for name, judge in zip(names, judges, strict=True):
            if judge:
                check_grades(judge.record, axis)
            elif axis and not any(run.find_judge(name) in judges_on(run, axis) for run in runs):
                raise InputError(f"{quoted(name)} does not grade {axis}.", fix="Leave out --axis or --judge.")
        if names:
            self.stop_if_dry(runs, [judge for judge in judges if judge], output, leave_out)
        for name, judge in zip(names, judges, strict=True):
            runs = self._rescored_and_told(runs, judge, leave_out) if judge else runs
            runs = [run.under(run.key_for(judge.record) if judge else name) for run in runs]
        return list(runs)

    def on_each_axis(self, runs: Sequence[Run], names: Sequence[str], output: Output) -> list[Run]:
        """The runs with a judge for each of several axes, and with their main score as it was."""
        records = [judge and judge.record for judge in (_frozen_judge(name, runs) for name in names)]
        axes = {record.axis.name for record in records if record and record.axis}
        if len(axes) < len(names):
            raise InputError(
                f"--judge is given {listing(names)}, but several judges can be used only if they grade different axes.",
                fix="Keep one, or run the command once for each.",
            )
        judged = self.judged(runs, names, output)
        return [own.model_copy(update={"primary": run.primary}) for own, run in zip(judged, runs, strict=True)]

    def stop_if_dry(
        self, runs: Sequence[Run], judges: "Sequence[Judge]", output: Output, leave_out: "LeaveOut | None" = None
    ) -> None:
        if self.dry_run:
            from judges.rescoring import plan

            self.stop_with(plan(runs, judges, self.settings, leave_out=leave_out), output)

    def stop_with(self, plan: "Plan", output: Output) -> None:
        from judges_app.views.effort import plan_page

        Output(output.as_json).emit(plan, plan_page(plan))
        raise typer.Exit

    def rescored(self, runs: Sequence[Run], judge: "Judge", leave_out: "LeaveOut | None" = None) -> "Rescored":
        from judges.rescoring import rescore

        try:
            with self.watched(judge.record.name) as settings:
                result = rescore(runs, judge, settings, leave_out=leave_out)
        except KeyboardInterrupt:
            tell("Stopped. The replies that arrived are kept, and the same command resumes from here.")
            raise
        self._failures.extend(result.failures)
        return result

    def finish(self) -> None:
        """A command's last step: exits with status 3 if a call that it needed gave no verdict."""
        if self._failures:
            raise typer.Exit(3)

    @contextmanager
    def watched(self, title: str) -> "Iterator[Settings]":
        """The settings, with their calls counted on the progress bar for as long as the block runs."""
        from judges_app.render.progress import counting_calls

        with counting_calls(title) as progress:
            yield replace(self.settings, progress=progress, notify=tell)

    @cached_property
    def settings(self) -> "Settings":
        """Made once, so that --max-cost holds for the whole command."""
        from judges.rescoring import Budget, Settings

        budget = Budget(self.max_cost, once_each("--price", map(_model_and_price, self.prices or ())))
        return Settings(self.concurrency, self.retries, self.timeout, budget, self.batch, self.adopt or ())

    @cached_property
    def _failures(self) -> "list[Failure]":
        return []

    def _rescored_and_told(self, runs: Sequence[Run], judge: "Judge", leave_out: "LeaveOut | None") -> list[Run]:
        from judges_app.views.effort import effort_lines

        result = self.rescored(runs, judge, leave_out)
        if result.calls or result.failures or result.cautions:
            tell("\n".join(effort_lines(result)))
        return result.runs


def _frozen_judge(name: str, runs: Sequence[Run]) -> "Judge | None":
    """None for a judge that cannot be asked, but whose verdicts the runs hold."""
    from judges.frozen import UnknownJudgeError, find_judge

    try:
        judge = find_judge(name, runs)
    except (UnknownJudgeError, NotInstalledError):
        if any(run.find_judge(name) for run in runs):
            return None
        raise
    # A file's own `semantic` is not the built-in one, whose model is loaded only when it is asked for.
    is_theirs = any(record.name == name and not record.hash for run in runs for record in run.judges.values())
    return None if is_theirs and name == judge.record.name == "semantic" else judge


def _model_and_price(text: str) -> "tuple[str, Price]":
    from judges.rescoring import Price

    model, _, prices = text.rpartition("=")
    with suppress(ValueError):
        for_input, for_output = map(float, prices.split(":"))
        if 0 <= for_input < math.inf and 0 <= for_output < math.inf:
            return model.strip(), Price(for_input, for_output)
    raise InputError(
        f"--price {quoted(text)} is not two prices.",
        fix="Give dollars for a million input and output tokens, as in: --price 2.5:10",
    )
