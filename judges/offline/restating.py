"""Rewrites an item's numbers so that the features see their values: signs, fractions, and the question's scale."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judges.offline.passage import read
from judges.offline.quantities import UNIT_PATTERN, find_quantities
from judges.text.numerals import WrittenNumber, find_numerals, may_hold_compounds
from judges.text.tokens import NUMBER_WORDS

_ANOTHER_NUMBER = "987654.321"
"""Stands for a number that has the reference's digits and not its value."""
_SCALES = {"thousand": 1e3, "million": 1e6, "billion": 1e9, "trillion": 1e12}
_ASKS_SCALE = re.compile(
    rf"\b(?:in|how many)\b(?: ?\(?(?:us|usd|eur|gbp|\$|€|£|dollars?))* ?\(?({'|'.join(_SCALES)})s?\b"
    rf"|\((?:usd|\$|€|£)? ?({'|'.join(_SCALES)})s\)"  # (USD millions)
    r"|(?:\bin |\()[$€£] ?(k|m|mm|mn|bn)\b",  # in $m
    re.IGNORECASE,
)
_SHORT_SCALE = re.compile(r"(?<=\d) ?(k|m|mm|mn|b|bn)\b", re.IGNORECASE)
_SCALE_OF = {"k": "thousand", "m": "million", "b": "billion"}
_ASKS_UNIT = re.compile(rf"\b(?:how many|in) (?P<unit>{UNIT_PATTERN})s?\b(?! and)")
_SHARES = {"half": 2, "halves": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "sixth": 6, "seventh": 7}
_SHARES |= {"eighth": 8, "ninth": 9, "tenth": 10}
_COUNT = "|".join(list(NUMBER_WORDS)[1:13])
_SPOKEN_FRACTION = re.compile(
    rf"\b(?:(?P<whole>{_COUNT}|\d+) and |(?<!and ))(?P<top>an?|{_COUNT})[ -](?P<share>{'|'.join(_SHARES)})s?\b"
    r"(?=[^\w -]|$| of\b| an?\b)",  # Before a noun it is mostly a rank: `a third child`.
    re.IGNORECASE,
)
_PERCENT = re.compile(r" ?(?:\\?%|percent\b|per cent\b)")
_SAYS_LESS = re.compile(
    r"\b(?:loss|lost|deficit|below|owe[sd]?|overdra\w+|behind|less|lower|under|bce?"
    r"|(?:decreas|declin|reduc|drop|fall|fell|down|shr[aiu]nk)\w*)\b(?! to\b)",
    re.IGNORECASE,
)
_ASKS_SCORE = re.compile(r"\b(?:scor\w+|rat(?:e|ed|ing)|stars?|marks?|grade|points|out of|how many)\b", re.IGNORECASE)
_BEFORE_A_DATE = re.compile(r"\b(?:on|since|until|dated|due) $", re.IGNORECASE)


class _Change(NamedTuple):
    start: int
    end: int
    new: str


class Restated(NamedTuple):
    references: tuple[str, ...]
    answer: str


def restate(question: str, references: tuple[str, ...], answer: str) -> Restated:
    """The references and the answer with their numbers rewritten. Texts that need none of it come back as they are."""
    numeric = [text for text in references if _has_a_number(text)]
    if not numeric:
        return Restated(references, answer)
    if scale := _ASKS_SCALE.search(question):
        answer = _with_scales_in_full(answer)
        references += tuple(form for text in numeric for form in _at_scale(text, _scale_named(scale)))
    elif unit := _ASKS_UNIT.search(read(question).text):
        references += tuple(form for text in numeric for form in _in_unit(text, unit["unit"], answer))
    if any(map(_may_differ_from_its_digits, (*numeric, answer))) or _is_share_and_percentage(numeric, answer):
        return _by_value(question, references, answer)
    return Restated(references, answer)


def _has_a_number(reference: str) -> bool:
    return any(map(str.isnumeric, read(reference).text)) or "half" in reference


def _may_differ_from_its_digits(text: str) -> bool:
    return may_hold_compounds(text) or any(share in text for share in _SHARES)


def _is_share_and_percentage(references: Sequence[str], answer: str) -> bool:
    return any(("%" in text and "0." in answer) or ("0." in text and "%" in answer) for text in references)


def _scale_named(found: re.Match[str]) -> str:
    name = found[found.lastindex or 0].casefold()
    return name if name in _SCALES else _SCALE_OF.get(name[0], "thousand")


def _with_scales_in_full(text: str) -> str:
    return _SHORT_SCALE.sub(lambda short: " " + _scale_named(short), text)


def _at_scale(reference: str, scale: str) -> Iterator[str]:
    """Where millions are asked for, `$1,577 million` is also 1577, and 1577 is also 1577 million."""
    spelled = _with_scales_in_full(reference)
    amounts, size = read(spelled).amounts, _SCALES[scale]
    if len(amounts) == 1 and amounts[0].measure != "share":
        number = amounts[0].number
        is_in_full = any(word in spelled.lower() for word in _SCALES) or abs(number) >= size
        in_scale = _digits(number / size if is_in_full else number)
        yield from (in_scale, f"{in_scale} {scale}")
        if size == _SCALES["thousand"] and is_in_full and "thousand" not in spelled and number < _SCALES["million"]:
            yield f"{_digits(number)} {scale}"  # 5,000 may itself be in thousands.


def _in_unit(reference: str, unit: str, answer: str) -> Iterator[str]:
    """Where hours are asked for, a bare 1.5 says `90 minutes`."""
    (asked,) = find_quantities(f"1 {unit}")
    given = read(reference).quantities
    if len(given) == 1 and given[0].measure == asked.measure and given[0].size != asked.size:
        number = round(given[0].number * given[0].size / asked.size, 6)
        if any(said.number == number and not said.measure for said in read(answer).amounts):
            yield _digits(number)


def _by_value(question: str, references: tuple[str, ...], answer: str) -> Restated:
    """Equal numbers get one spelling on both sides, and those that only share digits get different ones."""
    wanted = [(index, numeral) for index, text in enumerate(references) for numeral in _wanted(text)]
    said = _numerals(answer)
    plain_values = {numeral.value for numeral in said if not numeral.is_compound}
    in_references: list[list[_Change]] = [[] for _ in references]
    in_answer: list[_Change] = []
    for numeral in said:
        start, end = numeral.span
        if numeral.is_slashed and _BEFORE_A_DATE.search(answer, max(0, start - 8), start):
            continue
        equal = [
            (index, own) for index, own in wanted if _are_equal(own, references[index], numeral, answer, len(said))
        ]
        if equal:
            index, own = equal[0]
            if own.is_compound:
                in_references[index].append(_Change(*own.span, _spelling(own)))
            if own.value != numeral.value and (percent := _PERCENT.match(answer, end)):
                end = percent.end()
            in_answer.append(_Change(start, end, _spelling(own._replace(marks=numeral.marks))))
        elif alike := [(references[index], own) for index, own in wanted if _have_digits_in_common(own, numeral)]:
            if not any(_may_mean(own, text, numeral, answer, question, plain_values) for text, own in alike):
                in_answer.append(_Change(start, end, numeral.marks + _ANOTHER_NUMBER))
        elif numeral.is_compound and numeral.parts and not any(read(text).dates for text in references):
            in_answer.append(_Change(start, end, _spelling(numeral)))
    return Restated(tuple(map(_changed, references, in_references)), _changed(answer, in_answer))


def _numerals(text: str) -> list[WrittenNumber]:
    """Those in digits, and fractions in words."""
    spoken = []
    for found in _SPOKEN_FRACTION.finditer(text):
        written_whole = found["whole"] or "0"
        whole = NUMBER_WORDS.get(written_whole.lower()) or int(written_whole)
        top = NUMBER_WORDS.get(found["top"].lower(), 1)  # The 1 is for `a third`.
        bottom = _SHARES.get(found["share"].casefold())
        # `Three quarters` may count coins or parts of a game, so its digits are not held against it.
        parts = () if bottom in (2, 4) else (top,)
        if bottom:
            spoken.append(WrittenNumber(found.span(), whole + top / bottom, parts))
    starts = {numeral.start for numeral in spoken}
    in_digits = [numeral for numeral in find_numerals(text) if numeral.start not in starts]
    return sorted([*spoken, *in_digits])


def _wanted(reference: str) -> list[WrittenNumber]:
    """A number in words has no place of its own, and needs none: only compound ones are rewritten."""
    in_words = (WrittenNumber((0, 0), amount.number, (amount.number,)) for amount in read(reference).quantities)
    return _numerals(reference) or [numeral for numeral in in_words if not numeral.is_compound]


def _are_equal(own: WrittenNumber, reference: str, said: WrittenNumber, answer: str, numbers_said: int) -> bool:
    if said.is_slashed and said.value.is_integer() and numbers_said > 1 and not own.is_slashed:
        return False  # Among other numbers, 6/2 is more likely a date than 3.
    if own.is_slashed and said.is_slashed and own.value >= 1 and own.value.is_integer():
        return own.parts == said.parts  # 20/20 is not 50/50.
    if not said.parts and not own.parts and own.value == said.value:
        return False
    first, second = _as_fraction(own, reference), _as_fraction(said, answer)
    if math.isclose(own.value, said.value) or math.isclose(first, second):
        return True
    return (own.is_compound and _rounds_to(first, second)) or (said.is_compound and _rounds_to(second, first))


def _as_fraction(numeral: WrittenNumber, text: str) -> float:
    """Its value, where 75% is 0.75."""
    return numeral.value / 100 if _PERCENT.match(text, numeral.end) else numeral.value


def _rounds_to(exact: float, rounded: float) -> bool:
    """0.33 will do for a third, and 0.3 will not."""
    places, is_endless = _decimals(rounded), _decimals(exact) > 4
    return is_endless and places >= 2 and math.isclose(round(exact, places), rounded)


def _decimals(number: float) -> int:
    return len(f"{number:.8f}".rstrip("0").partition(".")[2])


def _have_digits_in_common(own: WrittenNumber, said: WrittenNumber) -> bool:
    return (own.is_compound or said.is_compound) and not set(own.parts).isdisjoint(said.parts)


def _may_mean(
    own: WrittenNumber, reference: str, said: WrittenNumber, answer: str, question: str, plain: set[float]
) -> bool:
    """Whether a number of another value may say the reference all the same, which is then left to the features."""
    if own.value == -said.value:
        unsigned = reference if said.value < 0 else answer
        return _SAYS_LESS.search(f"{unsigned} {question}") is not None and not question.rstrip("? ").endswith(" to")
    if own.is_slashed and not said.is_compound:
        return plain.issuperset(own.parts)  # `120 over 80`
    if said.is_slashed and not own.is_compound:
        points, out_of = said.parts
        is_score = own.value == points and points < out_of and out_of >= 5 and _ASKS_SCORE.search(question) is not None
        in_reference = [numeral.value for numeral in _wanted(reference)]
        is_spelled_out = [value for value in in_reference if value in said.parts] == list(said.parts)  # `8 out of 10`
        is_date = any(not period.text.isdigit() for period in read(reference).dates)
        return is_score or is_spelled_out or is_date
    return False


def _spelling(numeral: WrittenNumber) -> str:
    # The features take a dash after a word and one space for a range, so a sign gets a second space.
    sign = " -" if numeral.value < 0 else ""
    return sign + numeral.marks + _digits(abs(numeral.value))


def _digits(number: float) -> str:
    places = 6 if abs(number) >= 1e-3 else 30
    return f"{number:.{places}f}".rstrip("0").rstrip(".")


def _changed(text: str, changes: list[_Change]) -> str:
    for start, end, new in sorted(set(changes), reverse=True):
        text = text[:start] + new + text[end:]
    return text
