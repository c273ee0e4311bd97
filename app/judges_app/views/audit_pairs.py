"""What an audit says only of a judge of pairs: its leanings, its choices and its ranking, beside people's."""

from collections.abc import Iterator

from adjudication.auditing import Audit, JudgeAudit, RunAudit
from adjudication.auditing.results import Leaning
from judges.runs.preferences import Preference
from judges.wording import MISSING, listing, percent, points, points_range, whole, with_interval
from judges_app.views.page import Grid
from judges_app.views.scorecard import STRENGTHS_LEGEND, strength_cell

CHOICES: dict[Preference, str] = {"a": "first answer", "tie": "tie", "b": "second answer"}


def leaning_lines(audit: Audit) -> Iterator[str]:
    """What each judge prefers more, or less, than people do. Favouring a system is left to its own finding."""
    who = "the labels" if audit.model_labelled else "people"
    for name, judge in audit.judges.items():
        if not judge.leanings:
            continue
        if not any(run.publish and run.publish.judge == name for run in audit.runs):
            yield f"{name} makes the same choice as {who} on {percent(judge.agreement)} of the pairs."
        for one in judge.leanings:
            if one.beyond_noise and not (one.system and one.judge > one.people):
                yield (
                    f"{name} prefers {_kind(one)} {'more' if one.judge > one.people else 'less'} than {who} do: "
                    f"counting ties as half, that side wins {percent(one.judge)} according to the judge, and "
                    f"{percent(one.people)} according to {who}."
                )
        clear = {one.towards for one in judge.leanings if one.beyond_noise}
        kinds = {one.towards: "any one system" if one.system else _kind(one) for one in judge.leanings}
        if unclear := [words for towards, words in kinds.items() if towards not in clear]:
            *others, last = unclear
            either = f"{', '.join(others)} or {last}" if others else last
            yield f"{name} shows no clear bias towards {either}."


def _kind(leaning: Leaning) -> str:
    if leaning.system:
        return f"{leaning.system} (its own model)" if leaning.is_own_model else leaning.system
    return "the answer shown first" if leaning.towards == "first" else "the longer answer"


def _leanings_table(name: str, judge: JudgeAudit) -> Grid:
    rows = [
        [
            _kind(one),
            whole(one.pairs),
            percent(one.judge),
            percent(one.people),
            with_interval(points(one.difference.value), points_range(one.difference.interval, 0)),
        ]
        for one in judge.leanings
    ]
    return Grid(["win rate of", "pairs", "judge", "labels", "difference"], rows, f"What {name} leans towards")


def judge_tables(audit: Audit) -> Iterator[Grid]:
    """What each judge of pairs chose, and what it leans towards."""
    sides = {(run.win_rate_against, run.win_rate_of) for run in audit.runs}
    first, second = sides.pop() if len(sides) == 1 else (None, None)
    names: dict[Preference, str] = {"a": first, "tie": "tie", "b": second} if first and second else CHOICES
    note = (
        "These are counts of labelled pairs, with a column for each choice of the judge. A sample may have more than "
        "its share of the doubtful ones."
    )
    for name, judge in audit.judges.items():
        if judge.choices:
            rows = [[names[labelled], *map(whole, counts.values())] for labelled, counts in judge.choices.items()]
            yield Grid(["the labels chose", *names.values()], rows, f"What {name} chose", note=note)
            yield _leanings_table(name, judge)


def ranking_tables(audit: Audit) -> Iterator[Grid]:
    """One for each run of more than two systems. Between two, the win rate is enough."""
    for run in audit.runs:
        if audit.of_pairs and not run.win_rate_against:
            title = "Strengths" if len(audit.runs) == 1 else f"Strengths in {run.name}"
            yield _ranking(run, title, "model-labelled" if audit.model_labelled else "people")


def _ranking(run: RunAudit, title: str, people: str) -> Grid:
    fits = {people: run.strengths, **run.strengths_by_judge}
    columns = {name: {one.name: one for one in fit} for name, fit in fits.items() if fit}
    rows = []
    for system in dict.fromkeys(system for column in columns.values() for system in column):
        found = (column.get(system) for column in columns.values())
        rows.append([system, *(strength_cell(one.strength, one.interval) if one else MISSING for one in found)])
    note = STRENGTHS_LEGEND
    for name, fit in fits.items():
        if apart := [one.name for one in fit if one.league > 1]:
            note += f" Under {name}, {listing(apart)} never met the others, and cannot be compared with them."
    return Grid(["system", *columns], rows, title, note=note)
