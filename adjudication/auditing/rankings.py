"""The ranking that people give the systems in a run of pairs, beside each judge's."""

from collections.abc import Sequence

from adjudication.auditing.evidence import AuditedJudge, Evidence
from adjudication.auditing.results import RunAudit
from judges.ranking.strengths import meeting_on, strengths
from judges.ranking.tournament import meetings_in
from judges.runs.preferences import baseline_of, contender_of


def add_rankings(table: RunAudit, evidence: Evidence, number: int, judges: Sequence[AuditedJudge]) -> None:
    run = evidence.populations[number].run
    table.win_rate_of, table.win_rate_against = contender_of(run), baseline_of(run)
    for judge in judges:
        if number in judge.keys and (meetings := list(meetings_in([run.under(judge.keys[number])]))):
            table.strengths_by_judge[judge.name] = strengths(meetings)
    if evidence.is_sampled(number):
        frame = evidence.frame[evidence.frame["run"] == number].dropna(subset="people")
        labelled = zip(frame["answer"], frame["people"], frame["weight"] * frame["count"], strict=True)
        meetings = [met for answer, share, weight in labelled if (met := meeting_on(answer.item, share, weight))]
        table.strengths = strengths(meetings) if meetings else []
