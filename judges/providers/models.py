"""What is known of a model before it is called: whether its name is pinned, whether it thinks, and when it retires."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

_PINNED = re.compile(
    r"20\d\d-?[01]\d-?[0-3]\d|-[01]\d[0-3]\d(?:-|$)|gemini.*-00\d$|^(?:mi|magi|code|dev)\w*tral.*-2\d[01]\d$"
    # From 4.6 on, Anthropic's ids have no date and never move.
    r"|claude-[a-z]+-(?:4[-.][6-9]|[5-9](?:[-.]\d)?)$"
)
_THINKS = re.compile(
    r"(?:^|/)o[1-9]\b|gpt-(?:[5-9]|oss)(?!.*chat)|claude-[a-z]+-[5-9]|gemini-(?:2\.5|[3-9])|grok-[4-9]"
    r"|deepseek-r\d|qwq|qwen-?3(?!.*instruct)|magistral|(?<!non-)(?:think|reason)",
    re.IGNORECASE,
)
_THINKING_PARAMETERS = ("reasoning_effort", "reasoning", "thinking", "think", "chat_template_kwargs")


def is_pinned(model: str) -> bool:
    return bool(_PINNED.search(model))


def may_think(model: str, parameters: Mapping[str, Any]) -> bool:
    """Whether it spends tokens of its cap before it replies."""
    asked = [str(parameters[name]) for name in _THINKING_PARAMETERS if name in parameters]
    if any(re.search(r"\b(?:none|disabled|False)\b", value) for value in asked):
        return False
    return bool(asked or _THINKS.search(model))


def shutdown_date(provider: str, model: str) -> date | None:
    """As the installed SDKs list it, so that an upgrade of theirs brings the news."""
    return _shutdown_dates().get(model if provider == "openrouter" else f"{provider}/{model}")


@cache
def _shutdown_dates() -> dict[str, date]:
    dates: dict[str, date] = {}
    for entry in _sdk_text("openai", "types/shared/chat_model.py").split("\n- ")[1:]:
        if day := re.search(r"shutdown\s+date:\s+(?P<date>\d{4}-\d\d-\d\d)", entry):
            models = re.findall(r'"([^"\s]+)"', entry[: day.start()])
            dates |= {f"openai/{model}": date.fromisoformat(day["date"]) for model in models}
    listed = _sdk_text("anthropic", "_data/deprecated_models.py")
    for model, start, year in re.findall(r'"(claude[^"]+)": "(\w+ \d+)\w*, (\d{4})"', listed):
        with suppress(ValueError):
            dates[f"anthropic/{model}"] = datetime.strptime(f"{start} {year}", "%B %d %Y").date()
    return dates


def _sdk_text(package: str, file: str) -> str:
    """Read and not imported: that takes seconds, and one list is only a docstring."""
    spec = find_spec(package)
    with suppress(OSError):
        return (Path(spec.origin).parent / file).read_text(encoding="utf-8") if spec and spec.origin else ""
    return ""
