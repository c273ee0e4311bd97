"""Makes new judges from a judge's mistakes: with worked examples, or with rules that a model drafts."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle, zip_longest

from adjudication.halves import asked
from adjudication.seen import Seen, answer_digest
from adjudication.tuning.examples import DATA_WARNING, examples_text, fenced, worked
from adjudication.tuning.material import Labelled
from adjudication.tuning.pair_examples import worked_pair
from judges.frozen import Judge, Prompt
from judges.frozen.freezing import settle
from judges.frozen.model_judge import Lineage, ModelJudge
from judges.frozen.prompt import literal, placeholders
from judges.providers import split_model
from judges.replies import ReplyFormat
from judges.replies.parser_2 import without_thought
from judges.runs import Item, Run
from judges.runs.preferences import Preference
from judges.wording import count

_PAIRS = (2, 4, 8)
"""How many passes, and as many fails, the candidates show."""
_AFTER = "The examples end here. Grade only the answer below."
_AFTER_PAIRS = "The examples end here. Compare only the two answers below."
_ON_PAIRS = "This judge chooses between two answers, and sees them in both orders, so no rule may name a side."
_WINNERS_AT: tuple[Preference, ...] = ("a", "b", "b", "a")
_MOST_RULES = 6
_LONGEST_RULE = 500
_LISTED = re.compile(r"^[ \t]*(?:[-*•]|\d{1,2}[.)])[ \t]+(\S.*)", re.MULTILINE)

_WRITER = Prompt(
    system="You improve the instructions of a judge that grades answers. You get its instructions, and answers that "
    "raters graded, with their notes. Find what the judge's mistakes have in common, and write up to five short rules "
    "that would bring it to their standard on other questions, without spoiling what it gets right. Keep the rules "
    "general: name no fact from an example, and say nothing about the form of the judge's reply. "
    f'{DATA_WARNING} Reply with the rules alone, one on each line, each beginning with "- ".',
    template="{{answer}}",
    # It reads any finished text, and what it makes of it is not used.
    reply=ReplyFormat(format="contains-yes"),
)


@dataclass(frozen=True)
class Contender:
    judge: Judge
    examples: Sequence[Labelled] = ()
    rules: Sequence[str] = ()


class Lessons:
    """What a judge may be shown, by the template that serves it.

    At most half of the mistakes are taken, so that the candidates can be told apart on the others.
    """

    def __init__(self, parent: ModelJudge, agreed: Mapping[Labelled, bool | None]) -> None:
        self._parent, self._agreed, self._seen = parent, agreed, Seen(parent.record)
        self._fields: dict[Labelled, dict[str, str]] = {}
        self.questions: set[str] = set()
        """Those of the examples. Other answers to them are no fair test either."""
        served: dict[str, list[Labelled]] = {}
        for one in agreed:
            served.setdefault(parent.prompt.template_for(one.item), []).append(one)
        choose = self._preferences if parent.pairs else self._balanced
        self._shown = {template: shown for template, own in served.items() if (shown := choose(own))}
        self.questions = {asked(one.item) for shown in self._shown.values() for one in shown}

    def with_examples(self) -> Iterator[Contender]:
        sizes, after = set(), _AFTER_PAIRS if self._parent.pairs else _AFTER
        for pairs in _PAIRS:
            shown = {template: own[: 2 * pairs] for template, own in self._shown.items()}
            examples = [one for own in shown.values() for one in own]
            if examples and len(examples) not in sizes:
                sizes.add(len(examples))
                openings = {
                    template: "\n\n".join([_before(own), examples_text(self._fields[one] for one in own), after])
                    for template, own in shown.items()
                }
                yield Contender(self._child(count(len(examples), "example"), openings), examples)

    def briefs(self) -> Run:
        """What the writer is asked, once for each template."""
        items = []
        for number, (template, shown) in enumerate(self._shown.items()):
            outcomes = {True: "got this right", False: "got this wrong"}
            examples = examples_text(
                self._fields[one] | {"The judge": outcomes[bool(self._agreed[one])]} for one in shown
            )
            instructions = fenced(f"{self._parent.prompt.system}\n\n{template}")
            brief = f"The judge's instructions:\n{instructions}\n\n{examples}"
            items.append(Item(id=str(number), answer=f"{_ON_PAIRS}\n\n{brief}" if self._parent.pairs else brief))
        return Run(name="mistakes", items=items)

    def with_rules(self, drafts: Sequence[str]) -> Contender | None:
        """`drafts` has the writer's reply to each of the briefs."""
        rules = {
            template: found for template, draft in zip(self._shown, drafts, strict=True) if (found := _rules(draft))
        }
        openings = {
            template: "\n".join(["Follow these rules too when you grade:", *(f"- {rule}" for rule in own)])
            for template, own in rules.items()
        }
        written = [rule for own in rules.values() for rule in own]
        return Contender(self._child(count(len(written), "rule"), openings), rules=written) if written else None

    def _balanced(self, served: Sequence[Labelled]) -> list[Labelled]:
        """Passes and fails in pairs, so that any opening of the list is balanced; one alone, if no pair exists."""
        sides: list[list[Labelled]] = []
        for passed in (False, True):
            mistakes = [one for one in served if one.passed == passed and self._agreed[one] is False]
            sides.append(self._take(_varied(mistakes), min(_PAIRS[-1], math.ceil(len(mistakes) / 2))))
        pairs = max(map(len, sides))
        for passed, side in zip((False, True), sides, strict=True):
            # A pass that is verbatim, or a fail that shares no word with the reference, teaches least.
            plain = "verbatim" if passed else "none"
            right = _varied([one for one in served if one.passed == passed and self._agreed[one]] if pairs else [])
            side += self._take(sorted(right, key=lambda one: one.item.match().kind == plain), pairs - len(side))
        # Strict turns would be a pattern for the model to continue.
        fails, passed_ones = sides
        shown: list[Labelled] = []
        for number, (fail, pass_) in enumerate(zip(fails, passed_ones, strict=False)):
            shown += [pass_, fail] if number % 2 else [fail, pass_]
        return shown or [*fails, *passed_ones][:1]

    def _preferences(self, served: Sequence[Labelled]) -> list[Labelled]:
        """The preferred answer stands first as often as second, and ties do not outnumber the other examples."""
        most = 2 * _PAIRS[-1]

        def mistakes(*preferences: Preference) -> list[Labelled]:
            own = [one for one in served if one.preference in preferences and self._agreed[one] is False]
            return self._take(_varied(own), min(most, math.ceil(len(own) / 2)))

        decided, tied = mistakes("a", "b"), mistakes("tie")
        wanted = max(len(decided), len(tied))
        right = _varied([one for one in served if one.preference != "tie" and self._agreed[one]])
        decided += self._take(right, wanted + wanted % 2 - len(decided))
        for one, side in zip(decided, cycle(_WINNERS_AT)):
            self._fields[one] = worked_pair(self._parent, one, side) or self._fields[one]
        tied = tied[: len(decided) or 1]
        # Two by two, since strict turns would be a pattern for the model to continue.
        twos = zip_longest(decided[::2], decided[1::2], tied[::2], tied[1::2])
        return [one for four in twos for one in four if one][:most]

    def _worked(self, one: Labelled) -> dict[str, str] | None:
        return worked_pair(self._parent, one, one.preference) if one.preference else worked(self._parent, one)

    def _take(self, ranked: Sequence[Labelled], most: int) -> list[Labelled]:
        taken: list[Labelled] = []
        for one in ranked:
            if len(taken) == most:
                break
            fresh = asked(one.item) not in self.questions and not self._seen.in_prompt(one.item)
            if fresh and not one.disputed and (fields := self._worked(one)):
                self._fields[one] = fields
                self.questions.add(asked(one.item))
                taken.append(one)
        return taken

    def _child(self, name: str, openings: Mapping[str, str]) -> ModelJudge:
        """Every label that had a say is recorded: without its examples alone, the rest would be the easy ones."""
        parent, prompt = self._parent, self._parent.prompt

        def opened(template: str, text: str) -> str:
            return f"{literal(openings[template])}\n\n{text}" if template in openings else text

        fields = prompt.definition
        if not prompt.routes and ("answer_a" if parent.pairs else "answer") in placeholders(prompt.system):
            fields["system"] = opened(prompt.template, prompt.system)
        else:
            for holder in (fields, *fields.get("routes", ())):
                if "template" in holder:
                    holder["template"] = opened(holder["template"], holder["template"])
        seen = self._seen.recorded | {answer_digest(one.item) for one in self._agreed}
        return replace(
            parent,
            name=name,
            prompt=Prompt.model_validate(fields | {"name": f"{prompt.name or 'a prompt'} with {name}"}),
            lineage=Lineage(parent.record.hash or "", tuple(sorted(seen))),
        )


def writer_of(model: str) -> ModelJudge:
    """The writer is asked as a judge is, and so shares the cache and the budget."""
    dialect, name = split_model(model)
    return ModelJudge("writer", _WRITER, dialect.name, name, settle(_WRITER, dialect, {}))


def _before(examples: Sequence[Labelled]) -> str:
    who = "Other raters" if any(one.people.model_labelled for one in examples) else "People"
    if any(one.preference for one in examples):
        return f"{who} compared these earlier pairs of answers. Compare by their standard. {DATA_WARNING}"
    return f"{who} graded these earlier answers. Grade by their standard. {DATA_WARNING}"


def _rules(reply: str) -> list[str]:
    draft = without_thought(reply)
    lines = _LISTED.findall(draft) or draft.splitlines()
    return [line.strip() for line in lines if 0 < len(line.strip()) <= _LONGEST_RULE][:_MOST_RULES]


def _varied(labelled: Sequence[Labelled]) -> list[Labelled]:
    """Those that people explained come first, and each category and reason has a turn before any has a second."""
    turns: Counter[object] = Counter()

    def turn(one: Labelled) -> tuple[bool, int]:
        turns[one.item.category, one.people.reason] += 1
        return not (one.people.note or one.people.reason), turns[one.item.category, one.people.reason]

    return sorted(sorted(labelled, key=lambda one: (not one.people.note, answer_digest(one.item))), key=turn)
