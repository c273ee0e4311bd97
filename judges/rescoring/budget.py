"""What calls cost, and how much may be spent."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from judges.errors import InputError
from judges.providers import Request, find_dialect
from judges.replies import Reply
from judges.rescoring.prices import Price, in_words, listing_for, tier_of
from judges.wording import listing, shell_words

OVER_BUDGET = "the cost limit was reached"

_BYTES_PER_TOKEN = 4
_TEMPLATE_TOKENS = 100
_USUAL_REPLY = 150
"""Tokens in an excerpt, a short reason and a verdict."""


class Tokens(NamedTuple):
    sent: int
    received: int


def estimated_tokens(request: Request) -> Tokens:
    """It is rough: each model has its own tokenizer, and some think before they reply."""
    return Tokens(_size(request) // _BYTES_PER_TOKEN + 1, min(request.token_cap or _USUAL_REPLY, _USUAL_REPLY))


def price_options(models: Iterable[str], price: str) -> str:
    """By name, since a bare price would replace the listed prices of a panel's other members too."""
    return " ".join(f"--price {shell_words(f'{model}={price}')}" for model in models)


def _price_names(request: Request) -> tuple[str, ...]:
    """The names under which a price may be given for it, the most exact first."""
    return request.full_model, request.model, request.provider, ""


def _size(request: Request) -> int:
    return len(f"{request.system or ''}{request.user}{request.parameters}".encode())


class Budget:
    """Counts what is spent, over all the rescoring that it is given to.

    `prices` are by model or by provider, and the one under "" serves every other. Without one, a model's price
    comes from the package genai-prices.
    """

    def __init__(self, limit: float | None = None, prices: Mapping[str, Price] | None = None) -> None:
        self.limit = limit
        self.prices = dict(prices or {})
        self.spent = 0.0
        self._dearest: dict[str, float] = {}
        self._past_their_cap: set[str] = set()
        self._served_as: dict[str, str | None] = {}
        """By judge, the service tier that its last direct reply named."""

    def price(self, request: Request, reply: Reply | None = None, *, batch: bool = False) -> Price | None:
        """Of the call that gave the reply; without one, of the judge's next call."""
        given = next((self.prices[name] for name in _price_names(request) if name in self.prices), None)
        if given:
            return given
        served = reply.tier if reply else self._served_as.get(request.judge)
        sent = (reply.input_tokens if reply else None) or estimated_tokens(request).sent
        return listing_for(request, tier_of(request, served), sent, batch=batch).price

    def missing_tier_price(self, request: Request) -> str | None:
        """Why the limit cannot be kept, if the judge turned out to be served in a tier with no listed price."""
        served = self._served_as.get(request.judge)
        if served is None or self.price(request):
            return None
        options = price_options([request.full_model], "IN:OUT")
        return (
            f"{request.model} is served in the {served} tier, which has no known price. --max-cost needs one: {options}"
        )

    def unpriced(self, requests: Iterable[Request], *, batch: bool = False) -> list[str]:
        return sorted({request.full_model for request in requests if self.price(request, batch=batch) is None})

    def unused_prices(self, requests: Iterable[Request]) -> list[str]:
        """Notes on prices whose name may be mistyped, where a model is left with another price."""
        named = set(self.prices) - {""}
        names_by_model = {request.full_model: _price_names(request) for request in requests if not request.local}
        others = sorted(model for model, names in names_by_model.items() if named.isdisjoint(names))
        unused = sorted(named.difference(*names_by_model.values())) if others else []
        return [f"The price given for {name} does not apply to {listing(others)}." for name in unused]

    def require_prices(self, requests: Iterable[Request]) -> None:
        """A limit can be kept only for models whose price is known."""
        lacking = [request for request in requests if self.limit is not None and self.price(request) is None]
        if unpriced := self.unpriced(lacking):
            tiers = sorted(set(filter(None, (in_words(tier_of(request)) for request in lacking))))
            under = f" with {listing(tiers)}" if tiers else ""
            raise InputError(
                f"no price is known for {listing(unpriced)}{under}, so --max-cost cannot be enforced.",
                fix="Give it in dollars for a million input and output tokens, or 0:0 if it is free, as in: "
                + price_options(unpriced, "2.5:10"),
            )

    def cost(self, request: Request, reply: Reply | None = None, *, batch: bool = False) -> float | None:
        """By the reply's usage; an estimate before the call, and where the server reports none."""
        price = self.price(request, reply, batch=batch)
        if price and reply and reply.input_tokens is not None:
            return price.of(reply.input_tokens, reply.output_tokens or 0)
        sent, usual = estimated_tokens(request)
        written = len(reply.text.encode()) // _BYTES_PER_TOKEN if reply else 0
        return price.of(sent, max(usual, written)) if price else None

    def worst_cost(self, request: Request, *, batch: bool = False) -> float:
        """What must be left for a call to go: its whole token cap, and no less than the judge's dearest call so far."""
        price = self.price(request, batch=batch)
        sent, usual = estimated_tokens(request)
        return max(price.of(sent, request.token_cap or usual) if price else 0.0, self._dearest.get(request.judge, 0.0))

    def ceiling(self, request: Request, *, batch: bool = False) -> float:
        """What a call under way may yet cost. No token is shorter than a byte, and no reply outgrows the context."""
        most = _size(request) + _TEMPLATE_TOKENS
        at_most = Reply(input_tokens=most, tier=self._served_as.get(request.judge))
        price = self.price(request, at_most, batch=batch) if self.limit is not None else None
        if price is None:
            return 0.0
        longest = self._cap(request) or listing_for(request, (), most, batch=batch).context_window
        if price.output and not longest:
            return math.inf
        asked_for = request.parameters.get("n")
        replies = asked_for if isinstance(asked_for, int) else 1
        dearest = price.of(most, replies * (longest or 0))
        return max(dearest, self.worst_cost(request, batch=batch))

    def cap_advice(self, request: Request) -> str | None:
        """For a call that holds others back. None if a cap would not help."""
        price = self.price(request)
        if self._cap(request) or not (price and price.output):
            return None
        slower = "so fewer calls go at once, to stay within --max-cost."
        if request.token_cap:
            return f"{request.model} has written more than its token cap allows, {slower}"
        cap = f"--param {find_dialect(request.provider).cap_parameter}=4096"
        return f"{request.model} has no token cap, {slower} To speed it up, freeze the judge with one, as in: {cap}"

    def has_seen(self, request: Request) -> bool:
        return request.judge in self._dearest

    def affords(self, cost: float) -> bool:
        return self.limit is None or self.spent + cost <= self.limit

    def charge(self, request: Request, reply: Reply, *, batch: bool = False) -> None:
        if self.limit is None or not reply.is_billed:
            return
        if reply.tier and not batch:
            self._served_as[request.judge] = reply.tier
        cost = self.cost(request, reply, batch=batch) or 0.0
        if reply.input_tokens is None:
            cost = max(cost, self.worst_cost(request, batch=batch))
        self.spent += cost
        self._dearest[request.judge] = max(cost, self._dearest.get(request.judge, 0.0))
        if (reply.output_tokens or 0) > (request.token_cap or math.inf):
            self._past_their_cap.add(request.judge)

    def _cap(self, request: Request) -> int | None:
        """Some servers ignore a cap, or leave thinking out of it."""
        return None if request.judge in self._past_their_cap else request.token_cap
