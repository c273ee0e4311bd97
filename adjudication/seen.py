"""Which labels a judge has seen: those that its definition records, and those whose texts its prompt holds."""

import json
import re
import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any

from judges.frozen.hashing import text_fingerprint
from judges.frozen.prompt import placeholders
from judges.runs import Item, JudgeRecord

# Scripts without spaces go by character.
_WORD = re.compile(r"[\u0e00-\u0eff\u2e80-\ua4cf]|[^\W_\u0e00-\u0eff\u2e80-\ua4cf]+")
_ESCAPES = re.compile(r"(?:\\(?:u[0-9a-fA-F]{4}|[nrt]))+")
_ASKING = frozenset({"question", "messages"})
_OPENING = 40
"""So many words stand for an answer, since a long one is often pasted cut short."""
_FEWEST = 3
"""With fewer words, a question and its answer could be in any prompt by chance."""
_FEWEST_ALONE = 8


class Seen:
    """`item in Seen(record)` says whether that judge, or any member of that panel, has seen the item's label."""

    def __init__(self, record: JudgeRecord) -> None:
        parts = list(_parts(record.definition or {}))
        self.recorded = frozenset(digest for part in parts for digest in part.get("seen", ()))
        texts = [_prompt_text(part["prompt"]) for part in parts if isinstance(part.get("prompt"), dict)]
        self._prompts = [(_prompt_words(text), not _ASKING.isdisjoint(placeholders(text))) for text in texts]

    def __contains__(self, item: Item) -> bool:
        return (bool(self.recorded) and answer_digest(item) in self.recorded) or self.in_prompt(item)

    def in_prompt(self, item: Item) -> bool:
        """Whether a prompt holds the question and the answer, up to case, punctuation, spacing and JSON's escapes.

        For a judge that is never shown the question, a reference stands for it too.
        """
        if not self._prompts or item.answer is None:
            return False
        question = (_words(item.question or ""), _FEWEST)
        for prompt, asks in self._prompts:
            references = [] if asks else [(_words(one), _FEWEST + 1) for one in item.references]
            for cue, fewest in (question, *references):
                if _phrase(cue) in prompt:
                    answers = [_words(text)[:_OPENING] for text in _answers(item)]
                    is_enough = len(cue) + sum(map(len, answers)) >= (fewest if cue else _FEWEST_ALONE)
                    if is_enough and all(_phrase(answer) in prompt for answer in answers):
                        return True
        return False


def answer_digest(item: Item) -> str:
    """What a judge records of a label. Locks hold it, so it never changes."""
    return text_fingerprint([(item.question or "").strip() or item.id, *_answers(item)])[:12]


def _answers(item: Item) -> list[str]:
    """A pair is the same pair with its answers on the other sides."""
    return sorted([item.text, item.rival.text]) if item.rival else [item.text]


def _parts(definition: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    if definition.get("kind") == "model":
        yield definition
    for member in definition.get("members", ()) if definition.get("kind") == "panel" else ():
        yield from _parts(member)


def _prompt_text(prompt: Mapping[str, Any]) -> str:
    routes = (route.get("template", "") for route in prompt.get("routes", ()))
    return "\n".join([prompt.get("system", ""), prompt.get("template", ""), *routes])


def _prompt_words(text: str) -> str:
    unescaped = _ESCAPES.sub(lambda found: str(json.loads(f'"{found[0]}"')), text)
    return "".join(_phrase(_words(form)) for form in dict.fromkeys((text, unescaped)))


def _words(text: str) -> list[str]:
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def _phrase(words: list[str]) -> str:
    return " ".join(["", *words, ""])
