"""The servers that speak Chat Completions: those with a usual address, and any other by its name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import SplitResult, urlsplit

from judges.providers.dialects import Dialect
from judges.providers.openai import OPENAI

# The fields of ChatCompletionRequest in Ollama's openai/openai.go. It gives one choice, and `n` can only be 1.
_OLLAMA_READS = frozenset(
    {"max_tokens", "seed", "stop", "temperature", "frequency_penalty", "presence_penalty", "top_p", "response_format"}
    | {"tools", "reasoning", "reasoning_effort", "logprobs", "top_logprobs", "stream_options", "n"}
)
_MODELFILE_SETTINGS = ("top_k", "min_p", "repeat_penalty", "repeat_last_n")


def compatible(name: str) -> Dialect:
    """The server at `NAME_BASE_URL`. Its name says nothing of its prices."""
    return replace(OPENAI, name=name, home="", price_list="", needs_key=False, cap_parameter="max_tokens")


def _ollama_url(address: str) -> SplitResult:
    """As Ollama's own client reads `OLLAMA_HOST`, which may lack a scheme, a host or a port."""
    url = urlsplit(address if "://" in address else f"http://{address}")
    if "://" not in address:
        host = url.netloc if url.hostname else f"127.0.0.1{url.netloc}"
        # The server's setting for "every interface" is no address to connect to on Windows.
        url = url._replace(netloc=re.sub(r"^0\.0\.0\.0", "127.0.0.1", host if url.port else f"{host}:11434"))
    return url._replace(path=url.path.rstrip("/").removesuffix("/v1") + "/v1")


def _ollama_ignores(parameters: Mapping[str, Any]) -> dict[str, str]:
    return {name: _at_ollama(name, value) for name, value in parameters.items() if name not in _OLLAMA_READS}


def _at_ollama(name: str, value: Any) -> str:
    """How to get what a parameter of Ollama's native API, or of another server, was meant to do."""
    in_modelfile = f"make a model with `PARAMETER {name} {value}` in its Modelfile"
    match name:
        case "max_completion_tokens" | "num_predict":
            return f"In place of {name}, give --param max_tokens={value}."
        case "think":
            effort = "medium" if value else "none"
            if isinstance(value, str):
                effort = value
            return f"In place of think, give --param reasoning_effort={effort}."
        case "num_ctx":
            return f"In place of num_ctx, start Ollama with OLLAMA_CONTEXT_LENGTH={value}, or {in_modelfile}."
        case "options" if isinstance(value, dict) and value:
            return " ".join(_at_ollama(inner, setting) for inner, setting in value.items())
        case _ if name in _OLLAMA_READS:
            return f"Give {name} as a parameter of its own."
        case _ if name in _MODELFILE_SETTINGS:
            return f"In place of {name}, {in_modelfile}."
    return f"Leave out {name}; if the prompt file sets it, give --param {name}=."


def _azure_url(address: str) -> SplitResult:
    """The v1 API of a resource, whether the portal gave its endpoint or a deployment's whole URL."""
    url = urlsplit(address)
    if url.path.rstrip("/").endswith("/v1"):
        return url
    query = "&".join(part for part in url.query.split("&") if not part.startswith("api-version="))
    return url._replace(path=re.sub(r"/openai(?:/.*)?$", "", url.path.rstrip("/")) + "/openai/v1", query=query)


GEMINI = replace(
    OPENAI,
    name="gemini",
    home="https://generativelanguage.googleapis.com/v1beta/openai",
    key_variables=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    price_list="google",
    # Its batches need files that only Google's own SDK can upload.
    batch_requests=0,
)
OPENROUTER = replace(
    OPENAI, name="openrouter", home="https://openrouter.ai/api/v1", price_list="openrouter", batch_requests=0
)
OLLAMA = replace(
    compatible("ollama"),
    home="http://127.0.0.1:11434/v1",
    url_variables=("OLLAMA_BASE_URL", "OLLAMA_HOST"),
    split_url=_ollama_url,
    batch_requests=0,
    cuts_prompts=True,
    ignores=_ollama_ignores,
)
AZURE = replace(
    OPENAI,
    name="azure",
    home="",
    url_variables=("AZURE_OPENAI_ENDPOINT", "AZURE_BASE_URL"),
    split_url=_azure_url,
    key_variables=("AZURE_OPENAI_API_KEY", "AZURE_API_KEY"),
    key_header="api-key",
    price_list="azure",
)
