"""A model's files: where they are, and their hash."""

import hashlib
import json
import re
import sys
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from judges.errors import InputError, JudgesError, NotInstalledError
from judges.frozen import fingerprint
from judges.wording import quoted, shell_words

# All that loading reads. Pickled weights and code are never fetched.
_FILES = (
    *("model*.safetensors", "model.safetensors.index.json", "config.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
)
_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_EXAMPLE = "nli/MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"


@dataclass(frozen=True)
class Checkpoint:
    model: str
    """An id on the Hugging Face Hub, or a folder."""
    revision: str | None
    """Its commit on the Hub; None for a folder."""
    weights: str
    """A hash of the weights, the configuration and the tokenizer."""

    @classmethod
    def of(cls, model: str) -> Self:
        """The model as it is now."""
        folder = Path(model).expanduser()
        if model and folder.is_dir():
            revision = None
        elif _HUB_ID.fullmatch(model):
            folder = _download(model, None)
            revision = folder.name
        else:
            raise InputError(
                f"{quoted(model)} is neither a folder nor the id of a model on the Hugging Face Hub.",
                fix=f"Write it as in: --model {_EXAMPLE}",
            )
        _check(model, folder)
        return cls(model, revision, _hash(folder))

    def folder(self) -> Path:
        """Where the very files are that were frozen. They are downloaded if need be."""
        if self.revision is None:
            folder = Path(self.model).expanduser()
            if not folder.is_dir():
                raise InputError(
                    f"the model's folder {self.model} is not here.",
                    fix="Run this command on the machine and in the folder where the judge was frozen.",
                )
        else:
            with suppress(JudgesError):
                folder = _download(self.model, self.revision, cached=True)
                if _hash(folder) == self.weights:
                    return folder
            folder = _download(self.model, self.revision)
        if _hash(folder) != self.weights:
            fix = "Delete that folder to download it again." if self.revision else "Restore them, or freeze it again."
            raise InputError(f"the files of {self.model} are not those that were frozen.", file=folder, fix=fix)
        return folder


def require_extra(*packages: str) -> None:
    if missing := [name for name in packages if find_spec(name) is None]:
        raise NotInstalledError(
            f"an entailment model needs the extra `semantic`, and {missing[0]} is not installed.",
            fix="In a clone of judges: pip install '.[semantic]'\n"
            f"Or from anywhere: {shell_words(sys.executable)} -m pip install torch transformers",
        )


def label_places(folder: Path) -> dict[str, int]:
    """Which of the model's outputs is which."""
    labels = json.loads((folder / "config.json").read_bytes()).get("id2label", {})
    return {str(label).casefold(): int(place) for place, label in labels.items()}


def first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__)


def _check(model: str, folder: Path) -> None:
    fix = f"Choose a model for natural language inference, such as {_EXAMPLE}"
    if not any(folder.glob(_FILES[0])):
        raise InputError(f"{model} has no model.safetensors. Other weights can run code, and are not loaded.", fix=fix)
    for name in ("config.json", "tokenizer.json"):
        if not (folder / name).is_file():
            raise InputError(f"{model} has no {name}.", fix="Save the model and its tokenizer with save_pretrained.")
    with suppress(ValueError, AttributeError):
        if "entailment" in label_places(folder):
            return
    raise InputError(f'{model} is not an entailment model: its config.json has no label "entailment".', fix=fix)


def _download(model: str, revision: str | None, *, cached: bool = False) -> Path:
    require_extra("huggingface_hub")
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, revision=revision, allow_patterns=list(_FILES), local_files_only=cached))
    except Exception as error:  # The Hub's client raises its own errors, its HTTP library's and the system's.
        raise JudgesError(
            f"{model} cannot be fetched from the Hugging Face Hub: {first_line(error)}",
            fix="Check its name and the network. With no network, copy its folder here and freeze --model nli/FOLDER.",
        ) from error


def _hash(folder: Path) -> str:
    hashes = {}
    for path in (path for pattern in _FILES for path in folder.glob(pattern)):
        with path.open("rb") as file:
            hashes[path.name] = hashlib.file_digest(file, "sha256").hexdigest()
    return fingerprint(hashes)
