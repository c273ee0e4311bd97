"""One judge against people: on the whole, on parts of it, and item by item."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import agreement, axis_agreement
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.raters import RaterPool
from adjudication.auditing.results import Agreement, AxisAudit, Disagreement, JudgeAudit, SystemAudit
from adjudication.labels import Consensus
from adjudication.sampling import Answer
from judges.runs import Verdict, passes
from judges.runs.grouping import natural_order
from judges.text import words

_MATCHES = ["verbatim", "near", "none"]
_FAR_APART = 0.5
"""On an axis, the share of the grades' range by which a judge must miss people's mean to be listed."""


class JudgeAuditor:
    def __init__(self, evidence: Evidence, panel: RaterPool, epsilon: float) -> None:
        self._evidence, self._panel, self._epsilon = evidence, panel, epsilon

    def audit(self, judge: AuditedJudge) -> JudgeAudit:
        frame = self._decisions.assign(judge=judge.column(self._decisions, None)).dropna(subset="judge")
        graded = {axis: self._evidence.frame(axis) for axis in self._evidence.axes}
        graded = {axis: own.assign(judge=judge.column(own, axis)) for axis, own in graded.items()}

        def on_run(run: int) -> SystemAudit:
            return _system(frame[frame["run"] == run], {axis: own[own["run"] == run] for axis, own in graded.items()})

        whole = _system(frame, graded)
        axes = {
            axis: AxisAudit(**dict(found), replacement=self._panel.replacement(judge, axis, self._epsilon))
            for axis, found in whole.axes.items()
        }
        return JudgeAudit(
            **{name: value for name, value in whole if name != "axes"},
            axes=axes,
            hash=judge.record.hash,
            matches=_split(frame, "match"),
            lengths=_split(frame, "length"),
            systems={self._evidence.names[run]: on_run(run) if len(judge.keys) > 1 else whole for run in judge.keys},
            as_rater=self._panel.as_rater(judge),
            replacement=self._panel.replacement(judge, None, self._epsilon),
            disagreements=[found for axis in (None, *axes) for found in self._disagreements(judge, axis)],
        )

    @cached_property
    def _decisions(self) -> pd.DataFrame:
        frame = self._evidence.frame(None)
        items = [answer.item for answer in frame["answer"]]
        categories = [item.category or None for item in items]
        matches = [i.match().kind if i.answer is not None and (i.references or i.requires) else None for i in items]
        return frame.assign(
            category=pd.Categorical(categories, sorted(set(filter(None, categories)), key=natural_order)),
            match=pd.Categorical(matches, _MATCHES),
            length=self._lengths([None if item.answer is None else len(words(item.text)) for item in items]),
        )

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

    def _disagreements(self, judge: AuditedJudge, axis: str | None) -> list[Disagreement]:
        """Among all labelled answers, those that the sample has not reached too. The widest come first."""
        judged = list(self._judged(judge, axis))
        grades = [grade for *_, own, people in judged for grade in (own, people)]
        limit = _FAR_APART * (max(grades, default=0) - min(grades, default=0))
        found = [
            _disagreement(answer, verdict, consensus, axis, own, people)
            for answer, verdict, consensus, own, people in judged
            if (passes(own) != passes(people) if axis is None else abs(own - people) > limit)
        ]
        return sorted(found, key=lambda one: -abs(one.judge - one.people))

    def _judged(
        self, judge: AuditedJudge, axis: str | None
    ) -> Iterator[tuple[Answer, Verdict, Consensus, float, float]]:
        for run, answer in self._evidence.labelled:
            verdict, own = judge.verdict(run, answer), judge.grade(run, answer, axis)
            consensus = self._evidence.labels.consensus(answer.subject, axis)
            if verdict and own is not None and consensus and consensus.score is not None:
                yield answer, verdict, consensus, own, consensus.score


def _system(frame: pd.DataFrame, graded: Mapping[str, pd.DataFrame]) -> SystemAudit:
    axes = {axis: found for axis, own in graded.items() if (found := axis_agreement(own)).items}
    return SystemAudit(**dict(agreement(frame)), categories=_split(frame, "category"), axes=axes)


def _split(frame: pd.DataFrame, column: str) -> dict[str, Agreement]:
    parts = frame.groupby(column, observed=True)
    return {str(name): agreement(part) for name, part in parts if part["people"].notna().any()}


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
        decision=consensus.decision,
        model_labelled=consensus.model_labelled,
        excerpt=consensus.excerpt,
        span=consensus.span,
        reason=consensus.reason,
        note=consensus.note,
        judge_excerpt=span and item.text[span[0] : span[1]],
        judge_span=span,
        judge_reason=verdict.reason or verdict.reply,
        question=item.question,
        messages=item.messages,
        references=item.references,
        answer=item.text,
    )
