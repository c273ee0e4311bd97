"""Reads prompts: the shipped ones by name, TOML and plain text files, and LongMemEval's script."""

import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from judges.bundled import bundled
from judges.errors import InputError
from judges.files import read_text
from judges.frozen.lock_file import bare_name
from judges.frozen.longmemeval import official_prompt
from judges.frozen.prompt import Prompt
from judges.wording import listing, quoted

DEFAULT_PROMPT = "balanced"
YES_OR_NO = {"format": "word", "choices": {"yes": 1, "no": 0}}


def shipped_prompts() -> list[Prompt]:
    """Every version of every prompt that comes with the package, the oldest first."""
    return [_parse(file, name) for name, file in _shipped_files().items()]


def shipped_prompt(name: str) -> Prompt | None:
    """`name@version`, or the newest version of a bare name."""
    found = [(full, file) for full, file in _shipped_files().items() if name in (full, bare_name(full))]
    if not found:
        return None
    full_name, file = found[-1]
    return _parse(file, full_name)


def load_prompt(
    source: str | Path = DEFAULT_PROMPT, *, reply: Mapping[str, Any] | None = None, allow_edited: bool = False
) -> Prompt:
    """A shipped prompt or a file. `reply` stands in for the `[reply]` table, which a plain text file needs."""
    path = Path(source)
    prompt = shipped_prompt(source) if isinstance(source, str) else None
    if prompt is None and not _exists(path):
        raise InputError(
            f"there is no prompt or file named {quoted(source, 200)}.",
            fix=f"Give a file, or one of {listing(list(_shipped_files()), 10)}.",
        )
    if prompt is None and path.suffix.lower() == ".py":
        prompt = official_prompt(_text(path), path, allow_edited=allow_edited)
    if prompt is None:
        return _parse(path, path.name, reply)
    return _validated({**prompt.model_dump(), "reply": reply}, path) if reply else prompt


def is_template(source: str) -> bool:
    """Whether this is a prompt's own text, and not the name of one or of a file."""
    return ("{" in source or "\n" in source) and not _exists(Path(source))


def plain_text_of(source: str | Path) -> str | None:
    """What the file holds, if it is a prompt in plain text."""
    path = Path(source)
    is_shipped = isinstance(source, str) and shipped_prompt(source) is not None
    return None if is_shipped or path.suffix.lower() in (".py", ".toml") or not _exists(path) else _text(path)


def prompt_of_text(text: str, name: str, reply: Mapping[str, Any] | None = None) -> Prompt:
    """The prompt that a text file of this content gives. One that asks for yes or no needs no `reply`."""
    written = _fields_of_text(_with_unix_newlines(text.removeprefix("\ufeff")))
    fields = {"name": name, **written, **({"reply": reply} if reply else {})}
    if "reply" not in fields and not {"yes", "no"} <= set(re.findall(r"\w+", text.lower())):
        fix = 'Ask for yes or no, or give the format, as in reply={"format": "word", "choices": {"good": 1, "bad": 0}}.'
        raise InputError("the prompt does not say how to read the model's reply.", file=name, fix=fix)
    return _validated({"reply": YES_OR_NO, **fields}, Path(name))


def _exists(path: Path) -> bool:
    return os.path.exists(path)  # noqa: PTH110 (`Path.exists` raises on a name that is too long for a file)


def _shipped_files() -> dict[str, Path]:
    files = sorted(bundled("prompts").glob("*/[0-9]*.toml"), key=lambda file: (file.parent.name, int(file.stem)))
    return {f"{file.parent.name}@{file.stem}": file for file in files}


def _text(path: Path) -> str:
    return _with_unix_newlines(read_text(path))


def _with_unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parse(path: Path, name: str, reply: Mapping[str, Any] | None = None) -> Prompt:
    fields = {"name": name, **_fields(path), **({"reply": reply} if reply else {})}
    if "reply" not in fields:
        raise InputError(
            "the prompt does not say how to read the model's reply.",
            file=path,
            fix="Give the format as options, as in: --reply word --choice yes=1 --choice no=0\n"
            "A TOML prompt can hold it in a [reply] table.",
        )
    return _validated(fields, path)


def _fields(path: Path) -> dict[str, Any]:
    text = _text(path)
    if path.suffix.lower() == ".toml":
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"is not valid TOML: {error}.", file=path, fix="Put text of several lines between ''' marks."
            ) from error
    return _fields_of_text(text)


def _fields_of_text(text: str) -> dict[str, Any]:
    # Some editors save prompt.toml as prompt.toml.txt.
    with suppress(ValueError, RecursionError):
        fields = tomllib.loads(text)
        if "template" in fields or "routes" in fields:
            return fields
    return {"template": text.rstrip("\n")}


def _validated(fields: Mapping[str, Any], path: Path) -> Prompt:
    try:
        return Prompt.model_validate(fields)
    except ValidationError as error:
        problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        said = "is not a key of a prompt" if problem["type"] == "extra_forbidden" else problem["msg"]
        if problem["loc"] in (("reply", "template"), ("reply", "system")):
            said = "belongs above the [reply] line"
        raise InputError(
            f"{said[0].lower()}{said[1:]}.".removeprefix("value error, "),
            file=path,
            place=".".join(str(part + 1 if isinstance(part, int) else part) for part in problem["loc"]),
            fix="A prompt has a template with placeholders such as {{answer}}, and a [reply] table. "
            "For an example, run: judges list strict",
        ) from error
