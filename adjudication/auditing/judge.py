"""One judge against people: on the whole, on parts of it, and item by item."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from adjudication.auditing.agreement import agreement, grade_agreement
from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.raters import RaterPool
from adjudication.auditing.results import Agreement, AxisAudit, Disagreement, JudgeAudit, SystemAudit
from adjudication.labels import Consensus
from adjudication.sampling import Answer
from judges.runs import Item, Verdict, passes
from judges.runs.grouping import natural_order
from judges.text import words

_MATCHES = ["verbatim", "near", "none"]


class JudgeAuditor:
    def __init__(self, evidence: Evidence, panel: RaterPool, epsilon: float) -> None:
        self._evidence, self._panel, self._epsilon = evidence, panel, epsilon

    def audit(self, judge: AuditedJudge) -> JudgeAudit:
        frame = self._decisions.assign(judge=judge.column(self._decisions)).dropna(subset="judge")
        whole, replacement = self._system(frame), self._panel.replacement(judge, self._epsilon)
        systems = {
            run: self._system(frame[frame["run"] == run]) if len(judge.keys) > 1 else whole for run in judge.keys
        }
        return JudgeAudit(
            **{name: value for name, value in whole if name != "axes"},
            axes={name: AxisAudit(**dict(grades), replacement=replacement) for name, grades in whole.axes.items()},
            hash=judge.record.hash,
            axis=self._evidence.axis.name if self._evidence.axis else None,
            matches=_split(frame, "match"),
            lengths=_split(frame, "length"),
            systems={self._evidence.names[run]: found for run, found in systems.items()},
            as_rater=self._panel.as_rater(judge),
            replacement=replacement,
            disagreements=sorted(self._disagreements(judge), key=lambda one: -abs(one.judge - one.people)),
        )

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
        found = SystemAudit(**dict(agreement(frame)), categories=_split(frame, "category"), axes=axes)
        for grades in axes.values():
            found.spearman = grades.spearman
            found.intervals |= {name: limits for name, limits in grades.intervals.items() if name == "spearman"}
        return found

    @cached_property
    def _decisions(self) -> pd.DataFrame:
        frame = self._evidence.frame
        items = [answer.item for answer in frame["answer"]]
        categories = [item.category or None for item in items]
        matches = [None if self._evidence.axis else _match(item) for item in items]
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

    def _disagreements(self, judge: AuditedJudge) -> Iterator[Disagreement]:
        """Among all labelled answers, those that the sample has not reached too."""
        axis = self._evidence.axis
        for run, answer in self._evidence.labelled:
            verdict, people = judge.verdict(run, answer), self._evidence.labels.consensus(answer.subject)
            own, theirs = verdict.score if verdict else None, people.score if people else None
            if verdict and people and own is not None and theirs is not None and passes(own) != passes(theirs):
                yield _disagreement(answer, verdict, people, axis.name if axis else None, own, theirs)


def _match(item: Item) -> str | None:
    return item.match().kind if item.answer is not None and (item.references or item.requires) else None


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
