"""What tuning would send and cost. It needs no key, and creates no store."""

from collections.abc import Sequence

from adjudication.tuning.material import Caller, Labelled, runs_of
from adjudication.tuning.study import Study
from judges.frozen import Judge
from judges.rescoring import Plan, plan

_STAND_IN = "- The writer's rules will stand here, each of about the length that this sentence has.\n" * 5


def plan_study(study: Study) -> Plan:
    """The most that would be sent. Until the parent's mistakes are known, any labelled answer stands in for one."""

    def planned(labelled: Sequence[Labelled], judge: Judge) -> Plan:
        return plan(runs_of(labelled), [judge], study.settings)

    parent, labelled = study.parent, study.tune.labelled
    plans = [planned(labelled, parent)]
    before = {} if plans[0].calls else Caller(study.rescore).verdicts(parent, labelled)
    lessons = study.lessons({one: one.agrees(before[one]) if before else False for one in labelled})
    contenders = list(lessons.with_examples()) if lessons else []
    if lessons and lessons.questions and study.writer:
        briefs = lessons.briefs()
        plans.append(plan([briefs], [study.writer], study.settings))
        contenders += filter(None, [lessons.with_rules([_STAND_IN] * len(briefs.items))])
    judges = [*(contender.judge for contender in contenders), *study.others]
    trials = [planned(study.trial(judge, lessons if before else None, before), judge) for judge in judges]
    if judges:
        finals = (planned(study.unseen(judge), judge) for judge in judges)
        dearest = max(finals, key=lambda one: (one.cost or 0, one.input_tokens))
        plans += [planned(study.unseen(parent), parent), dearest]
    if not judges:
        notes = [f"{parent.record.name} made no mistake on the tune half that can be an example."]
    elif lessons and not before:
        notes = ["These are upper limits. The judge's mistakes are not known yet, so other answers stand in for them."]
    else:
        notes = ["These are upper limits, for the case that the most expensive candidate is chosen."]
    notes += [f"{finding.message} {finding.next_step}" for finding in study.findings]
    return _summed([*trials, *plans], [parent.record.signature], notes)


def _summed(plans: Sequence[Plan], judges: list[str], notes: Sequence[str]) -> Plan:
    def total(values: Sequence[float | None]) -> float | None:
        return None if None in values else sum(filter(None, values))

    return Plan(
        judges=judges,
        calls=sum(one.calls for one in plans),
        cached=sum(one.cached for one in plans),
        input_tokens=sum(one.input_tokens for one in plans),
        output_tokens=sum(one.output_tokens for one in plans),
        cost=total([one.cost for one in plans]),
        cost_at_cap=total([one.cost_at_cap for one in plans]),
        unpriced=sorted({model for one in plans for model in one.unpriced}),
        prompt=next((one.prompt for one in plans if one.prompt), None),
        cautions=[*notes, *dict.fromkeys(caution for one in plans for caution in one.cautions)],
    )
