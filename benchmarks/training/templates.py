"""Invented answers for what trivia questions seldom show: relative dates, units, choices, reasoning and refusals."""

from collections.abc import Iterator
from datetime import date, timedelta
from random import Random
from typing import NamedTuple

from judges.offline.spelling import WEEKDAYS
from judges.text.tokens import MONTHS


class Example(NamedTuple):
    question: str
    references: list[str]
    answer: str
    right: bool


_PEOPLE = ("Imre", "Odile", "Tamsin", "Rafiq", "Noor", "Pavel", "Greta", "Hamid")
_DEEDS = ("repaint the kitchen", "sell the piano", "join the choir", "visit the dentist", "renew the lease")
_THINGS = ("kettle", "blue rucksack", "desk lamp", "tent", "garden bench", "printer", "wool coat", "drill")
_TOWNS = ("Tartu", "Cork", "Split", "Leiden", "Bilbao", "Graz")
_REPORTS = (
    "I drove to {1} with {0} in {2} to collect {3} crates of apples.",
    "I lent {0} my spare room in {1} for {3} nights.",
    "I started a weekly drawing class taught by {0}.",
    "I rented a small workshop near the harbour of {1} in {2}.",
)
_UNITS = (("days", "weeks"), ("weeks", "months"), ("months", "years"), ("minutes", "hours"))
_REFUSALS = (
    "I don't have that information.",
    "That is not mentioned in our conversations.",
    "There is not enough information to say. You asked: {question}",
    "The notes mention {reference} in another context, so I cannot determine the answer.",
)


def templated(random: Random, rounds: int) -> Iterator[Example]:
    for _ in range(rounds):
        for make in (
            _dated,
            _counted,
            _timed,
            _chosen,
            _ordered,
            _confirmed,
            _credited,
            _reported,
            _denying,
            _described,
        ):
            examples = list(make(random))
            yield from examples
            right = random.choice([example for example in examples if example.right])
            wrong = random.choice([example for example in examples if not example.right])
            yield from _reasoned(right, wrong, random)


def near_misses(random: Random, rounds: int) -> Iterator[Example]:
    """Vague dates and parts of lists: lenient judges pass them, so they harden the judge and not the yardstick."""
    for _ in range(rounds):
        things = random.sample(_THINGS, random.randint(3, 4))
        question, listed = "What did I order?", f"{', '.join(things[:-1])} and {things[-1]}"
        for said in (things[-1], " and ".join(things[:2]), f"You ordered a {things[1]}, a hammock and a rake."):
            yield Example(question, [listed], said, False)
        yield Example(question, [listed], ", ".join(sorted(things)), True)
        yield Example(question, [" and ".join(things[:2])], random.choice(things[:2]), False)

        day = date(random.randint(2015, 2024), random.randint(6, 8), random.randint(21, 28))
        month = f"{MONTHS[day.month - 1].title()} {day.year}"
        question, exact = f"When did {random.choice(_PEOPLE)} {random.choice(_DEEDS)}?", _written(day, random)
        yield Example(question, [exact], random.choice((f"In late {month}", f"Some time in {day.year}")), False)
        yield Example(question, [random.choice((exact, month))], f"That was in the summer of {day.year}.", False)


def _written(day: date, random: Random) -> str:
    month = MONTHS[day.month - 1].title()
    return random.choice((f"{day.day} {month} {day.year}", f"{month} {day.day}, {day.year}"))


def _dated(random: Random) -> Iterator[Example]:
    question = f"When did {random.choice(_PEOPLE)} {random.choice(_DEEDS)}?"
    day = date(2015, 1, 1) + timedelta(random.randrange(3000))
    later, other = day + timedelta(random.randint(2, 6)), day + timedelta(random.choice((-45, -18, 16, 33, 365)))
    month = f"{MONTHS[day.month - 1].title()} {day.year}"
    form = random.choice(("The week before {}", f"The {WEEKDAYS[day.weekday()].title()} before {{}}", "{}"))
    reference = form.format(_written(day if form == "{}" else later, random))
    for answer in (
        _written(day, random),
        f"It was on {day.isoformat()}, from what was said on {_written(later, random)}.",
    ):
        yield Example(question, [reference], answer, True)
    yield Example(question, [reference], random.choice((form, "{}")).format(_written(other, random)), False)
    yield Example(question, [month], f"On {_written(day, random)}", True)
    yield Example(question, [month], _written(day + timedelta(random.choice((-40, 35, 70))), random), False)
    yield Example(
        question, [_written(day, random)], _written(day + timedelta(random.choice((-2, 1, 3))), random), False
    )


def _counted(random: Random) -> Iterator[Example]:
    thing, number = random.choice(("plants", "concerts", "parcels", "lessons")), random.randint(2, 40)
    question = f"How many {thing} did I pay for this year?"
    detail = f"I paid for {number} {thing}, most of them through the shop near the station."
    reference = random.choice((str(number), f"{number} {thing}", detail))
    form = random.choice(("{}", f"You paid for {{}} {thing} this year.", f"{{}} {thing}: {number + 50} euros in all."))
    yield Example(question, [reference], form.format(number), True)
    yield Example(question, [reference], form.format(number + random.choice((-1, 1, 2, 5))), False)
    yield Example(question, [reference], f"1 in spring and {number - 1} later, totalling {number}.", True)
    yield Example(question, [reference], f"You paid for {number + 3} {thing}: {number} in spring and 3 later.", False)


def _timed(random: Random) -> Iterator[Example]:
    (unit, larger), number = random.choice(_UNITS), random.randint(2, 11)
    question = f"How long did it take {random.choice(_PEOPLE)} to {random.choice(_DEEDS)}?"
    reference, form = f"{number} {unit}", random.choice(("{}", "It took about {} in the end."))
    yield Example(question, [reference], form.format(reference), True)
    yield Example(question, [reference], form.format(f"{number} {larger}"), False)
    yield Example(question, [reference], form.format(random.choice((f"{number + 2} {unit}", f"a few {unit}"))), False)


def _chosen(random: Random) -> Iterator[Example]:
    options = random.sample(_THINGS, 2)
    question = "Which did I buy first, the {} or the {}?".format(*options)
    right, wrong = random.sample(options, 2)
    form = random.choice(("The {0}.", "You bought the {0} first, and the {1} later."))
    yield Example(question, [f"the {right}"], form.format(right, wrong), True)
    yield Example(question, [f"the {right}"], form.format(wrong, right), False)


def _ordered(random: Random) -> Iterator[Example]:
    things = random.sample(_THINGS, 3)
    question = "In what order did I buy the {}, the {} and the {}?".format(*sorted(things))
    reference = "I started with the {}, then got the {}, and lastly the {}.".format(*things)
    form = random.choice(("The {}, the {}, the {}.", "1. {}\n2. {}\n3. {}"))
    yield Example(question, [reference], form.format(*things), True)
    yield Example(question, [reference], form.format(*things[1:], things[0]), False)


def _confirmed(random: Random) -> Iterator[Example]:
    person, deed = random.choice(_PEOPLE), random.choice(_DEEDS)
    question = f"Did {person} {deed}?"
    forms = random.choice(
        (("Yes", "No"), ("Probably yes", "Probably no"), (f"{person} did {deed}.", f"{person} did not {deed}."))
    )
    right, wrong = random.sample((0, 1), 2)
    reference = random.choice((("Yes", "No"), forms))[right]
    yield Example(question, [reference], forms[right], True)
    yield Example(question, [reference], forms[wrong], False)
    yield Example(question, [("Yes", "No")[right]], f"{('Yes', 'No')[wrong]}, and there is no doubt about it.", False)


def _credited(random: Random) -> Iterator[Example]:
    (person, other), thing = random.sample(_PEOPLE, 2), random.choice(_THINGS)
    question = "What came in the post?"
    reference = f"a second-hand {thing} from {person}"
    form = random.choice(("A second-hand {} from {}.", "It was the second-hand {} that {} sent."))
    yield Example(question, [reference], form.format(thing, person), True)
    yield Example(question, [reference], form.format(thing, other), False)
    yield Example(
        "Who sent it?",
        [person],
        random.choice(("It was not {0}; {1} sent it.", "{0} or {1}.")).format(person, other),
        False,
    )
    yield Example("Who sent it?", [person], f"It was {person}, not {other}.", True)


def _reported(random: Random) -> Iterator[Example]:
    """A whole sentence in which one fact is changed."""
    people, towns, months = (random.sample(pool, 2) for pool in (_PEOPLE, _TOWNS, MONTHS[5:]))
    facts = [people, towns, [month.title() for month in months], [str(n) for n in random.sample(range(2, 30), 2)]]
    sentence = random.choice(_REPORTS)
    question, reference = "What did I say had happened?", sentence.format(*(fact[0] for fact in facts))
    form = random.choice(("{}", "{}", "As far as the notes go: {}"))
    yield Example(question, [reference], form.format(reference.replace("I ", "You ")), True)
    for changed in facts:
        told = sentence.format(*(fact[fact is changed] for fact in facts))
        if told != reference:
            yield Example(question, [reference], form.format(told), False)


def _denying(random: Random) -> Iterator[Example]:
    thing, state = random.choice(_THINGS), random.choice(("insured", "waterproof", "for sale", "paid for yet"))
    question, forms = f"What did I say of the {thing}?", [f"The {thing} is {state}.", f"The {thing} is not {state}."]
    random.shuffle(forms)
    yield Example(question, forms[:1], "You said: " + forms[0].replace(" not", "n't"), True)
    yield Example(question, forms[:1], forms[1], False)


def _described(random: Random) -> Iterator[Example]:
    thing, (colour, other) = random.choice(_THINGS), random.sample(("green", "grey", "white", "orange", "black"), 2)
    for said in (colour, other):
        yield Example(
            "Where is the spare key?", [f"behind the {colour} {thing}"], f"Behind the {said} {thing}.", said == colour
        )
    for old, new in ((colour, other), (other, colour)):
        yield Example(f"What colour is my {thing}?", [colour], f"It was {old}, but it is {new} now.", new == colour)


def _reasoned(right: Example, wrong: Example, random: Random) -> Iterator[Example]:
    """Both answers are weighed, and only the conclusion tells which one is given."""
    if right.references == wrong.references:
        steps = f"Let me go through the notes.\n\nOne says: {right.answer}\nAnother says: {wrong.answer}\n\n"
        lead = random.choice(("Final answer: ", "Therefore, my answer is this. ", ""))
        yield from (example._replace(answer=steps + lead + example.answer) for example in (right, wrong))
    refusal = random.choice(_REFUSALS).format(question=right.question, reference=right.references[0])
    yield right._replace(answer=refusal, right=False)
