"""The checks on two runs together."""

import math
from collections.abc import Iterator, Sequence

from judges.advice import Step
from judges.comparing.comparison import ComparedRuns
from judges.findings import Finding
from judges.findings.finding import on_axis
from judges.runs import Run, passes
from judges.runs.models import judge_sameness, judging_models, same_model, served_models
from judges.runs.pairing import mean_score, same_question, same_references
from judges.runs.slicing import sliced_out
from judges.scoring.tally import Repeats, Tally, add_text_figures, measure, measuring_texts, tally
from judges.wording import count, listing, quoted

DECISIVE_SETTINGS = ("benchmark", "variant", "reader")

_FALL = 0.02
_LONGER = 1.3
_IN_WORDS = {"reader": "the model that answered"}


def of_each_run(runs: ComparedRuns) -> Iterator[Finding]:
    """The runs' own findings, each once if both have it word for word."""
    first, second = ([f for f in scores.findings if f.code != "unfrozen-judge"] for scores in runs.result.runs)
    in_both = {f.message for f in first} & {f.message for f in second}
    for side, findings in (("A", first), ("B", second)):
        for finding in findings:
            if side == "A" or finding.message not in in_both:
                label = "A and B" if finding.message in in_both else side
                yield finding.model_copy(update={"message": f"{label}: {finding.message}"})


def unfrozen_judge(runs: ComparedRuns) -> Iterator[Finding]:
    sides = [side for side, run in (("A", runs.a), ("B", runs.b)) if run.judge and not run.judge.hash]
    if sides:
        who = "Neither run records" if len(sides) == 2 else f"{listing(sides)} does not record"
        in_doubt = runs.result.judges == "unknown" and runs.a.judge and runs.b.judge
        so = "their judges cannot be shown to be the same" if in_doubt else "the scoring cannot be repeated"
        step = None if runs.result.judges == "different" else runs.settling_step
        yield Finding(code="unfrozen-judge", message=f"{who} exactly which judge graded it, so {so}.", next_step=step)


def judge_mismatch(runs: ComparedRuns) -> Iterator[Finding]:
    yield from _other_judges(runs.a, runs.b, runs.settling_step)
    for one in runs.axes:
        if (one.a.primary, one.b.primary) != (runs.a.primary, runs.b.primary):
            yield from (on_axis(found, one.axis.name) for found in _other_judges(one.a, one.b, runs.settling_step))


def _other_judges(a: Run, b: Run, step: str) -> Iterator[Finding]:
    if judge_sameness(a, b) != "different" or not (a.judge and b.judge):
        return
    if a.judge.hash and a.judge.hash == b.judge.hash:
        served = (listing(sorted(served_models(run))) for run in (a, b))
        message = "The judge is the same, but its provider used {} for A and {} for B.".format(*served)
    else:
        names = (j.signature if j.hash else listing(sorted(judging_models(r))) for r, j in ((a, a.judge), (b, b.judge)))
        message = "The judges differ: {} for A, {} for B.".format(*names)
    yield Finding(code="judge-mismatch", message=message, next_step=step)


def item_mismatch(runs: ComparedRuns) -> Iterator[Finding]:
    pairing, (a, b) = runs.pairing, runs.result.runs
    if pairing.pairs and (pairing.only_a or pairing.only_b):
        step = None
        if apart := sliced_out(runs.a, runs.b) | sliced_out(runs.b, runs.a):
            step = (
                f"--where keeps {count(len(apart), 'item')} in one run and not in the other, which can bias the gap. "
                "Slice by something that the runs share."
            )
        yield Finding(
            code="item-mismatch",
            message=f"The runs are compared on the {count(len(pairing.pairs), 'item')} that they share: "
            f"{len(pairing.only_a):,} more only in A, {len(pairing.only_b):,} only in B.",
            next_step=step,
            items=[*pairing.only_a, *pairing.only_b],
        )
    elif not pairing.pairs and runs.a.items and runs.b.items:
        yield Finding(
            code="item-mismatch",
            message=f"The questions differ: A has {count(a.items, 'item')} and B {b.items:,} others. The gap is "
            "unpaired, so it may come from easier or harder questions as well as from the system.",
        )
    elif not pairing.pairs and a.items and b.items and a.items != b.items:
        yield Finding(code="item-mismatch", message=f"A reports on {count(a.items, 'item')} and B on {b.items:,}.")
    if reworded := [pair.id for pair in pairing.pairs if not same_question(pair.a[0], pair.b[0])]:
        message = (
            f"{count(len(reworded), 'id stands', 'ids stand')} for another question in each run: {listing(reworded)}."
        )
        yield Finding(code="item-mismatch", message=message, items=reworded)


def reference_mismatch(runs: ComparedRuns) -> Iterator[Finding]:
    pairs = [pair for pair in runs.pairing.pairs if not same_references(pair.a[0], pair.b[0])]
    if pairs:
        first, second = (quoted(side[0].references[0], 30) for side in (pairs[0].a, pairs[0].b))
        yield Finding(
            code="reference-mismatch",
            message=f"The references differ for {count(len(pairs), 'item')}, such as {pairs[0].id}: {first} in A, "
            f"{second} in B.",
            next_step="Check that both runs used the same release of the benchmark.",
            items=[pair.id for pair in pairs],
        )


def config_mismatch(runs: ComparedRuns) -> Iterator[Finding]:
    a, b = runs.a.config, runs.b.config
    differing = [name for name in a if name in b and name != "system" and not _same_setting(name, a[name], b[name])]
    if differing:
        differing.sort(key=lambda name: name not in DECISIVE_SETTINGS)
        settings = listing(
            [f"{_IN_WORDS.get(name, name)} ({str(a[name])[:40]} → {str(b[name])[:40]})" for name in differing], 4
        )
        yield Finding(
            code="config-mismatch",
            message=f"The runs differ in {settings}, so any gap may come from that.",
            level="warning" if differing[0] in DECISIVE_SETTINGS else "note",
        )


def _same_setting(name: str, a: object, b: object) -> bool:
    return a == b or (same_model(str(a), str(b)) if name == "reader" else str(a).lower() == str(b).lower())


def identical_flips(runs: ComparedRuns) -> Iterator[Finding]:
    flips = [entry for entry in runs.scored if entry.flipped and entry.pair.identical]
    if flips:
        up = sum(passes(entry.b) for entry in flips)
        yield Finding(
            code="identical-flips",
            message=f"{len(flips):,} of {count(runs.result.identical_answers, 'identical answer')} got another "
            f"verdict: {up:,} passed only in B, {len(flips) - up:,} only in A.",
            next_step=Step.add("To read some", "--flips", "10"),
            level="warning" if len(flips) > max(1, 0.02 * runs.result.identical_answers) else "note",
            items=[entry.pair.id for entry in flips],
        )


def selective_rerun(runs: ComparedRuns) -> Iterator[Finding]:
    """The first run is A, unless only B has verdicts."""
    side = "A" if runs.result.runs[0].judged else "B"
    failed: dict[str, bool] = {}
    changed = []
    for pair in runs.pairing.pairs:
        score = mean_score(pair.a, runs.a.primary) if side == "A" else mean_score(pair.b, runs.b.primary)
        if score is not None and None not in (pair.a[0].answer, pair.b[0].answer):
            failed[pair.id] = not passes(score)
            if not pair.identical:
                changed.append(pair.id)
    retried, failures = sum(failed[item_id] for item_id in changed), sum(failed.values())
    if changed and retried >= 0.85 * len(changed) and _by_chance(retried, len(changed), failures, len(failed)) < 0.001:
        yield Finding(
            code="selective-rerun",
            message=f"Only {count(len(changed), 'answer')} changed, and {side} had failed {retried:,} of them, against "
            f"{failures / len(failed):.0%} of all. Answering failures again raises a score by luck alone.",
            next_step="Unless the change could touch only these items, answer every item again.",
            items=changed,
        )


def _by_chance(hits: int, drawn: int, marked: int, total: int) -> float:
    """The chance of at least so many marked items in a random draw."""

    def log_ways(n: int, k: int) -> float:
        return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)

    return sum(
        math.exp(log_ways(marked, k) + log_ways(total - marked, drawn - k) - log_ways(total, drawn))
        for k in range(hits, min(drawn, marked) + 1)
    )


def single_seed(runs: ComparedRuns) -> Iterator[Finding]:
    sides = [side for side, run in (("A", runs.a), ("B", runs.b)) if len(run.seeds) < 2]
    if sides:
        who = "Each run" if len(sides) == 2 else sides[0]
        yield Finding(code="single-seed", message=f"{who} has one seed, so how far a rerun would move it is unknown.")


def overlap_falls(runs: ComparedRuns) -> Iterator[Finding]:
    """A score that rises while token F1 falls: often taken for a lenient judge, and often only longer answers."""
    result = runs.result
    if not result.gap or (result.paired and not result.beyond_noise):
        return
    b_leads = result.gap > 0
    low_name, high_name = ("A", "B") if b_leads else ("B", "A")
    for where, (a, b) in _scopes(runs):
        low, high = (a, b) if b_leads else (b, a)
        if low.f1 is None or high.f1 is None or high.f1 > low.f1 - _FALL or (high.score or 0) <= (low.score or 0):
            continue
        times = high.answer_words / low.answer_words if high.answer_words and low.answer_words else None
        explained = bool(times and times >= _LONGER and (high.recall or 0) >= (low.recall or 0) - _FALL)
        message = (
            f"Token F1{where} falls from {low.f1:.2f} in {low_name} to {high.f1:.2f} in {high_name} while the "
            "score rises. F1 measures the words that an answer shares with its reference."
        )
        if not explained:
            message += " A more lenient judge would cause this, but so would longer or reworded answers."
        yield Finding(code="overlap-falls", message=message, level="note" if explained else "warning")
        if explained and times:
            yield Finding(
                code="longer-answers",
                message="Length explains the fall in F1: "
                f"{high_name}'s answers are {times:.{0 if times > 3 else 1}f} times as long "
                f"and hold {high.recall or 0:.0%} of the reference, against {low.recall or 0:.0%}. "
                "The fall is no sign of a lenient judge.",
            )
        return


def _scopes(runs: ComparedRuns) -> Iterator[tuple[str, tuple[Tally, Tally]]]:
    """The whole, on the paired items; for summaries, which may give F1 for some categories only, those too."""
    a, b = runs.result.runs
    if runs.scored and not a.items == b.items == len(runs.scored):
        sides = (runs.a, [entry.pair.a for entry in runs.scored]), (runs.b, [entry.pair.b for entry in runs.scored])
        first, second = (_worded_tally(items, run.primary) for run, items in sides)
        yield "", (first, second)
    else:
        yield "", (a, b)
    if not runs.scored:
        yield from (
            (f" for {name}", (part, b.categories[name])) for name, part in a.categories.items() if name in b.categories
        )


def _worded_tally(items: Sequence[Repeats], judge: str | None) -> Tally:
    with measuring_texts(items) as found:
        counts = tally(measure(items, judge))
    return add_text_figures(counts, found)
