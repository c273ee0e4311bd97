"""One judge against people: on the whole, on parts of it, and item by item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import FEW_ITEMS, agreement, grade_agreement, in_grades, is_on_another_scale
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.fitness import FitnessTest, decide
from adjudication.auditing.leanings import leanings
from adjudication.auditing.raters import RaterPool
from adjudication.auditing.results import Agreement, AxisAudit, Disagreement, Fitness, JudgeAudit, SystemAudit
from adjudication.labels import Consensus
from adjudication.sampling import Answer
from judges.runs import Item, Verdict
from judges.runs.grouping import natural_order
from judges.text import words

_MATCHES = ["verbatim", "near", "none"]


class JudgeAuditor:
    """Without `details`, it leaves out the splits, the comparisons with single raters and the disagreements."""

    def __init__(self, evidence: Evidence, raters: RaterPool, epsilon: float, limit: float, *, details: bool) -> None:
        self._evidence, self._raters, self._epsilon, self._details = evidence, raters, epsilon, details
        self._test = FitnessTest(evidence, limit)

    def audit(self, judge: AuditedJudge) -> tuple[JudgeAudit, Fitness]:
        every = self._decisions.assign(judge=judge.column(self._decisions)).dropna(subset="judge")
        # Beside labels that stand for their runs, those that may have been picked by hand would only bias the whole.
        sampled = [run for run in judge.keys if self._evidence.is_sampled(run)]
        frame = every[every["run"].isin(sampled)] if sampled else every
        whole = self._system(frame)
        fitness = self._test.of(judge, whole, frame)
        systems = {}
        for run in judge.keys:
            found = self._system(every[every["run"] == run]) if len(judge.keys) > 1 else whole.model_copy(deep=True)
            if self._evidence.names[run] in fitness.runs:
                found.fit = decide(found, self._test.limit) if len(judge.keys) > 1 else fitness.fit
            systems[self._evidence.names[run]] = found
        result = JudgeAudit(
            **{name: value for name, value in whole if name not in ("axes", "fit")},
            fit=fitness.fit,
            signature=judge.record.signature,
            hash=judge.record.hash,
            axis=fitness.axis,
            systems=systems,
            seen=len(judge.seen) - judge.copied,
            copied=judge.copied,
            labelled_only=judge.labelled_only,
        )
        if self._evidence.has_pairs and sampled:
            result.leanings = leanings(judge, frame)
        if self._details:
            described = frame.join(self._wording)
            if not self._evidence.has_pairs:
                result.matches, result.lengths = _split(described, "match"), _split(described, "length")
            result.as_rater = self._raters.as_rater(judge)
            axis = self._evidence.axis
            if not (axis and is_on_another_scale(in_grades(frame, axis), axis)):
                result.replacement = self._raters.replacement(judge, self._epsilon)
            result.disagreements = sorted(self._disagreements(judge), key=lambda one: -abs(one.judge - one.people))
        result.axes = {
            name: AxisAudit(**dict(grades), fit=fitness.fit, replacement=result.replacement)
            for name, grades in whole.axes.items()
        }
        return result, fitness

    def pooled(self, judges: Sequence[AuditedJudge]) -> Agreement | None:
        """Of the judges that the runs report on an axis, if they are unfrozen and have one name."""
        runs = [population.run for population in self._evidence.populations]
        reported = [judge for judge in judges if any(runs[run].primary == key for run, key in judge.keys.items())]
        if not (self._evidence.axis and len(reported) == len(runs) > 1):
            return None
        if any(judge.record.hash or judge.record.name != reported[0].record.name for judge in reported):
            return None
        together = replace(reported[0], keys={run: key for judge in reported for run, key in judge.keys.items()})
        frame = self._decisions.assign(judge=together.column(self._decisions)).dropna(subset="judge")
        found = self._system(frame)
        return Agreement(**{name: getattr(found, name) for name in Agreement.model_fields}) if found.items else None

    def _system(self, frame: pd.DataFrame) -> SystemAudit:
        axes = grade_agreement(frame, self._evidence.axis)
        found = SystemAudit(**dict(agreement(frame)), axes=axes)
        if self._details:
            found.categories = _split(frame, "category")
        for grades in axes.values():
            found.spearman = grades.spearman
            found.intervals |= {name: limits for name, limits in grades.intervals.items() if name == "spearman"}
        return found

    @cached_property
    def _decisions(self) -> pd.DataFrame:
        frame = self._evidence.frame
        categories = [answer.item.category or None for answer in frame["answer"]]
        names = sorted(set(filter(None, categories)), key=natural_order)
        return frame.assign(category=pd.Categorical(categories, names))

    @cached_property
    def _wording(self) -> pd.DataFrame:
        """Each labelled answer's match with its reference, and its length."""
        items = [answer.item for answer in self._decisions["answer"]]
        matches = pd.Categorical([None if self._evidence.axis else _match(item) for item in items], _MATCHES)
        lengths = self._lengths([None if item.answer is None else len(words(item.text)) for item in items])
        return pd.DataFrame({"match": matches, "length": lengths}, self._decisions.index)

    def _lengths(self, labelled: Sequence[int | None]) -> "pd.Categorical[object]":
        """Thirds of all the answers, labelled or not, so that the parts stay as they are while labels come in."""
        answers = self._evidence.answers() if labelled else ()
        sizes = [len(words(answer.item.text)) for _, answer in answers if answer.item.answer is not None] or [0]
        tops = sorted({int(top) for top in np.quantile(sizes, (1 / 3, 2 / 3, 1), method="lower")})
        bottoms = [min(sizes), *(top + 1 for top in tops[:-1])]
        names = [f"{low}–{top}" if low < top else str(top) for low, top in zip(bottoms, tops, strict=True)]
        names = [f"{name} {'word' if name == '1' else 'words'}" for name in names]
        return pd.Categorical(
            [None if size is None else names[np.searchsorted(tops, size)] for size in labelled], names
        )

    def _disagreements(self, judge: AuditedJudge) -> Iterator[Disagreement]:
        """Among all labelled answers, those that the sample has not reached too."""
        axis, kind = self._evidence.axis, self._evidence.kind
        for run, answer in self._evidence.labelled:
            verdict, people = judge.verdict(run, answer), self._evidence.labels.consensus(answer.subject)
            own, theirs = judge.score(run, answer), people.score if people else None
            if verdict and people and own is not None and theirs is not None and kind(own) != kind(theirs):
                yield _disagreement(answer, verdict, people, axis.name if axis else None, own, theirs)


def _match(item: Item) -> str | None:
    return item.match().kind if item.answer is not None and (item.references or item.requires) else None


def _split(frame: pd.DataFrame, column: str) -> dict[str, Agreement]:
    parts = frame.groupby(column, observed=True)
    found = {str(name): agreement(part) for name, part in parts if part["people"].notna().any()}
    for part in found.values():
        part.too_few = part.items < FEW_ITEMS
    return found


def _disagreement(
    answer: Answer, verdict: Verdict, consensus: Consensus, axis: str | None, judge: float, people: float
) -> Disagreement:
    item, span = answer.item, verdict.excerpt
    return Disagreement(
        run=answer.run.name,
        id=item.id,
        seed=item.seed,
        category=item.category,
        axis=axis,
        judge=judge,
        people=people,
        decision=None if item.rival else consensus.decision,
        model_labelled=consensus.model_labelled,
        excerpt=consensus.excerpt,
        span=None if item.rival else consensus.span,
        reason=consensus.reason,
        note=consensus.note,
        judge_excerpt=span and item.text[slice(*span)],
        judge_span=span,
        judge_reason=verdict.reason or verdict.reply,
        question=item.question,
        messages=item.messages,
        references=item.references,
        answer=item.text,
        rival=item.rival.text if item.rival else None,
    )
