"""What to do about a judge that is unfit or undecided, as a command that works on these runs and labels."""

import re
from collections import Counter
from collections.abc import Sequence

from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import Fitness
from adjudication.halves import FEWEST_TO_TUNE, half_of
from adjudication.sampling.population import records_answers
from judges.advice import Command, Step
from judges.runs import JudgeRecord, Run, passes
from judges.runs.axes import how_to_declare
from judges.runs.run import command_for
from judges.wording import shell_words

_OFFLINE = "offline"
_OF_AUDITS_ONLY = ("--judge ", "--half ", "--max-error ", "--labelled-only")


def next_step(
    found: Fitness, judge: AuditedJudge, evidence: Evidence, others: Sequence[AuditedJudge], audit: Command
) -> str | None:
    """`audit` is the command that gives this audit."""
    if evidence.axis and evidence.axis.better is None:
        return how_to_declare(evidence.axis.name, 'better = "higher" (or "lower")')
    if evidence.axis and evidence.axis.is_scale_guessed:
        return how_to_declare(evidence.axis.name, "scale = [LOW, HIGH]")
    runs = [evidence.populations[run].run for run in judge.keys]
    if found.fit == "undecided":
        can_label = all(map(records_answers, runs)) and any(map(evidence.unlabelled, judge.keys))
        return _labelling_step(runs, audit, evidence) if found.needed and can_label else None
    if found.fit == "fit":
        return None
    if evidence.axis and (axis := shell_words("--axis", evidence.axis.name)) not in audit.arguments:
        audit = Command(audit.name, (*audit.arguments, axis))
    if is_tunable(judge.record) and all(map(records_answers, runs)) and _has_labels_to_tune(judge, evidence):
        return tuning_step(judge.record, audit)
    has_texts = all(records_answers(run) and any(item.references for item in run.items) for run in runs)
    if (
        has_texts
        and not (evidence.axis or evidence.has_pairs)
        and all(other.record.name.partition("@")[0] != _OFFLINE for other in others)
    ):
        return Step.run("To try the built-in offline judge, which needs no API key", audit.plus("--judge", _OFFLINE))
    return Step.run("To read its mistakes", audit.plus("--show", 10))


def _labelling_step(runs: Sequence[Run], audit: Command, evidence: Evidence) -> Step:
    """The queue goes on from the stored labels, so those of a file must be stored first."""
    files = [option.removeprefix("--labels ") for option in audit.arguments if option.startswith("--labels ")]
    if len(files) != 1 or not evidence.labelled:  # A file with no label on this axis must not be moved onto it.
        return Step.run("To label them", command_for("review", *runs))
    raters = (option for option in audit.arguments if option.startswith(("--rater ", "--model ")))
    named = (shell_words("--run", run.location) for run in runs)
    importing = Command("labels import", (*files, *named, *runs[0].source.options, *raters))
    return Step.run("To label more in judges review, first import the labels that you have", importing)


def is_tunable(judge: JudgeRecord) -> bool:
    prompt = (judge.definition or {}).get("prompt")
    return bool(judge.hash and prompt and "axes" not in prompt["reply"])


def tuning_step(judge: JudgeRecord, audit: Command) -> Step:
    """For `tune`, `--from` names the judge, and a file's format is `--format`."""
    shared = (argument for argument in audit.arguments if not argument.startswith(_OF_AUDITS_ONLY))
    arguments = (re.sub("^--from ", "--format ", argument) for argument in shared)
    name = f"{judge.name.partition('@')[0].removesuffix('-tuned')}-tuned"
    tune = Command("tune", (shell_words(name), *arguments)).plus("--from", (judge.hash or "")[:8], "--dry-run")
    return Step.run("Tuning adds its mistakes to its prompt as examples. To see what that would cost", tune)


def _has_labels_to_tune(judge: AuditedJudge, evidence: Evidence) -> bool:
    frame = evidence.frame.dropna(subset="people").drop_duplicates("key")
    frame = frame[~frame["key"].isin(judge.seen)]
    kinds = Counter(zip((half_of(answer.item) for answer in frame["answer"]), passes(frame["people"]), strict=True))
    return all(
        kinds[half, True] and kinds[half, False] and kinds[half, True] + kinds[half, False] >= FEWEST_TO_TUNE
        for half in ("tune", "test")
    )
