"""Tells from a reply's token count that the server cut the prompt, as Ollama does silently."""

import re
import secrets
from dataclasses import replace

from judges.providers.dialects import find_dialect
from judges.providers.provider import Request
from judges.replies import Reply, failure_in

_SMALLEST_CONTEXT = 128
"""A lower count is no model's context. Servers give one as a placeholder, or for a prompt that was all cached."""
_MARGIN = 0.75
"""A count under this share of `fewest_tokens` suggests a cut. The margin is for unusually thrifty tokenizers."""
_USUAL_CONTEXTS = [2**power for power in range(10, 21)]
_COUNTS_OF_A_CUT = frozenset(size + kept for size in _USUAL_CONTEXTS for kept in (-1, 0, 2, 3))
"""Ollama leaves a whole context, or half of one and half of the first four or five tokens, which it always keeps."""

_CHARACTERS_PER_TOKEN = {
    re.compile("[\u3400-\u9fff]+"): 2,  # Han
    re.compile("[\u3040-\u30ff\uac00-\ud7af]+"): 3,  # Kana and Hangul
    re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"): 6,  # Thai, Lao, Burmese and Khmer
}
"""The most, in the scripts whose words are not set apart by spaces, or hold many tokens each."""
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")


def _kind(byte: int) -> str:
    character = chr(byte)
    if byte > 127 or character.isalpha():
        return "a"
    if character.isdigit():
        return "0"
    return " " if character.isspace() else "."


_KINDS = "".join(map(_kind, range(256))).encode()
"""Turns each letter into `a`, each digit into `0`, white space into a space, and any other sign into a stop."""


def fewest_tokens(text: str) -> int:
    """About the fewest tokens that a model could make of the text.

    Tokenizers first split text into words, numbers and runs of signs, and no token spans two of them. Lengths would
    not do, since one token can hold a long run of spaces or dashes, or twenty bytes of another script.
    """
    kinds = text.encode(errors="replace").translate(_KINDS)
    words = sum(map(kinds.count, (b" a", b".a", b"0a")))
    numbers = sum(map(kinds.count, (b" 0", b".0", b"a0", b"0000")))
    # A single sign may share a token with the word after it.
    signs = sum(map(kinds.count, (b". ", b".0", b"..a")))
    if text.isascii():
        return words + numbers + signs
    dense = sum(len("".join(script.findall(text))) // most for script, most in _CHARACTERS_PER_TOKEN.items())
    counted_as_words = len(_BEYOND_ASCII.findall(text))
    return words + numbers + signs + max(0, dense - counted_as_words)


def seems_cut(request: Request, reply: Reply) -> bool:
    read = reply.input_tokens
    if request.local or read is None or read < _SMALLEST_CONTEXT:
        return False
    if read in _COUNTS_OF_A_CUT and find_dialect(request.provider).cuts_prompts:
        return True
    return read < _MARGIN * fewest_tokens(_text(request))


def for_recount(request: Request) -> Request:
    """The request with a new beginning, which no prompt cache holds. Its count grows, unless the context is full."""
    opening = " ".join(secrets.token_hex(8))
    if request.system:
        return replace(request, system=f"{opening}\n{request.system}")
    return replace(request, user=f"{opening}\n{request.user}")


def fault_in(request: Request, reply: Reply) -> str | None:
    """Why the reply can give no verdict on this request, and must not be kept."""
    return failure_in(reply) or (_advice(request, reply) if seems_cut(request, reply) else None)


def _advice(request: Request, reply: Reply) -> str:
    # A power of two, so that items of like length share one message.
    needed = max(len(_text(request).encode()) // 3, 2 * (reply.input_tokens or 0)) + (request.token_cap or 0)
    size = 2 ** needed.bit_length()
    cause = f"The server cut the prompt, and read only {reply.input_tokens:,} tokens of it."
    at_ollama = f"start it with OLLAMA_CONTEXT_LENGTH={size}, or raise num_ctx in the model's Modelfile"
    if find_dialect(request.provider).cuts_prompts:
        return f"{cause} To raise Ollama's context, {at_ollama}."
    return f"{cause} Raise its context to {size:,} tokens, or use a model with a longer one. For Ollama, {at_ollama}."


def _text(request: Request) -> str:
    return f"{request.system or ''}\n{request.user}"
