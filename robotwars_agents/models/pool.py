"""The models that runs share, with their keys and limits."""

import asyncio
import gc
import secrets
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module
from math import inf

from robotwars_agents.errors import InputError, Warn, log, option
from robotwars_agents.models.calls.endpoint import Endpoint
from robotwars_agents.models.calls.routes import Route, resolve
from robotwars_agents.models.config.keys import Keys
from robotwars_agents.models.config.models_file import AGENT, ModelsFile
from robotwars_agents.models.config.providers import AGENT_SERVERS, address_digest
from robotwars_agents.models.costs.limiter import Limiter
from robotwars_agents.models.costs.prices import priced_as, prices_of
from robotwars_agents.models.embedded.weights import is_embedded
from robotwars_agents.models.limits import Limits, Spend


class ModelPool:
    """The models that runs share.

    Add each model, `load` them, and then call them through a `ModelClient` on one event loop.
    """

    def __init__(
        self, limits: Limits, models_file: ModelsFile, warn: Warn, *, awaited: bool = False
    ) -> None:
        """`awaited` says that the event loop is the host program's."""
        self.id = secrets.token_hex(8)
        self.limits = limits
        self.models_file = models_file
        self.is_awaited = awaited
        self.keys = Keys(warn)
        self.limiter = Limiter(limits, models_file)
        self.warn = warn
        self.endpoints: dict[str, Endpoint] = {}
        self._capacities: dict[str, int] = {}
        self.embedded_queue = asyncio.Lock()
        self.is_background = False
        self.answered: set[str] = set()  # the models and agents that have given a reply
        # The rest is what has been learnt of agents and their own calls.
        self.unreadable_replies: Counter[str] = Counter()  # by agent
        self.readable_agents: set[str] = set()
        self.inner_spending: dict[tuple[str, str], Spend] = defaultdict(Spend)  # by agent and model
        self.refuses_usage: set[str] = set()  # addresses that refuse to give a stream's usage
        self.priced_as = cache(partial(priced_as, models_file))

    def in_the_background(self) -> "ModelPool":
        """A pool under the same limiter, for calls that must not affect this pool's calls."""
        pool = ModelPool(self.limits, self.models_file, log.warning)
        pool.limiter = self.limiter
        pool.is_background = True
        return pool

    def add(self, model: str) -> None:
        """Finds a model's routes. Raises InputError if the model could not be called."""
        if model in self.endpoints:
            return
        deployments = self.models_file.deployments(model)
        routes = [resolve(each, self.keys) for each in deployments]
        for route in routes:
            for warning in route.deployment.warnings:
                self.warn(warning)
        if self.limits.max_cost is not None:
            _check_cost_can_be_known(model, routes)
        self.endpoints[model] = Endpoint(routes, self.keys, address_digest(deployments))

    def add_users_code(self) -> None:
        """Learns the secrets that a user's code could read, so that its output can be redacted."""
        self.keys.add_environment()
        for name, value in self.models_file.values():
            self.keys.add_if_private(name, value)

    def has_price(self, model: str) -> bool:
        """Whether the cost of a call is known in advance. This needs no key."""
        return all(map(prices_of, self.models_file.deployments(model)))

    def is_free(self, model: str) -> bool:
        """Whether this model's calls are known to cost nothing."""
        prices = map(prices_of, self.models_file.deployments(model))
        return all(each and each.is_free for each in prices)

    def capacity(self, models: Iterable[str]) -> int:
        """How many calls to these models can be in flight at once."""
        most = self.limits.concurrency
        wanted = set(models)
        for model in wanted - self._capacities.keys():
            self._capacities[model] = sum(
                1 if is_embedded(each.model) else (each.max_parallel_requests or most)
                for each in self.models_file.deployments(model)
            )
        return min(most, sum(self._capacities[model] for model in wanted))

    def has_room_beside(self, model: str, calls: int) -> bool:
        """Whether each server of this model can take one more call while `calls` are in flight."""
        limits = [each.max_parallel_requests for each in self.models_file.deployments(model)]
        return all(limit is None or limit > calls for limit in limits)

    def load(self, models: Iterable[str], progress: bool = False) -> None:
        """Blocks while these models load. Name a model once for each warrior that uses it."""
        for model, warriors in Counter(models).items():
            if model in self.endpoints:
                self.endpoints[model].load(
                    warriors, progress=progress, is_background=self.is_background
                )
            elif model.startswith(AGENT) and sys.modules.keys() & {"openai", "anthropic"}:
                # Its calls will need prices, and no deadline should cover that slow import.
                import_module("robotwars_agents.models.costs.usage")


def _check_cost_can_be_known(model: str, routes: list[Route]) -> None:
    """Raises InputError if a dollar cap could not be kept for this model."""
    if any(route.provider in AGENT_SERVERS for route in routes):
        raise InputError(
            f"{option('max_cost')} cannot be kept, since the model calls of {model} cannot be "
            f"seen; use {option('max_calls')} with {option('max_cost', inf)}"
        )
    if not all(route.priced for route in routes):
        raise InputError(
            f"{option('max_cost')} needs a price for {model}; in a models file, give it "
            "input_cost_per_token and output_cost_per_token, or a base_model whose price is known. "
            "To cap its calls instead, use "
            f"{option('max_calls')} with {option('max_cost', inf)}"
        )


def reduce_garbage_collection() -> None:
    """Makes garbage collections rarer and shorter. Call it once the models are loaded.

    It affects the whole process, so never call it inside a host program.
    """
    gc.freeze()  # Sweeping all that LiteLLM imported would stall the calls in flight.
    gc.set_threshold(20_000)  # Most of what a call allocates lives until its reply.
