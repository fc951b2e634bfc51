"""One model's name as a match uses it: its pool of routes, and any embedded server."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from math import inf

from robotwars_agents.models.adjustments import SAMPLING, Adjustments
from robotwars_agents.models.embedded import weights
from robotwars_agents.models.embedded.server import EmbeddedServer, serve
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.routes import Route
from robotwars_agents.proxies import bypass_proxy_for_loopback


class Endpoint:
    """Sends requests to the routes of one name, and remembers what each of them has refused."""

    late_attempts = 3  # Few, since a provider may bill a reply that nobody waited for.

    def __init__(self, routes: list[Route], keys: Keys) -> None:
        self.routes, self._keys = routes, keys
        self.has_answered = False
        self._uses = Counter[int]()
        self._adjustments: dict[tuple[int, str], Adjustments] = defaultdict(Adjustments)
        self._server: EmbeddedServer | None = None
        self._slots: dict[str, int] = {}

    @property
    def embedded(self) -> bool:
        return self.routes[0].provider == "local"

    def load(self, warriors: int, *, progress: bool) -> None:
        """Downloads and starts what the model needs, so that no deadline covers that work."""
        if self.embedded:
            model = self.routes[0].deployment.model
            path = weights.fetch(model, progress=progress)
            self._server = serve(weights.identity(model), path, warriors)
        from robotwars_agents.models.attempt import prepare

        for route in self.routes:
            bypass_proxy_for_loopback(route.deployment.api_base)
            prepare(route)

    def choose(self, failures: Counter[int]) -> int:
        """The next route's index. They take turns by weight, but a retry goes to another."""
        pool = [route.deployment for route in self.routes]
        shares = ([getattr(each, key) for each in pool] for key in ("weight", "rpm", "tpm"))
        weighted = next((found for found in shares if any(found)), [None] * len(pool))

        def rank(index: int) -> tuple[float, ...]:
            weight, order = weighted[index], pool[index].order
            turn = (self._uses[index] + 1) / (weight or max(filter(None, weighted), default=1))
            return weight == 0, failures[index], inf if order is None else order, turn

        self._uses[chosen := min(range(len(pool)), key=rank)] += 1
        return chosen

    def with_defaults(self, index: int, request: Request) -> Request:
        """The request with its entry's sampling, wherever the warrior sets none of its own."""
        passed_on = self.routes[index].deployment.passed_on if request.with_params else {}
        defaults = {name: passed_on[name] for name in SAMPLING if name in passed_on}
        return replace(request, sampling=defaults | request.sampling) if defaults else request

    def adjustments(self, index: int, request: Request) -> Adjustments:
        """Kept for each set of settings, so that one entrant's refusal never touches another."""
        return self._adjustments[index, json.dumps(request.sampling, sort_keys=True)]

    async def send(self, index: int, request: Request) -> Reply:
        from robotwars_agents.models.attempt import attempt

        if self._server:
            route = self._server.reroute(self.routes[index])
            slot = self._slots.setdefault(request.warrior, len(self._slots))
            return await attempt(route, request, self._keys, self._server.options(request, slot))
        return await attempt(self.routes[index], request, self._keys, {})
