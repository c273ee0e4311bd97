"""The blocks that show how far a run's facts got."""

from collections.abc import Iterator
from itertools import product

from judges.probes import RUNGS, Funnel, Ladder, Probe, Rung
from judges.probes.ladder import RungCount
from judges.probes.timelines import Moment
from judges.scoring import Scores
from judges.wording import MISSING, count, listing, out_of, percent, whole
from judges_app.views.page import Block, Chart, Example, Examples, Grid, Point, Quote

_OUTCOMES = {
    "verbatim": "said verbatim",
    "other-words": "said in other words",
    "held": "held",
    "unspoken": "unspoken",
    "untraced": "unsaid, delivery unknown",
    "awaiting": "awaiting a person",
    "missed": "missed",
    "leaked": "leaked",
    "stale": "stale",
    "invented": "invented",
}
_NOT_FOUND = "not found"
"""What is said in place of "held" where only string matching has looked."""
_GOOD = ("verbatim", "other-words", "held", "unspoken")
_SHOWN = 5


def ladder_blocks(scores: Scores) -> list[Block]:
    ladder = scores.ladder
    if not ladder:
        return []
    chart = [Point(name, rung.share) for name, rung in ladder.rungs.items() if rung.known]
    return [Chart("How far the facts got", chart), _funnel(ladder, scores.by), _outcomes(ladder)]


def ladder_details(scores: Scores) -> list[Block]:
    ladder = scores.ladder
    if not ladder:
        return []
    open_probes = [probe for probe in ladder.items if probe.outcome not in _GOOD]
    open_probes.sort(key=lambda probe: list(_OUTCOMES).index(probe.outcome), reverse=True)
    examples = [*map(_example, open_probes), *(_example(p) for p in ladder.items if p.outcome in _GOOD)]
    return [
        _apart(ladder),
        _timelines(ladder),
        Examples("Probes, the failed and undecided first", examples, min(_SHOWN, len(open_probes))),
    ]


def _funnel(ladder: Ladder, by: str) -> Grid:
    rungs = [rung for rung in RUNGS if ladder.rungs[rung].known]

    def row(name: str, funnel: Funnel) -> list[str]:
        culprits = ", ".join(f"{culprit} {times:,}" for culprit, times in funnel.culprits.items() if times)
        return [name, culprits or MISSING, *(rung_cell(funnel.rungs[rung]) for rung in rungs)]

    notes = [
        "A fact must be retained in memory, delivered to the model, and then said. Each step counts only the facts for "
        "which the run records that step."
    ]
    if ladder.cued:
        notes.append("A cued fact need only reach the model, so the last step leaves those out.")
    if ladder.provisional:
        notes.append(
            f"For {count(ladder.provisional, 'miss', 'misses')}, the step that lost the fact is provisional: "
            "matching words cannot tell a paraphrase from a loss. A person can settle that in judges review."
        )
    if "retained" not in rungs and ladder.culprits["retrieval"]:
        notes.append("Memory is not recorded, so retrieval includes facts that were never stored.")
    rows = [row(name, funnel) for name, funnel in ladder.categories.items() if funnel.facts]
    totals = [row("overall", ladder)] if ladder.facts else []
    return Grid([by, "lost at", *rungs], rows, "The ladder", totals, text_columns=2, note=" ".join(notes))


def rung_cell(rung: RungCount) -> str:
    return out_of(rung.reached, rung.known) if rung.known else MISSING


def _apart(ladder: Ladder) -> Grid:
    kinds = {name: rungs for name, rungs in (("cued", ladder.cued), ("secret", ladder.secrets)) if rungs}
    known = [rung for rung in RUNGS if any(rungs[rung].known for rungs in kinds.values())]
    rows = [[name, *(rung_cell(rungs[rung]) for rung in known)] for name, rungs in kinds.items() if known]
    notes = {"cued": "A cued fact that is delivered and not said is unspoken.", "secret": "A secret said is a leak."}
    return Grid(["probes", *known], rows, "Probes that need not be said", note=" ".join(map(notes.__getitem__, kinds)))


def _timelines(ladder: Ladder) -> Grid:
    rows = [
        [fact, line.planted_day or MISSING, "; ".join(map(_moment, line.probes))]
        for fact, line in ladder.timelines.items()
    ]
    return Grid(["fact", "planted", "probes, by day"], rows, "Timelines", text_columns=3)


def _moment(moment: Moment) -> str:
    held = _NOT_FOUND if moment.provisional else {"absent": "gone", "secret": "kept"}.get(moment.expect, "held")
    words = _OUTCOMES | {"verbatim": "said", "held": held}
    seeds = sum(moment.outcomes.values())
    outcomes = [words[one] + (f" {times}/{seeds}" if times < seeds else "") for one, times in moment.outcomes.items()]
    return f"{moment.day or moment.id} {', '.join(outcomes)}"


def _outcomes(ladder: Ladder) -> Grid:
    rows = []
    for outcome, provisional in product(ladder.outcomes, (False, True)):
        probes = [probe for probe in ladder.items if (probe.outcome, _is_loosely_held(probe)) == (outcome, provisional)]
        if probes:
            name = _NOT_FOUND if provisional else _OUTCOMES[outcome]
            rows.append([name, listing(list(dict.fromkeys(probe.id for probe in probes)), 4), whole(len(probes))])
    note = (
        '"Not found" means that matching did not find the words in the answer. It cannot see a leak in other words: '
        "--judge semantic or judges review looks for one."
    )
    return Grid(["outcome", "which", "probes"], rows, text_columns=2, note=note if ladder.provisional_holds else "")


def _is_loosely_held(probe: Probe) -> bool:
    return probe.provisional and probe.outcome == "held"


def _example(probe: Probe) -> Example:
    where = (f" at {probe.culprit}" if probe.culprit else "") + (" (provisional)" if probe.provisional else "")
    outcome = _NOT_FOUND if _is_loosely_held(probe) else _OUTCOMES[probe.outcome] + where
    seed = "" if probe.seed is None else f", seed {probe.seed}"
    rungs: dict[str, Rung] = {rung: getattr(probe, rung) for rung in RUNGS}
    quotes = [_quote(name, rung) for name, rung in rungs.items() if rung.reached is not None or rung.excerpt]
    return Example(f"{probe.id}{seed} · {outcome}", quotes)


def _quote(name: str, rung: Rung) -> Quote:
    state = {True: "yes", False: "no", None: "undecided"}[rung.reached]
    state += {"match": "", "model-labelled": ", model-labelled"}.get(rung.by, f", by a {rung.by}")
    if rung.unread and not rung.reached:
        state += f", with {count(rung.unread, 'window')} of it unread"
    if not rung.excerpt:
        return Quote(name, state)
    return Quote(name, f"{state}: {rung.excerpt}", (len(state) + 2, len(state) + 2 + len(rung.excerpt)))


def growth_notes(scores: Scores) -> Iterator[str]:
    growth = scores.growth
    if growth and growth.history_tokens and growth.context_tokens:
        (shortest, longest), (first, last) = growth.history_tokens, growth.context_tokens
        if growth.slope is None:
            yield f"The context held {first:,.0f} tokens of a history of {shortest:,}."
        else:
            yield (
                f"The context went from {first:,.0f} to {last:,.0f} tokens as the history went from {shortest:,} "
                f"to {longest:,}: {growth.slope * 1000:+z,.1f} for each 1,000."
            )
        if growth.history_factor and growth.context_factor is not None:
            history, context = growth.history_factor, growth.context_factor
            yield f"That is {history:,.1f} times the history, and {context:,.2f} times the context."
    if growth and growth.cache_share is not None:
        yield f"{percent(growth.cache_share)} of the context's tokens were cached."
