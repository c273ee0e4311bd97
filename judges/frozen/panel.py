"""A frozen judge made of frozen judges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Self

from judges.display import one_line
from judges.errors import InputError
from judges.frozen.both_orders import AsShown, decide_in_both_orders, is_preference_judge, requests_in_both_orders
from judges.frozen.hashing import SCHEME, fingerprint
from judges.frozen.judge import Judge
from judges.frozen.kinds import BUILTIN, build
from judges.frozen.model_judge import ModelJudge
from judges.frozen.votes import majority_of, most_preferred
from judges.providers import Request
from judges.replies import Reply
from judges.runs import Item, JudgeRecord, Verdict


class Panel:
    def __init__(self, name: str, members: Iterable[Judge]) -> None:
        self.name = name
        # The order in which members were named changes no verdict, so it must not change the hash.
        self.members = sorted(members, key=lambda member: member.record.hash or "")

    def __repr__(self) -> str:
        return one_line(self, {"signature": self.record.signature, "members": len(self.members)})

    @classmethod
    def rebuild(cls, name: str, definition: Mapping[str, Any]) -> Self:
        return cls(name, (build(f"#{fingerprint(member)[:8]}", member) for member in definition["members"]))

    @cached_property
    def record(self) -> JudgeRecord:
        members = [member.record for member in self.members]
        definition = {"scheme": SCHEME, "kind": "panel", "members": [member.definition for member in members]}
        axis = members[0].axis
        return JudgeRecord(
            name=self.name, hash=fingerprint(definition), definition=definition, axis=axis, main=axis is None
        )

    def requests(self, item: Item) -> Sequence[Request]:
        if is_preference_judge(self.record):
            return requests_in_both_orders(self, item)
        return [request for member in self.members for request in member.requests(item)]

    def decide(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        if is_preference_judge(self.record):
            return decide_in_both_orders(self, item, replies)
        rest = iter(replies)
        votes = [member.decide(item, list(islice(rest, len(member.requests(item))))) for member in self.members]
        # Members may grade one axis on different scales, so their axes are not averaged.
        return majority_of(votes, self.name).model_copy(update={"axes": None})

    def requests_as_shown(self, item: Item) -> Sequence[Request]:
        return [request for member in self._voters for request in member.requests_as_shown(item)]

    def decide_as_shown(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        """The members vote on each order of a pair, so that the panel as a whole can be seen to change its mind."""
        rest = iter(replies)
        votes = [
            one.decide_as_shown(item, list(islice(rest, len(one.requests_as_shown(item))))) for one in self._voters
        ]
        return most_preferred(votes, self.name)

    @cached_property
    def _voters(self) -> Sequence[AsShown]:
        voters = [member for member in self.members if isinstance(member, AsShown)]
        if len(voters) < len(self.members):
            raise InputError(
                f"{self.name} has a member that cannot be shown a pair.", fix="Freeze it without that one."
            )
        return voters


def model_judges(judge: Judge) -> Iterator[ModelJudge]:
    """Those parts of a judge that call a model."""
    if isinstance(judge, ModelJudge):
        yield judge
    elif isinstance(judge, Panel):
        for member in judge.members:
            yield from model_judges(member)


def is_built_in(judge: Judge) -> bool:
    """Whether it is made of built-in judges and entailment models alone."""
    if isinstance(judge, Panel):
        return all(map(is_built_in, judge.members))
    definition = judge.record.definition or {}
    return definition.get("rule") in BUILTIN or definition.get("kind") == "nli"
