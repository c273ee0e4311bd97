"""The page of `judges tune`."""

from collections.abc import Iterator, Sequence

from adjudication.auditing import Agreement, Audit
from adjudication.auditing.next_steps import is_tunable, tuning_step
from adjudication.tuning import Candidate, HeldOut, Performance, Tuned
from adjudication.tuning.measuring import SMALLEST_GAIN
from judges.advice import Command, Step
from judges.frozen import LOCK
from judges.runs import Run
from judges.runs.preferences import holds_pairs
from judges.runs.run import command_for
from judges.wording import MISSING, count, decimal, percent, percent_range, points, points_range, whole, with_interval
from judges_app.views.effort import dollars, effort_lines
from judges_app.views.page import Block, Conclusion, Findings, Grid, Notes, Page


def tune_page(tuned: Tuned, runs: Sequence[Run]) -> Page:
    held, chosen = tuned.held_out, tuned.chosen
    if not (held and chosen):
        effort = Notes(effort_lines(tuned.model_copy(update={"stopped": None})))
        return Page("Tune", [_unmeasured(tuned), Findings(tuned.findings), effort])
    new = f"{tuned.name}@{tuned.version}" if tuned.frozen else chosen.name
    blocks: list[Block] = [
        Conclusion(_headline(tuned, held, new), list(_details(tuned, held, chosen, command_for("review", *runs)))),
        _test_table(held, new, pairs=tuned.pairs),
        Notes([f"- {rule}" for rule in chosen.rules], "The writer's rules"),
        Findings(tuned.findings),
        Notes(effort_lines(tuned)),
    ]
    if tuned.frozen:
        steps = [
            Step.run("To see what changed", Command("list").plus(tuned.parent, new)),
            Step.run("To use it", command_for("rescore", runs[0]).plus("--judge", new, "--dry-run")),
        ]
        if held.lead < 0:
            steps[-1] = Step.run(
                f"It did worse, and the name {tuned.name} now means it. To go on with the earlier judge",
                command_for("rescore", runs[0]).plus("--judge", tuned.parent, "--dry-run"),
            )
        blocks.append(Notes(steps))
    details = [_categories_table(held, new, pairs=tuned.pairs), _candidates_table(tuned)]
    return Page("Tune", blocks, details=details, about_details="each category and the other candidates")


def tuning_advice(audit: Audit, runs: Sequence[Run]) -> list[str]:
    """For a judge that a sample of labels shows to lean, and that can be tuned. An unfit one has its own advice."""
    records = {record.hash: record for run in runs for record in run.judges.values() if is_tunable(record)}
    if any(map(holds_pairs, runs)) or not all(any(item.answer for item in run.items) for run in runs):
        return []
    for found in audit.fitness:
        judge = audit.judges[found.judge]
        low, high = judge.intervals.get("leniency") or (0, 0)
        if found.runs and found.fit != "unfit" and judge.hash in records and (low > 0 or high < 0):
            leaning = f"{found.judge} is too {'lenient' if low > 0 else 'strict'}."
            return [leaning, tuning_step(records[judge.hash], command_for("audit", *runs))]
    return []


def _unmeasured(tuned: Tuned) -> Conclusion:
    if tuned.stopped:
        resume = "The replies that arrived are kept, and will not be paid for again."
        return Conclusion(f"Tuning is unfinished, and nothing was frozen: {tuned.stopped}.", [resume])
    why = "made no mistake on the tune half"
    if tuned.mistakes:
        why = f"made {count(tuned.mistakes, 'mistake')} on the tune half, but none can be an example"
    details = (
        ["An example must have raters who agree, must not be in the prompt already, and must not be very long."]
        if tuned.mistakes
        else []
    )
    return Conclusion(f"Nothing was frozen: {tuned.parent} {why}.", [*details, "The test half was not looked at."])


def _headline(tuned: Tuned, held: HeldOut, new: str) -> str:
    if tuned.halves_disagree:
        return f"Froze {new}, but the halves disagree: it beat {tuned.parent} on the test half and lost on the other."
    if held.beyond_noise:
        return f"Froze {new}: it agrees with {_who(tuned)} more than {tuned.parent} does, by more than noise."
    _, best_case = held.interval
    standing = "is worse than" if best_case < 0 else "is not shown to be better than"
    if tuned.frozen:
        return f"Froze {new} because of --keep, though it {standing} {tuned.parent}."
    return f"Nothing was frozen: the best candidate {standing} {tuned.parent}."


def _details(tuned: Tuned, held: HeldOut, chosen: Candidate, review: Command) -> Iterator[str]:
    _, best_case = held.interval
    yield (
        f"On {count(held.items, 'test label')} that neither has seen, agreement went from {percent(held.before)} to "
        f"{percent(held.after)}: {points(held.lead)} points (95% interval {points_range(held.interval)}; "
        f"{held.gained:,} gained, {held.lost:,} lost)."
    )
    if points(held.lead) != points((held.gained - held.lost) / held.items):
        yield "The labels are a sample, so each is weighted by the number of items that it stands for."
    if tuned.halves_disagree:
        yield (
            f"On {count(chosen.items, 'tune label')} its lead was {points(chosen.lead)} points. The test half may have "
            "been lucky, so confirm the gain on new labels before you rely on it."
        )
    if held.candidate.unjudged:
        yield f"It gave no verdict on {count(held.candidate.unjudged, 'item')}, and the interval allows for that."
    if held.beyond_noise and (held.candidate.kappa or 0) < (held.parent.kappa or 0):
        yield "But it gains only by giving the commoner verdict more often: agreement beyond chance (kappa) fell."
    if held.needed and held.sought:
        yield f"About {held.needed:,} more labels would show a gain of {held.sought * 100:.1f} points, if there is one."
        if held.needed <= tuned.unlabelled:
            yield Step.run("To label them", review)
        else:
            left = f"only {count(tuned.unlabelled, 'item is', 'items are')}" if tuned.unlabelled else "no item is"
            yield f"You would need other runs too, since {left} left to label here."
    elif 0 <= best_case < SMALLEST_GAIN and not held.beyond_noise:
        yield f"At best it gains under {SMALLEST_GAIN * 100:g} points, so more labels would not change that."
    yield _attempts(tuned)
    if tuned.frozen and chosen.examples:
        examples = count(len(chosen.examples), "labelled pair" if tuned.pairs else "labelled answer")
        yield (
            f"{LOCK} now holds the text of {examples}, with any notes on them, "
            "and so will every run that this judge rescores. Read it before you share them."
        )
    elif tuned.frozen and chosen.rules:
        yield f"{LOCK} now holds the writer's rules, which may quote the text of answers. Read it before you share it."
    elif tuned.frozen:
        yield f"It is {chosen.name} under a new name, and shares its hash and its verdicts."
    else:
        yield "To freeze it all the same, add --keep."


def _attempts(tuned: Tuned) -> str:
    again = " It repeats an earlier one exactly, so it is not counted again." if tuned.repeated else ""
    if tuned.attempts == 1:
        return f"This is attempt 1 against these test labels.{again}"
    return (
        f"These test labels have now had {tuned.attempts:,} attempts. Each is a further chance to win by luck, so the "
        f"proof is weaker than its interval says.{again}"
    )


def _test_table(held: HeldOut, new: str, *, pairs: bool) -> Grid:
    def errors(judge: Performance) -> dict[str, str]:
        if pairs:
            return {
                "missed where people prefer a": percent(judge.false_accept),
                "missed where people prefer b": percent(judge.false_reject),
            }
        return {
            "false accepts": percent(judge.false_accept),
            "false rejects": percent(judge.false_reject),
            "leniency, in points": points(judge.leniency),
        }

    def column(judge: Performance) -> dict[str, str]:
        return {
            "agreement": percent(judge.agreement),
            "kappa": decimal(judge.kappa),
            **errors(judge),
            "items with no verdict": f"{judge.unjudged:,}",
            "tokens an item": decimal(judge.tokens, 0),
            "cost per 1,000 items": _cost(judge.cost_per_1000),
        }

    before, after = column(held.parent), column(held.candidate)
    unpriced = None in (held.parent.cost_per_1000, held.candidate.cost_per_1000)
    rows = [[name, before[name], after[name]] for name in before]
    note = "For costs, add --price IN:OUT, in dollars for a million tokens." if unpriced else ""
    return Grid(["", held.parent.name, new], rows, "On the test half", note=note)


def _categories_table(held: HeldOut, new: str, *, pairs: bool) -> Grid:
    def cell(part: Agreement) -> str:
        if pairs:
            return with_interval(percent(part.agreement), percent_range(part.intervals.get("agreement")))
        return with_interval(points(part.leniency), points_range(part.intervals.get("leniency")))

    before, after = held.parent.categories, held.candidate.categories
    names = list(before) if len(before) > 1 else []
    rows = [[name, whole(before[name].items), cell(before[name]), cell(after[name])] for name in names]
    title = "Agreement on the test half" if pairs else "Leniency on the test half, in points"
    return Grid(
        ["category", "pairs" if pairs else "items", held.parent.name, new], rows, f"{title}, with 95% intervals"
    )


def _candidates_table(tuned: Tuned) -> Grid:
    rows = [
        [
            f"{one.name} (chosen)" if one.chosen else one.name,
            f"{one.items:,}",
            points(one.lead),
            f"{one.unjudged:,}",
            _cost(one.cost_per_1000),
        ]
        for one in tuned.candidates
    ]
    note = (
        f"The lead is the gain in agreement over {tuned.parent}, on questions that are not used as examples. It only "
        "picks the candidate to test, and proves nothing."
    )
    if any(one.examples for one in tuned.candidates):
        note += " It is on the low side, since some of that judge's mistakes became examples and are left out."
    return Grid(["candidate", "items", "lead", "no verdict", "cost per 1,000"], rows, "On the tune half", note=note)


def _cost(amount: float | None) -> str:
    return MISSING if amount is None else dollars(amount)


def _who(tuned: Tuned) -> str:
    return "the labels" if any(finding.code == "model-labelled" for finding in tuned.findings) else "people"
