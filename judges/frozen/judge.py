"""What every frozen judge does, and the digest that binds its verdict to the item and the raw replies."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

from judges.display import one_line
from judges.frozen.hashing import SCHEME, fingerprint, text_fingerprint
from judges.loops import each
from judges.providers import Request
from judges.replies import Reply
from judges.runs import Item, JudgeRecord, Run, Verdict
from judges.runs.item import seal_of


class Judge(Protocol):
    """A judge makes no call itself. It says what to ask and reads what came back, so a verdict can be recomputed."""

    @property
    def record(self) -> JudgeRecord:
        """Its name, its hash, and the definition that the hash covers."""

    def requests(self, item: Item) -> Sequence[Request]:
        """The calls that the item needs; none, for an offline judge."""

    def decide(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        """The verdict, given one reply for each request, in order."""


@dataclass(frozen=True)
class Rule:
    """One version of an offline judge. Old versions stay, so that the runs they judged can still be verified."""

    name: str
    covers: Mapping[str, Any]
    """All that can change a verdict, as JSON. It is copied into runs, so weights stand here by their fingerprint."""
    verdict: Callable[[Item], Verdict]

    def __repr__(self) -> str:
        return one_line(self, {"signature": self.record.signature})

    @cached_property
    def record(self) -> JudgeRecord:
        definition = {"scheme": SCHEME, "kind": "offline", **self.covers}
        return JudgeRecord(name=self.name, hash=fingerprint(definition), definition=definition)

    def requests(self, item: Item) -> Sequence[Request]:
        return ()

    def decide(self, item: Item, replies: Sequence[Reply] = ()) -> Verdict:
        return self.verdict(item)


def digest(judge: Judge, item: Item, requests: Sequence[Request], replies: Sequence[Reply]) -> str:
    """A hash of what was judged and what came back.

    Scores are left out: they follow from what is here, and `verify` recomputes them.
    """
    return text_fingerprint(
        [
            judge.record.hash,
            [item.id, item.category, item.expect, item.question, item.references, item.requires, item.text],
            [[request.system, request.user] for request in requests],
            [[reply.text, reply.finish_reason, reply.model, reply.error] for reply in replies],
        ]
    )[:32]


def digested_verdict(judge: Judge, item: Item, requests: Sequence[Request], replies: Sequence[Reply]) -> Verdict:
    verdict = judge.decide(item, replies)
    verdict.digest = digest(judge, item, requests, replies)
    verdict.seal = seal_of(item, verdict, judge.record.hash)
    return verdict


def judge_offline(run: Run, rule: Rule) -> Run:
    """The run with the rule's verdicts added and the rule as its primary judge. No store is touched."""
    verdicts = each(lambda item: digested_verdict(rule, item, (), ()), run.items, f"Judging by {rule.name}")
    return run.with_verdicts(rule.record, verdicts)
