"""Checks the lock's hashes, and recomputes a rescored run from its raw replies."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, PlainSerializer, computed_field

from judges.advice import Command, Step
from judges.errors import InputError, JudgesError
from judges.frozen import LOCK, Judge, Lock
from judges.frozen.judge import digest
from judges.frozen.kinds import EditedJudgeError, rebuild
from judges.frozen.lock_file import DamagedLockError, bare_name
from judges.frozen.panel import model_judges
from judges.loops import each
from judges.reading.arguments import takes_run
from judges.replies import replies_of
from judges.rescoring.drift import Drift
from judges.result import Result
from judges.runs import Item, JudgeRecord, Run, Seed, Summary, Verdict
from judges.runs.pairing import mean_score
from judges.runs.run import command_for
from judges.stats import mean
from judges.wording import count, percent

_DECIDING = ("status", "score", "axes", "excerpt", "entailment", "weight", "shortfall", "order")
_RECOMPUTED = (*_DECIDING, "probability", "reason", "model")


class Problem(Result):
    message: str
    judge: str | None = None
    item: str | None = None
    seed: Seed = None


class Rereading(Result):
    """The newest parser would read some of an older judge's replies differently. That is no fault of the run."""

    judge: str
    replies: int
    items: list[str]
    next_steps: list[Annotated[Command, PlainSerializer(str)]]
    """The commands that move the run to the newest parser."""


class Verification(Result):
    file: str
    judges: list[str] = Field(default_factory=list)
    """The signatures of the judges whose hashes hold."""
    verdicts: int = 0
    """How many were recomputed."""
    unfrozen: list[str] = Field(default_factory=list)
    """Judges of the run that have no hash, and whose verdicts nothing can check."""
    problems: list[Problem] = Field(default_factory=list)
    newer_parser: list[Rereading] = Field(default_factory=list)
    live: Drift | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        return not self.problems and not (self.live and self.live.drifted)


def verify_lock(path: str | Path = LOCK) -> Verification:
    if not Path(path).exists():
        raise InputError("there is no lock here.", file=path, fix="Freeze a judge first, or give a run to verify.")
    result = Verification(file=str(path))
    try:
        lock = Lock(path)
    except DamagedLockError as error:
        return result.model_copy(update={"problems": [Problem(message=str(error))]})
    for label in lock.labels:
        try:
            result.judges.append(lock.judge(label).record.signature)
        except EditedJudgeError as error:
            result.problems.append(Problem(message=error.cause, judge=label))
    return result


@takes_run
def verify_run(run: Run, judges: Sequence[Judge] = ()) -> Verification:
    """Needs no lock, store or network. It detects edits, not forgery: anyone can recompute a digest.

    `judges` are the caller's own, which no installed kind could rebuild.
    """
    own = {judge.record.hash: judge for judge in judges}
    result, run = Verification(file=run.location), _as_stored(run)
    digested = {verdict.judge for item in run.items for verdict in item.verdicts if verdict.digest}
    frozen = {key: record for key, record in run.judges.items() if record.definition or key in digested}
    if not frozen:
        raise InputError(
            "holds no verdicts of a frozen judge, so there is nothing to recompute.",
            file=result.file,
            fix=Step.run(
                "Judge it with one first, as in",
                command_for("rescore", run).plus("--judge", "offline", "-o", "rescored.json"),
            ),
        )
    result.unfrozen = [record.name for key, record in run.judges.items() if key not in frozen]
    for key, record in frozen.items():
        try:
            judge = own.get(record.hash) or rebuild(record)
        except EditedJudgeError as error:
            result.problems.append(Problem(message=error.cause, judge=record.name))
            continue
        result.judges.append(record.signature)
        for item in run.items:
            if verdict := item.verdict(key):
                result.verdicts += 1
                if fault := _fault(judge, item, verdict):
                    result.problems.append(Problem(message=fault, judge=record.name, item=item.id, seed=item.seed))
        # Once a run has moved to the newer parser, its older verdicts are only history.
        if not result.problems and not _has_upgraded_verdicts(run, judge):
            result.newer_parser.extend(_rereadings(run, key, judge))
    if run.primary in frozen:
        result.problems.extend(_headline_problems(run))
    return result


def edited_verdicts(record: JudgeRecord, held: Sequence[tuple[Item, Verdict]]) -> list[Verdict]:
    """Those of a frozen judge's verdicts that it would not give to their items as these now are."""
    try:
        judge = rebuild(record)
    except EditedJudgeError:
        return [verdict for _, verdict in held]
    except JudgesError:  # Its kind is not installed, so only a broken seal can show an edit.
        return [verdict for _, verdict in held if verdict.seal]
    faults = each(lambda pair: _fault(judge, *pair, _DECIDING), held, f"Checking the verdicts of {record.name}")
    return [verdict for (_, verdict), fault in zip(held, faults, strict=True) if fault]


def _as_stored(run: Run) -> Run:
    def restored(item: Item) -> Item:
        return item.model_copy(update={"verdicts": [verdict.as_stored or verdict for verdict in item.verdicts]})

    return run.model_copy(update={"items": list(map(restored, run.items))})


def with_headline(run: Run) -> Run:
    """The run, stating its own score and size, so that `verify_run` can tell if an item is later taken out."""
    if run.judge is None:
        return run
    by_id = run.by_id().values()
    of_each_item = [mean_score(repeats, run.primary) for repeats in by_id]
    scores = [score for score in of_each_item if score is not None]
    return run.model_copy(update={"summary": Summary(score=mean(scores), items=len(by_id))})


def _has_upgraded_verdicts(run: Run, judge: Judge) -> bool:
    primary = run.judges.get(run.primary or "")
    if primary is None or (primary.definition or {}).get("kind") not in ("model", "panel"):
        return False
    with suppress(JudgesError):
        newest = {part.record.hash for part in model_judges(rebuild(primary))}
        return all(part.upgraded().record.hash in newest for part in model_judges(judge))
    return False


def _rereadings(run: Run, key: str, judge: Judge) -> Iterator[Rereading]:
    old_and_new = {part.record.hash: (part, part.upgraded()) for part in model_judges(judge) if part.upgraded() != part}
    if not old_and_new:
        return
    ids = []
    for item in run.items:
        verdict = item.verdict(key)
        if verdict is None:
            continue
        for request, reply in zip(judge.requests(item), replies_of(verdict), strict=True):
            readings = (part.decide_as_shown(item, [reply]) for part in old_and_new.get(request.judge, ()))
            if len({(reading.status, reading.score) for reading in readings}) > 1:
                ids.append(item.id)
    if ids:
        name, file = bare_name(judge.record.name), Path(run.location)
        steps = [
            Command("freeze").plus(judge.record.name, "--upgrade", "--from", file),
            Command("rescore").plus(file, "--judge", name, "-o", file.with_name(f"{file.stem}-reread.json")),
        ]
        yield Rereading(judge=judge.record.signature, replies=len(ids), items=[*dict.fromkeys(ids)], next_steps=steps)


def _fault(judge: Judge, item: Item, verdict: Verdict, names: Sequence[str] = _RECOMPUTED) -> str | None:
    replies = replies_of(verdict)
    try:
        intact = verdict.digest == digest(judge, item, judge.requests(item), replies)
    except InputError:
        intact = False
    if not intact:
        stores = "memory, context, " if {"memory", "context"} & set(verdict.entailment or ()) else ""
        return f"Its answer, question, reference, {stores}category or raw reply is not what was judged."
    return next(_differences(verdict, judge.decide(item, replies), names), None)


def _differences(stored: Verdict, recomputed: Verdict, names: Sequence[str]) -> Iterator[str]:
    for name in names:
        was, now = getattr(stored, name), getattr(recomputed, name)
        if not _same(was, now):
            yield f"Its {name} is recorded as {was!r:.60}, but recomputes as {now!r:.60}."
    if len(stored.votes or ()) != len(recomputed.votes or ()):
        yield "Its votes are not all there."
    for vote, again in zip(stored.votes or (), recomputed.votes or (), strict=False):
        yield from (f"In one of its votes: {difference}" for difference in _differences(vote, again, names))


def _same(a: Any, b: Any) -> bool:
    return math.isclose(a, b, abs_tol=1e-9) if isinstance(a, float) and isinstance(b, float) else bool(a == b)


def _headline_problems(run: Run) -> Iterator[Problem]:
    stated, found = run.summary, with_headline(run).summary
    if stated is None or found is None:
        return
    for item in run.items:
        if item.verdict(run.primary) is None:
            yield Problem(message="Its verdict has been taken out.", judge=run.primary, item=item.id, seed=item.seed)
    if stated.items != found.items or not _same(stated.score, found.score):
        yield Problem(
            message=f"The file states {percent(stated.score)} on {count(stated.items or 0, 'item')}, "
            f"but holds {percent(found.score)} on {count(found.items or 0, 'item')}."
        )
