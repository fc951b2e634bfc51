"""One model's name as a match uses it: its pool of routes, and any embedded server."""

import json
import re
from collections import Counter
from dataclasses import replace
from math import inf

from robotwars_agents.models.adjustments import SAMPLING, Adjustments
from robotwars_agents.models.calls.routes import Route
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.costs.limiter import Call
from robotwars_agents.models.costs.prices import (
    LONGEST_ASSUMED,
    assumed_cost,
    longest_reply,
    usual_reply,
)
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.embedded.server import EmbeddedServer, serve
from robotwars_agents.models.exchange import Failure, Reply, Request, Streaming, Usage
from robotwars_agents.proxies import bypass_proxy_for_loopback

_OLLAMA_EFFORTS = "none", "low", "medium", "high"
_STREAM = re.compile(
    r"\b(stream_options|include_usage|stream(ing|GenerateContent)?)\b", re.IGNORECASE
)


class Endpoint:
    """Sends requests to the routes of one name, and remembers what each of them has refused."""

    def __init__(self, routes: list[Route], keys: Keys, address: str | None = None) -> None:
        self.routes = routes
        self._keys = keys
        self._address = address
        self._streaming: list[Streaming] = [
            "with usage" if route.deployment.stream else "off" for route in routes
        ]
        self._may_stream_plainly: set[int] = set()
        self._uses: Counter[int] = Counter()
        # These two are keyed by a route's index and the sampling settings as JSON.
        self._adjustments: dict[tuple[int, str], Adjustments] = {}
        self._reply_sizes: dict[tuple[int, str], tuple[int, int]] = {}  # usual and longest
        self._server: EmbeddedServer | None = None
        self._slots: dict[str, int] = {}  # of the embedded server, by warrior

    @property
    def embedded(self) -> bool:
        return self.routes[0].provider == "local"

    def load(self, warriors: int, *, progress: bool, is_background: bool) -> None:
        """Downloads and starts what the model needs, so that no deadline covers that work."""
        if self.embedded:
            model = self.routes[0].deployment.model
            path = weights.fetch(model, progress=progress)
            if is_background:  # With a server of its own, it changes no player's reply.
                self._server = EmbeddedServer(path, slots=1, cores=1)
            else:
                self._server = serve(weights.identity(model), path, warriors)
        from robotwars_agents.models.calls.attempt import prepare

        for route in self.routes:
            bypass_proxy_for_loopback(route.deployment.api_base)
            prepare(route)

    def choose(self, failures: Counter[int]) -> int:
        """The next route's index. They take turns by weight, but a retry goes to another."""
        shares = self._shares()
        default_share = max(filter(None, shares), default=1)

        def rank(index: int) -> tuple[float, ...]:
            share = shares[index]
            order = self.routes[index].deployment.order
            is_last_resort = share == 0
            turn = (self._uses[index] + 1) / (share or default_share)
            return is_last_resort, failures[index], inf if order is None else order, turn

        chosen = min(range(len(self.routes)), key=rank)
        self._uses[chosen] += 1
        return chosen

    def _shares(self) -> list[float | None]:
        """Each route's share of the calls, by the first of weight, rpm and tpm that any gives."""
        for name in "weight", "rpm", "tpm":
            shares = [getattr(route.deployment, name) for route in self.routes]
            if any(shares):
                return shares
        return [None] * len(self.routes)

    def with_defaults(self, index: int, request: Request) -> Request:
        """The request with its entry's sampling, wherever the warrior sets none of its own."""
        passed_on = self.routes[index].deployment.passed_on
        defaults = {name: passed_on[name] for name in SAMPLING if name in passed_on}
        return replace(request, sampling=defaults | request.sampling) if defaults else request

    def adjustments(self, index: int, request: Request) -> Adjustments:
        """The search for the changes that this route needs to a request's settings.

        Each set of settings has its own, so that one entrant's refusal never touches another.
        """
        key = index, json.dumps(request.sampling, sort_keys=True)
        if key not in self._adjustments:
            search = Adjustments()
            self._adjustments[key] = search
            effort = request.sampling.get("reasoning_effort", "none")
            if self.routes[index].provider == "ollama_chat" and effort not in _OLLAMA_EFFORTS:
                # LiteLLM would send any other effort as `think: false`.
                search.refused(frozenset(), [("reasoning_effort", "dropped")])
        return self._adjustments[key]

    def call(self, index: int, request: Request) -> Call:
        """What the limiter needs to know of a request."""
        route = self.routes[index]
        tokens_in = request.estimated_tokens
        tokens = tokens_in + request.sampling.get("max_tokens", 0)
        settings = json.dumps(request.sampling, sort_keys=True)
        if not route.prices:
            return Call(request.model, index, settings, tokens, likely_cost=None, highest_cost=None)
        key = index, settings
        if key not in self._reply_sizes:
            longest = longest_reply(route.deployment, request.sampling) or LONGEST_ASSUMED
            usual = usual_reply(route.deployment, request.sampling, given=None)
            self._reply_sizes[key] = usual, longest
        usual, longest = self._reply_sizes[key]
        prompt_cost = tokens_in * route.prices.input
        likely = prompt_cost + usual * route.prices.output
        highest = prompt_cost + longest * route.prices.output
        return Call(request.model, index, settings, tokens, likely, highest)

    def assumed_cost(self, index: int, request: Request, reply: Reply) -> float | None:
        """What a reply with no usage is taken to have cost, or None if its model has no price."""
        route = self.routes[index]
        if not route.prices:
            return None
        seen = Usage(input_tokens=request.estimated_tokens, output_tokens=reply.estimated_tokens)
        return assumed_cost(route.deployment, request.sampling, route.prices, seen)

    async def send(self, index: int, request: Request) -> Reply:
        from robotwars_agents.models.calls.attempt import attempt

        route = self.routes[index]
        streaming = self._streaming[index]
        if self._server:
            slot = self._slots.setdefault(request.warrior, len(self._slots))
            options = self._server.options(request, slot)
            route = replace(
                route, deployment=route.deployment.model_copy(update=self._server.target)
            )
            reply = await attempt(route, request, self._keys, options, "off")
        else:
            try:
                reply = await attempt(route, request, self._keys, {}, streaming)
            except Failure as failure:
                self._adapt_streaming(index, streaming, failure)
                raise
        reply.address = self._address
        return reply

    def _adapt_streaming(self, index: int, tried: Streaming, failure: Failure) -> None:
        """Stops streaming if that was refused, and marks the failure as one to retry.

        A stream that cannot be asked for its usage may have none, so it is used only once a whole
        reply has failed slowly.
        """
        is_refusal = failure.kind in ("request", "forbidden", "model")
        named = _STREAM.search(failure.message)
        if is_refusal and tried != "off" and named:
            self._streaming[index] = "off"
            failure.kind = "parameter"
            if tried == "with usage" and named[0] in ("stream_options", "include_usage"):
                self._may_stream_plainly.add(index)
        elif failure.is_slow and index in self._may_stream_plainly:
            self._may_stream_plainly.remove(index)
            self._streaming[index] = "plain"
