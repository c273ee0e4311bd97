"""A frozen judge made of frozen judges."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, Self

from judges.display import one_line
from judges.frozen.hashing import SCHEME, fingerprint
from judges.frozen.judge import Judge
from judges.frozen.kinds import BUILTIN, build
from judges.frozen.model_judge import ModelJudge
from judges.frozen.votes import majority_of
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
        return [request for member in self.members for request in member.requests(item)]

    def decide(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        rest = iter(replies)
        votes = [member.decide(item, list(islice(rest, len(member.requests(item))))) for member in self.members]
        # Members may grade one axis on different scales, so their axes are not averaged.
        return majority_of(votes, self.name).model_copy(update={"axes": None})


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
