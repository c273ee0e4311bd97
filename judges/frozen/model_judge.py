"""A judge made of a prompt, a model and its parameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from judges.display import one_line
from judges.frozen.both_orders import decide_in_both_orders, requests_in_both_orders
from judges.frozen.hashing import SCHEME, fingerprint, normalised
from judges.frozen.prompt import Prompt, fill
from judges.frozen.votes import mean_of
from judges.providers import Request
from judges.replies import PARSER_VERSION, PARSERS, Reply, read_reply
from judges.runs import Axis, Item, JudgeRecord, Verdict
from judges.text import MATCHER_VERSION, MATCHERS


@dataclass(frozen=True)
class Lineage:
    """Where a tuned judge comes from."""

    parent: str
    """The hash of the judge that it was made from."""
    seen: tuple[str, ...]
    """A digest of each labelled answer that it was built or chosen on."""


@dataclass(frozen=True)
class ModelJudge:
    name: str
    prompt: Prompt
    provider: str
    model: str
    parameters: Mapping[str, Any]
    """All that is sent beside the model and the messages, the reply's schema included."""
    repeats: int = 1
    parser: int = PARSER_VERSION
    matcher: int = MATCHER_VERSION
    lineage: Lineage | None = None
    axis: Axis | None = None
    pairs: bool = False
    """It is a preference judge. For any other, `answer_a` and `answer_b` are columns like the rest."""

    def __repr__(self) -> str:
        return one_line(self, {"signature": self.record.signature, "model": self.full_model})

    @classmethod
    def rebuild(cls, name: str, definition: Mapping[str, Any]) -> Self:
        parser, matcher = definition["parser"], definition.get("matcher", MATCHER_VERSION)
        if parser not in PARSERS or matcher not in MATCHERS:
            raise LookupError(parser, matcher)
        prompt, parameters = Prompt.model_validate(definition["prompt"]), normalised(definition.get("parameters", {}))
        provider, model, repeats = definition["provider"], definition["model"], definition.get("repeats", 1)
        lineage = Lineage(definition["parent"], tuple(definition["seen"])) if "parent" in definition else None
        axis = Axis.model_validate(definition["axis"]) if "axis" in definition else None
        pairs = "pairs" in definition
        return cls(name, prompt, provider, model, parameters, repeats, parser, matcher, lineage, axis, pairs)

    @cached_property
    def record(self) -> JudgeRecord:
        definition = {
            "scheme": SCHEME,
            "kind": "model",
            "provider": self.provider,
            "model": self.model,
            "parser": self.parser,
            # Unset fields are left out, so that a later version can add an option and keep every old hash.
            **({"matcher": self.matcher} if self.prompt.reply.format in ("excerpt", "rubric") else {}),
            **({"repeats": self.repeats} if self.repeats > 1 else {}),
            **({"parameters": dict(self.parameters)} if self.parameters else {}),
            **({"parent": self.lineage.parent, "seen": list(self.lineage.seen)} if self.lineage else {}),
            **({"axis": self.axis.model_dump(mode="json", exclude_none=True)} if self.axis else {}),
            **({"pairs": True} if self.pairs else {}),
            "prompt": self.prompt.definition,
        }
        return JudgeRecord(
            name=self.name,
            hash=fingerprint(definition),
            model=self.model,
            definition=definition,
            axis=self.axis,
            main=self.axis is None,
        )

    @property
    def full_model(self) -> str:
        return f"{self.provider}/{self.model}"

    @cached_property
    def cache_hash(self) -> str:
        """Its hash under the first parser, so that judges which differ only in their parser share cached replies."""
        return replace(self, parser=1, matcher=1).record.hash or ""

    def upgraded(self) -> Self:
        """Under the newest parser. LongMemEval's rule has one version, so its judges keep the hash that others have."""
        return replace(self, parser=1 if self.prompt.reply.format == "contains-yes" else PARSER_VERSION)

    def requests(self, item: Item) -> Sequence[Request]:
        return requests_in_both_orders(self, item) if self.pairs else self.requests_as_shown(item)

    def decide(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        return decide_in_both_orders(self, item, replies) if self.pairs else self.decide_as_shown(item, replies)

    def requests_as_shown(self, item: Item) -> Sequence[Request]:
        prompt = self.prompt
        system = fill(prompt.system, item, prompt.separator) if prompt.system else None
        user = fill(prompt.template_for(item), item, prompt.separator)
        return [
            Request(self.record.hash or "", self.provider, self.model, system, user, self.parameters, repeat)
            for repeat in range(self.repeats)
        ]

    def decide_as_shown(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        votes = [read_reply(reply, self.prompt.reply, item, self.name, self.parser, self.matcher) for reply in replies]
        return votes[0] if self.repeats == 1 else mean_of(votes, self.name)
