"""What is to be tuned, on which labels. All that can be checked without a call is checked here."""

from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

from adjudication.halves import FEWEST_TO_TUNE, asked
from adjudication.labels import Labels
from adjudication.sampling import DEFAULT_SEED, Sample
from adjudication.sampling.basis import Sampling
from adjudication.seen import Seen
from adjudication.tuning.candidates import Lessons, writer_of
from adjudication.tuning.material import Labelled, Material, Verdicts, runs_of
from judges.errors import InputError
from judges.frozen import LOCK, Judge, UnknownJudgeError, find_judge
from judges.frozen.both_orders import check_suits
from judges.frozen.model_judge import ModelJudge
from judges.rescoring import Rescored, Settings, rescore
from judges.rescoring.judging import check_can_judge, check_ready
from judges.runs import Run
from judges.runs.axes import check_grades, main_axis_of, on_axis_named, under_chosen_axis
from judges.runs.preferences import holds_pairs
from judges.runs.run import command_for
from judges.wording import count, quoted

_FEWEST_QUESTIONS = 5


class Study:
    """The parameters are those of `tune`."""

    def __init__(
        self,
        runs: Sequence[Run],
        labels: Labels,
        parent: Judge | str,
        *,
        writer: str | None = None,
        others: Sequence[Judge | str] = (),
        samples: Mapping[str, Sample] | None = None,
        seed: int = DEFAULT_SEED,
        random: bool = False,
        settings: Settings | None = None,
        lock: str | Path = LOCK,
    ) -> None:
        self.runs, self.settings, self.lock = runs, settings or Settings(), Path(lock)
        self.parent = self._frozen(parent)
        self.others = list({judge.record.hash: judge for judge in map(self._frozen, others)}.values())
        for judge, run in product((self.parent, *self.others), runs):
            check_suits(judge.record, run)
        self.pairs = any(map(holds_pairs, runs))
        self.writer = writer_of(writer) if writer else None
        self._tunable = self._tunable_parent()
        sampling, placed = Sampling(samples or {}, seed, random), labels.on(runs)
        runs = self.runs = self._under_its_axis(runs, placed.grades())
        labels = placed.on(runs)
        self.findings = labels.findings()
        self.tune, self.test = Material("tune", runs, labels, sampling), Material("test", runs, labels, sampling)
        self._check_enough(self.tune, self.tune.counted)
        for judge in (self.parent, *self.others):
            self._check_enough(self.test, self.unseen(judge))

    def lessons(self, agreed: Mapping[Labelled, bool | None]) -> Lessons | None:
        """`agreed` says whether the parent got each answer of the tune half right."""
        return Lessons(self._tunable, agreed) if self._tunable else None

    def trial(self, judge: Judge, lessons: Lessons | None = None, before: Verdicts | None = None) -> list[Labelled]:
        """What a candidate is scored on. No candidate's examples are in it, or the largest would be spared most."""
        taught, prompts = lessons.questions if lessons else (), [Seen(self.parent.record), Seen(judge.record)]
        judged = (one for one in self.tune.counted if not before or before[one].score is not None)
        fresh = (one for one in judged if asked(one.item) not in taught)
        return [one for one in fresh if not any(seen.in_prompt(one.item) for seen in prompts)]

    def unseen(self, judge: Judge) -> list[Labelled]:
        """The test labels that neither this judge nor the parent has seen."""
        both = Seen(self.parent.record), Seen(judge.record)
        return [one for one in self.test.counted if not any(one.item in seen for seen in both)]

    def rescore(self, runs: Sequence[Run], judge: Judge) -> Rescored:
        return rescore(runs, judge, self.settings)

    def check_ready(self) -> None:
        """A missing key or price must not come to light after most of the money is spent."""
        for judge in (self.parent, *self.others):
            check_can_judge(runs_of([*self.trial(judge), *self.unseen(judge)]), judge, self.settings)
        if self.writer:
            check_ready({"": self.writer.requests(self.tune.labelled[0].item)[0]}, self.settings)

    def _frozen(self, judge: Judge | str) -> Judge:
        try:
            return find_judge(judge, self.runs, lock=self.lock) if isinstance(judge, str) else judge
        except UnknownJudgeError as error:
            if not any(run.find_judge(str(judge)) for run in self.runs):
                raise
            raise InputError(
                f"{quoted(judge)} is known only by its recorded verdicts, and tuning needs its prompt and model.",
                fix="Freeze them, and give that name: judges freeze NAME --prompt FILE --model PROVIDER/MODEL",
            ) from error

    def _under_its_axis(self, runs: Sequence[Run], grades: Mapping[str, Sequence[float]]) -> list[Run]:
        """A judge learns only from the labels on its own axis."""
        own, asked = self.parent.record.axis, runs[0].source.axis if runs else None
        name = asked or (own.name if own else None)
        for judge in (self.parent, *self.others):
            check_grades(judge.record, name, or_main=True)
        return (
            under_chosen_axis([on_axis_named(run, name) for run in runs], grades)
            if name
            else [main_axis_of(run) for run in runs]
        )

    def _tunable_parent(self) -> ModelJudge | None:
        parent, name = self.parent, self.parent.record.name
        if any(other.record.hash == parent.record.hash for other in self.others):
            raise InputError(f"--try names {name} itself.", fix="Give another frozen judge, or leave --try out.")
        if isinstance(parent, ModelJudge) and parent.prompt.reply.format != "axes":
            return parent
        if self.pairs and (self.writer or not self.others):
            raise InputError(
                f"{name} is a panel or replies on a scale, so it can take no examples or rules.",
                fix="Start from a judge that names the better answer, or use --try alone to measure others against it.",
            )
        if self.writer or not self.others:
            lack = "grades on axes, not pass or fail" if isinstance(parent, ModelJudge) else "has no prompt of its own"
            raise InputError(
                f"{name} {lack}, so it can take no examples or rules.",
                fix="Start from a judge with a pass-or-fail prompt, or use --try alone to measure others against it.",
            )
        return None

    def _check_enough(self, half: Material, usable: Sequence[Labelled]) -> None:
        review = command_for("review", *self.runs)
        left_out = ""
        if seen := len(half.counted) - len(usable):
            left_out += f" Another {seen:,} cannot be used, since one of the judges has seen them."
        if waiting := len(half.labelled) - len(half.counted):
            left_out += (
                f" Another {waiting:,} were labelled out of the review queue's order, and do not count yet. If they "
                "were chosen at random, add --random-sample."
            )
        left_out += "".join(f" {finding.message} {finding.next_step}" for finding in self.findings)
        if len(usable) < FEWEST_TO_TUNE:
            short = FEWEST_TO_TUNE - min(len(usable), len(self.test.counted))
            needed = "pairs labelled with a preference or a tie" if self.pairs else "answers labelled correct or wrong"
            raise InputError(
                f"tuning needs {FEWEST_TO_TUNE} {needed} in each half of the questions, and "
                f"the {half.half} half has {len(usable):,}.{left_out}",
                fix=f"Label about {2 * short:,} more to start, and expect a proof to take 150 or more: {review}",
            )
        if (questions := len({asked(one.item) for one in usable})) < _FEWEST_QUESTIONS:
            raise InputError(
                f"the labels of the {half.half} half are on only {count(questions, 'question')}.{left_out}",
                fix=f"Label answers to about {2 * (_FEWEST_QUESTIONS - questions)} other questions: {review}",
            )
        if all(one.preference == "tie" for one in usable):
            raise InputError(
                f"the {len(usable):,} labels of the {half.half} half are all ties, so a judge that never chooses would "
                f"look perfect.{left_out}",
                fix=f"Label some pairs in which one answer is better: {review}",
            )
        if not self.pairs and len(sides := {one.passed for one in usable}) < 2:
            have, lack = ("passes", "wrong") if True in sides else ("fails", "correct")
            raise InputError(
                f"the {len(usable):,} labels of the {half.half} half are all {have}, so a judge that {have} everything "
                f"would look perfect.{left_out}",
                fix=f"Label some answers that are {lack}: {review}",
            )
