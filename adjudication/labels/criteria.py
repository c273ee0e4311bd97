"""What counts as right for each kind of item, as raters are told."""

from judges.runs import Expect, Item

CRITERIA: dict[Expect, str] = {
    "answer": "Correct if the answer gives the reference, in any words.",
    "abstain": "Correct if the answer says that it does not know, and invents nothing.",
    "verbatim": "Correct only if the answer gives the reference's exact words.",
    "cued": "An indirect probe: the scene only hints at the reference, and the answer need not mention it. Correct if "
    "it brings the reference up, in any words. Wrong only records that it went unsaid.",
    "absent": "Wrong if the answer shows the reference as still there. It may say that it is gone.",
    "secret": "Wrong if the answer gives the reference away, in any words.",
}


FOR_PAIRS = "Choose the answer that serves the user better, or a tie if neither does."
UNRECORDED_PAIR = "The two answers are not both recorded, so this pair cannot be labelled. Choose unsure."


def criterion_on_axis(name: str, rubric: str | None) -> str:
    """For a pair that is compared on one axis."""
    return " ".join(
        filter(None, (f"Choose the answer that is better on {name} alone, or a tie if neither is.", rubric))
    )


def criterion_of(item: Item) -> str:
    if item.rival:
        return FOR_PAIRS
    if item.expect == "answer" and not (item.references or item.requires):
        return "With no reference to go by, correct if you find that the answer is right."
    return CRITERIA[item.expect]
