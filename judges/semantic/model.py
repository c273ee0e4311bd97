"""Runs an entailment model in this process. It is the only module that loads torch."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from judges.errors import InputError
from judges.providers import Request
from judges.replies import Reply
from judges.replies.reply import encodable
from judges.semantic.checkpoint import Checkpoint, first_line, label_places, require_extra

Pair = tuple[str, str]
"""A premise and a hypothesis."""
Wording = Literal["plain", "prose", "both", "leak"]
"""Of `both` wordings, the one that gives the higher entailment counts."""

_PLACEHOLDER = re.compile(r"\{\{(question|text|reference)\}\}")
_TOKENS_A_BATCH = {"cpu": 1024, "gpu": 16384}


class Options(BaseModel):
    """What can be frozen beside the model, with `--param`."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    premise: str = Field(default="Question: {{question}} Answer: {{text}}", pattern=r"\{\{text\}\}")
    hypothesis: str = Field(default="Question: {{question}} Answer: {{reference}}", pattern=r"\{\{reference\}\}")
    prose_premise: str | None = Field(default=None, pattern=r"\{\{text\}\}")
    prose_hypothesis: str | None = Field(default=None, pattern=r"\{\{reference\}\}")
    """In place of those two, for an answer of more than a few words."""
    leak_hypothesis: str = Field(default="There is a {{reference}}.", pattern=r"\{\{reference\}\}")
    """Also put to the bare text where the reference is to be kept back, since a leak need not answer the question."""
    said: float = Field(default=0.6, gt=0, lt=1)
    """The entailment above which a text says the reference."""
    reworded: float = Field(default=0.93, gt=0, lt=1)
    """The same, for an answer that would pass with no word of the reference."""
    doubt: float = Field(default=0.05, gt=0, lt=1)
    """The entailment above which a text may say it."""
    unsaid: float = Field(default=0.0, ge=0, lt=1)
    """The entailment under which an answer of more than a few words loses a weak pass on a part of the reference."""
    contradicted: float = Field(default=0.7, gt=0, le=1)
    """The contradiction above which any answer loses a pass on a part of the reference."""
    windows: int = Field(default=64, ge=1)
    """The most that are read of one memory or context."""
    precision: Literal["float32", "bfloat16"] = "float32"


class Query(NamedTuple):
    """A search, as a request spells it."""

    question: str
    references: Sequence[str]
    windows: Sequence[Sequence[str]]
    wording: Wording


class Outputs(BaseModel):
    """The model's probabilities for one query. None stands for a window that is too long for the model."""

    model_config = ConfigDict(defer_build=True)

    entailment: list[float | None]
    contradiction: list[float | None]
    sentences: list[float | None] = Field(default_factory=list)
    """The entailment by each sentence of the best window, if that has several and may say the reference."""

    @property
    def best(self) -> int:
        return max(range(len(self.entailment)), key=lambda place: self.entailment[place] or 0)


class Entailer:
    """Answers the requests of one judge."""

    def __init__(self, checkpoint: Checkpoint, options: Options) -> None:
        self._checkpoint, self._options = checkpoint, options

    def check(self) -> None:
        require_extra("torch", "transformers")

    def answer(self, requests: Sequence[Request]) -> list[Reply]:
        asked = [[Query(*query) for query in json.loads(request.user)] for request in requests]
        queries = [query for own in asked for query in own]
        outputs = self._read(queries)
        closer = [
            (found, query._replace(windows=[[sentence] for sentence in query.windows[found.best]]))
            for query, found in zip(queries, outputs, strict=True)
            if len(query.windows[found.best]) > 1 and self._wants_sentences(query, found.entailment[found.best])
        ]
        for (found, _), by_sentence in zip(closer, self._read([query for _, query in closer]), strict=True):
            found.sentences = by_sentence.entailment
        rest = iter(outputs)
        return [Reply(json.dumps([next(rest).model_dump(exclude_defaults=True) for _ in own])) for own in asked]

    def _wants_sentences(self, query: Query, entailment: float | None) -> bool:
        """An answer's sentences give the excerpt. In a memory, one unrelated sentence can hide a fact altogether."""
        if entailment is None or query.wording == "both":
            return False
        return query.wording == "plain" or entailment > self._options.doubt

    def _read(self, queries: Sequence[Query]) -> list[Outputs]:
        pairs = [[list(self._pairs(query, " ".join(window))) for window in query.windows] for query in queries]
        wanted = list(dict.fromkeys(pair for windows in pairs for window in windows for pair in window))
        known = _network(self._checkpoint, self._options.precision).probabilities(wanted) if wanted else {}
        outputs = []
        for windows in pairs:
            found = Outputs(entailment=[], contradiction=[])
            for own in windows:
                is_read = all(pair in known for pair in own)
                entailment, contradiction = max(known[pair] for pair in own) if is_read else (None, None)
                found.entailment.append(entailment)
                found.contradiction.append(contradiction)
            outputs.append(found)
        return outputs

    def _pairs(self, query: Query, text: str) -> Iterator[Pair]:
        options = self._options
        plain = options.premise, options.hypothesis
        prose = options.prose_premise or options.premise, options.prose_hypothesis or options.hypothesis
        for reference in query.references:
            values = {"question": query.question, "text": text, "reference": reference}
            for premise, hypothesis in {"prose": [prose], "both": [prose, plain]}.get(query.wording, [plain]):
                yield _filled(premise, values), _filled(hypothesis, values)
            if query.wording == "leak":
                yield encodable(text), _filled(options.leak_hypothesis, values)


def read_outputs(reply: Reply) -> list[Outputs]:
    return _outputs().validate_json(reply.text)


@lru_cache
def _outputs() -> TypeAdapter[list[Outputs]]:
    return TypeAdapter(list[Outputs])


def _filled(template: str, values: dict[str, str]) -> str:
    return encodable(_PLACEHOLDER.sub(lambda found: values[found[1]], template))


class _Network:
    def __init__(self, checkpoint: Checkpoint, precision: str) -> None:
        folder = checkpoint.folder()
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
        from transformers.utils import logging

        shows_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        safely: dict[str, Any] = {"trust_remote_code": False, "local_files_only": True}
        try:
            # Users' text stays text, even where it spells a token such as [SEP].
            self._tokenizer = AutoTokenizer.from_pretrained(folder, split_special_tokens=True, **safely)
            model, report = AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, dtype=getattr(torch, precision), output_loading_info=True, **safely
            )
            if report["missing_keys"]:
                raise ValueError(f"It has no weights for {min(report['missing_keys'])}.")
        except Exception as error:  # Each architecture, and each file's reader, has errors of its own.
            cause = f"{checkpoint.model} cannot be loaded: {first_line(error)}"
            raise InputError(cause, fix="It must load in transformers with no code of its own.") from error
        finally:
            if shows_bars:
                logging.enable_progress_bar()
        self._device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self._model = model.to(self._device).eval()
        self._labels = label_places(folder)
        # RoBERTa counts two positions that no token can use.
        self._longest = min(self._tokenizer.model_max_length, getattr(model.config, "max_position_embeddings", 514) - 2)

    def probabilities(self, pairs: Sequence[Pair]) -> dict[Pair, tuple[float, float]]:
        """Each pair's probabilities of entailment and of contradiction. One that is too long is left out, never cut."""
        import torch

        known = {}
        entailment, contradiction = self._labels["entailment"], self._labels.get("contradiction")
        for batch in self._batches(pairs):
            inputs = self._tokenizer(*map(list, zip(*batch, strict=True)), padding=True, return_tensors="pt")
            with torch.inference_mode():
                rows = self._model(**inputs.to(self._device)).logits.float().softmax(-1).tolist()
            for pair, row in zip(batch, rows, strict=True):
                known[pair] = round(row[entailment], 3), 0.0 if contradiction is None else round(row[contradiction], 3)
        return known

    def _batches(self, pairs: Sequence[Pair]) -> Iterator[list[Pair]]:
        """Batches pairs of like length together, so that little is spent on padding."""
        room = _TOKENS_A_BATCH["cpu" if self._device.type == "cpu" else "gpu"]
        lengths = {pair: len(self._tokenizer(*pair, verbose=False)["input_ids"]) for pair in pairs}
        batch: list[Pair] = []
        for pair in sorted((pair for pair in pairs if lengths[pair] <= self._longest), key=lengths.__getitem__):
            is_full = (len(batch) + 1) * lengths[pair] > room
            if batch and (is_full or lengths[pair] > 1.2 * lengths[batch[0]] + 4):
                yield batch
                batch = []
            batch.append(pair)
        if batch:
            yield batch


_network = lru_cache(maxsize=1)(_Network)
