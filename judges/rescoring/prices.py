"""What a provider lists as the price of a call, in the tier and at the length that the call has."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from judges.providers import Request, find_dialect

Tier = tuple[tuple[str, str], ...]
"""The parameters that choose other rates than the standard ones, with their values."""

_TIER_PARAMETERS = ("service_tier", "speed", "inference_geo")
_STANDARD = frozenset({"auto", "default", "standard", "standard_only", "on_demand", "global"})
_DEARER = frozenset({"priority", "fast", "ultrafast"})
_SURCHARGES = {("anthropic", ("inference_geo", "us")): 1.1}
"""On every rate. From Anthropic's page on data residency; genai-prices lacks it."""
_CHARGED_APART = ("web_search_options", "plugins", "models", "cache_control")
"""Searches, other models to fall back on and writes to a prompt cache are not billed at the model's two rates."""


@dataclass(frozen=True)
class Price:
    """In US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1e6


@dataclass(frozen=True)
class PriceListing:
    price: Price | None = None
    context_window: int | None = None


def tier_of(request: Request, served: str | None = None) -> Tier:
    """The one that is asked for, unless a reply named a dearer one: a project can make that its default."""
    asked = {name: str(request.parameters[name]) for name in _TIER_PARAMETERS if request.parameters.get(name)}
    if served in _DEARER and _DEARER.isdisjoint(asked.values()):
        asked["service_tier"] = str(served)
    apart = [(name, "") for name in _CHARGED_APART if name in request.parameters]
    return (*((name, value) for name, value in asked.items() if value not in _STANDARD), *apart)


def in_words(tier: Tier) -> str:
    return " and ".join(f"{name}={value}" if value else name for name, value in tier)


def listing_for(request: Request, tier: Tier, input_tokens: int, *, batch: bool) -> PriceListing:
    dialect = find_dialect(request.provider)
    endpoint = "" if dialect.price_list else dialect.endpoint()
    # Long prompts have higher rates, from a round number of tokens on.
    size = 1000 * max(1, math.ceil(input_tokens / 1000))
    return _listed(dialect.price_list, endpoint, request.model, tier, size, batch and bool(dialect.batch_requests))


def is_listed_at_its_endpoint(request: Request) -> bool:
    """Another server that stands in for a provider need not charge its prices."""
    return _listed("", find_dialect(request.provider).endpoint(), request.model, (), 1000, False).price is not None


@lru_cache(maxsize=4096)
def _listed(provider: str, endpoint: str, model: str, tier: Tier, size: int, batch: bool) -> PriceListing:
    from genai_prices import Usage, calc_price

    context = dict(part for part in tier if (provider, part) not in _SURCHARGES)
    where: dict[str, Any] = {"provider_id": provider} if provider else {"provider_api_url": endpoint}
    try:
        listed = calc_price(
            Usage(input_tokens=size, output_tokens=1000),
            model.removeprefix("models/"),
            price_context=context | {"processing": "batch"} if batch else context,
            **where,
        )
    except LookupError:
        return PriceListing()
    # The package gives the standard rates for a tier that it does not know, and for a model of another's list.
    is_own = any(listed.model is own for own in listed.provider.models)
    variants = (listed.model.price_variants or ()) if is_own else ()
    if not context.items() <= {condition for variant in variants for condition in variant.when.items()}:
        return PriceListing(None, listed.model.context_window)
    factor = math.prod(_SURCHARGES.get((provider, part), 1) for part in tier)
    rates = listed.input_price * 1_000_000 / size, listed.output_price * 1000
    return PriceListing(Price(*(float(rate) * factor for rate in rates)), listed.model.context_window)
