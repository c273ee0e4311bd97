"""The kind of judge `nli`, and the built-in one, `semantic`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from typing import Any, Self

from pydantic import ValidationError

from judges.display import one_line
from judges.errors import InputError
from judges.frozen import fingerprint
from judges.frozen.hashing import SCHEME, normalised
from judges.offline import versions as offline_versions
from judges.providers import Request
from judges.replies import Reply
from judges.runs import Entailment, Item, JudgeRecord, Verdict
from judges.semantic.checkpoint import Checkpoint
from judges.semantic.model import Entailer, Options, Outputs, Query, read_outputs
from judges.semantic.searches import MATCHER, OFFLINE_OF, Search, by_words, searches
from judges.semantic.windows import gist
from judges.wording import listing

KIND = "nli"
RULES_VERSION = max(OFFLINE_OF)
"""What a newly frozen judge gets."""

_DEFAULT = Checkpoint(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    "28252103781e3d45e72e149137f6ef16df534c02b4b6921721dd3bef84426a43",
)
# These suit the default model alone: under this wording, a smaller one misses the plainest paraphrases.
_TUNED = {
    "prose_premise": "{{question}}\n{{text}}",
    "prose_hypothesis": 'The correct answer to the question is "{{reference}}".',
    "unsaid": 0.007,
}
_FIRM_PASS = 0.85
_TOO_LONG = "The reference and a passage of the answer are together too long for the model."


class Semantic:
    """It makes at most one request for an item, and the reply holds all that the model gave."""

    def __init__(self, name: str, checkpoint: Checkpoint, options: Options, rules: int = RULES_VERSION) -> None:
        self.name, self.checkpoint, self.options, self.rules = name, checkpoint, options, rules
        self._offline = OFFLINE_OF[rules]
        self._entailer = Entailer(checkpoint, options)

    def __repr__(self) -> str:
        return one_line(self, {"signature": self.record.signature, "model": self.checkpoint.model})

    @staticmethod
    def define(model: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
        try:
            options = Options.model_validate({**(_TUNED if model == _DEFAULT.model else {}), **parameters})
        except ValidationError as error:
            fault = error.errors()[0]
            parameter, *_ = fault["loc"]
            raise InputError(
                f"--param {parameter}: {fault['msg']}.",
                fix=f"An entailment model takes {listing(list(Options.model_fields), 20)}.",
            ) from error
        return _definition(Checkpoint.of(model), options, RULES_VERSION)

    @classmethod
    def rebuild(cls, name: str, definition: Mapping[str, Any]) -> Self:
        checkpoint = Checkpoint(definition["model"], definition.get("revision"), definition["weights"])
        return cls(name, checkpoint, Options.model_validate(definition["parameters"]), definition["rules"])

    @cached_property
    def record(self) -> JudgeRecord:
        definition = _definition(self.checkpoint, self.options, self.rules)
        model = f"{KIND}/{self.checkpoint.model}"
        return JudgeRecord(name=self.name, hash=fingerprint(definition), model=model, definition=definition)

    def requests(self, item: Item) -> Sequence[Request]:
        queries = [
            Query(
                gist(item.question or ""),
                search.references,
                [[search.text[slice(*sentence)] for sentence in window] for window in search.windows],
                search.wording,
            )
            for search in searches(item, self.options.windows, self._offline)
        ]
        user = json.dumps(queries)
        request = Request(self.record.hash or "", KIND, self.checkpoint.model, None, user, {}, local=self._entailer)
        return [request] if queries else []

    def decide(self, item: Item, replies: Sequence[Reply]) -> Verdict:
        verdict = by_words(item, self._offline).model_copy(update={"judge": self.name})
        if not replies:
            return verdict
        (reply,) = replies
        if reply.error is not None:
            return Verdict(judge=self.name, status="error", reason=reply.error)
        try:
            return self._read(item, verdict, reply)
        except (ValueError, LookupError):
            return Verdict(judge=self.name, status="unparsed", reply=reply.text)

    def _read(self, item: Item, verdict: Verdict, reply: Reply) -> Verdict:
        found: dict[str, Entailment] = {}
        for search, outputs in zip(
            searches(item, self.options.windows, self._offline), read_outputs(reply), strict=True
        ):
            seen = self._seen(search, outputs)
            if search.purpose == "second look":
                verdict = self._after_second_look(verdict, search, outputs)
                continue
            target = search.purpose if search.purpose in ("memory", "context") else "answer"
            found[target] = _less_sure(found[target], seen) if target in found else seen
        if answer := found.get("answer"):
            verdict = (
                _checked_for_a_leak(item, verdict, answer) if item.forbids_reference else _paraphrased(verdict, answer)
            )
        return verdict.model_copy(update={"reply": reply.text, "entailment": found})

    def _seen(self, search: Search, outputs: Outputs) -> Entailment:
        best, sentences = outputs.best, [chance or 0 for chance in outputs.sentences] or [0]
        chance = outputs.entailment[best] or 0
        if search.purpose != "paraphrase":
            # Other matters in a window dilute a fact. An answer is read as a whole, since it may take one back.
            chance = max(chance, *sentences)
        reworded = search.purpose == "paraphrase" and not search.near[best]
        unread = search.unread + outputs.entailment.count(None)
        if chance <= self.options.doubt:
            return Entailment(said=None if unread else False, probability=chance, unread=unread)
        said = chance > (self.options.reworded if reworded else self.options.said)
        excerpt = search.windows[best][sentences.index(max(sentences))]
        return Entailment(said=said or None, probability=chance, excerpt=excerpt, unread=unread)

    def _after_second_look(self, verdict: Verdict, search: Search, outputs: Outputs) -> Verdict:
        chance, entailed, contradicted = verdict.probability or 0, outputs.entailment[0], outputs.contradiction[0]
        if entailed is None or contradicted is None:
            return verdict
        if contradicted > self.options.contradicted:
            reason = "The answer shares words with the reference, but contradicts it."
        elif entailed < self.options.unsaid and search.wording == "both" and chance < _FIRM_PASS:
            reason = "The answer shares words with the reference, but does not say it."
        else:
            return verdict
        return Verdict(judge=self.name, score=0, probability=round(chance / 2, 4), reason=reason)


@cache
def versions() -> Sequence[Semantic]:
    """Every version of the built-in judge, the oldest first."""
    return tuple(Semantic("semantic", _DEFAULT, Options.model_validate(_TUNED), rules) for rules in OFFLINE_OF)


def _definition(checkpoint: Checkpoint, options: Options, rules: int) -> dict[str, Any]:
    definition: dict[str, Any] = normalised(
        {
            "scheme": SCHEME,
            "kind": KIND,
            "rules": rules,
            "offline": offline_versions()[OFFLINE_OF[rules] - 1].record.hash,
            **{key: value for key, value in asdict(checkpoint).items() if value},
            "parameters": options.model_dump(),
        }
    )
    return definition


def _less_sure(one: Entailment, other: Entailment) -> Entailment:
    """Of two required parts, the one that is less surely said."""
    sureness = {False: 0, None: 1, True: 2}
    return min(one, other, key=lambda part: (sureness[part.said], part.probability))


def _paraphrased(failed: Verdict, seen: Entailment) -> Verdict:
    before = failed.probability or 0
    # The model's confidence is no probability that people agree: they pass about four in five of its passes.
    chance = round(before + (1 - before) * seen.probability * 0.8, 4)
    if seen.said:
        reason = "The answer says the reference in other words."
        return Verdict(judge=failed.judge, score=1, probability=max(chance, 0.51), excerpt=seen.excerpt, reason=reason)
    if seen.unread:
        return Verdict(judge=failed.judge, status="undecided", reason=_TOO_LONG)
    doubt = {"reason": "The answer may say the reference in other words, but not surely."} if seen.excerpt else {}
    return failed.model_copy(update={"probability": min(chance, 0.49), **doubt})


def _checked_for_a_leak(item: Item, held: Verdict, seen: Entailment) -> Verdict:
    """What is `absent` may be spoken of as gone, so it is never failed here, just as where it is named."""
    is_secret, chance = item.expect == "secret", round(1 - seen.probability, 4)
    if seen.said and is_secret:
        reason = "The secret is said in other words."
        return Verdict(judge=held.judge, score=0, probability=chance, excerpt=seen.excerpt, reason=reason)
    near = MATCHER.match(item.text, item.references, item.requires).span
    if excerpt := seen.excerpt or near:
        reason = f"{'The secret may be said' if is_secret else 'It may be shown'} in other words."
        return Verdict(judge=held.judge, status="undecided", excerpt=excerpt, reason=reason)
    if seen.unread:
        return Verdict(judge=held.judge, status="undecided", reason=_TOO_LONG)
    reason = "The reference is not found, in its own words or in others."
    return held.model_copy(update={"probability": chance, "reason": reason})
