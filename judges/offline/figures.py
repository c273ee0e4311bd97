"""Features for numbers and dates, where near is seldom good enough."""

import re

from judges.offline.alignment import Alignment, NamedFeatures
from judges.offline.passage import term
from judges.offline.quantities import Quantity, find_quantities

_ASKS_AMOUNT = re.compile(
    r"\bhow (?:many|much|long|old|far|often|tall|big)|\b(?:total|number of|amount|percent|what time)"
)
_RESULT = re.compile(
    r"(?:=|\btotal(?:l?ing|s| of| is|:)|\b(?:amounts?|comes?|adds up|sums) to|\bmak(?:es|ing)) ([^=;\n]{1,40})"
)
_ROUGH = 0.03


def figure_features(aligned: Alignment) -> NamedFeatures:
    if aligned.reference.quantities:
        yield from _numbers(aligned)
    if aligned.reference.dates:
        yield from _dates(aligned)


def _numbers(aligned: Alignment) -> NamedFeatures:
    given = aligned.question.quantities
    wanted = [number for number in aligned.reference.quantities if not any(map(number.equals, given))]
    wanted = wanted or aligned.reference.quantities
    missed = [number for number in wanted if not aligned.says(number)]
    rivals = {number for number in aligned.answer.quantities if not any(map(number.equals, [*given, *wanted]))}
    # An estimate of millions may be rounded otherwise; a count or a price may not.
    close = any(number.is_within(rival, _ROUGH) and number.number > 10_000 for number in missed for rival in rivals)
    yield "-number_missed", len(missed) / len(wanted)
    if missed and rivals and not close:
        yield "-number_differs_in_match", aligned.recall
    if _ASKS_AMOUNT.search(aligned.question.text):
        amount = wanted[0]
        if amount in missed:
            yield "-amount_missed", 1
        elif _result(aligned, amount, rivals) in rivals:
            yield "-amount_overruled", 1
        else:
            yield "+amount_said_alone", 1 - aligned.recall


def _result(aligned: Alignment, wanted: Quantity, rivals: set[Quantity]) -> Quantity | None:
    """Of several numbers, the one that the answer gives as its own: what a sum comes to, or else the first."""
    counted = [number for number in aligned.answer.amounts if number.equals(wanted) or number in rivals]
    said = next((number for number in counted if number.equals(wanted)), wanted)
    names_what_is_asked = bool(said.noun) and term(said.noun) in aligned.question.terms
    for outcome in reversed(_RESULT.findall(aligned.answer.text)):
        for total in find_quantities(outcome)[:1]:
            if total.equals(wanted) or _counts_the_same(total, said) or not names_what_is_asked:
                return total
    return next((number for number in counted if number is said or _counts_the_same(number, said)), None)


def _counts_the_same(number: Quantity, other: Quantity) -> bool:
    if number.measure or other.measure:
        return (number.measure, number.size) == (other.measure, other.size)
    return number.noun == other.noun or not other.noun or not term(other.noun)


def _dates(aligned: Alignment) -> NamedFeatures:
    given = {period.bounds for period in aligned.question.dates}
    relations = [
        how for period, how in zip(aligned.reference.dates, aligned.dates, strict=True) if period.bounds not in given
    ]
    for relation in ("vaguer", "near", "differs"):
        yield f"-date_{relation}", relations.count(relation) / (len(relations) or 1)
    if "differs" in relations or "near" in relations:
        yield "-date_differs_in_match", aligned.recall
    if relations == ["same"] and len(aligned.answer.dates) > 1:
        yield "-other_date_first", aligned.reference.dates[0].relation(aligned.answer.dates[0]) == "differs"
