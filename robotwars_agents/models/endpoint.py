"""One model as a match uses it: its route, and any embedded server."""

from dataclasses import replace

from robotwars_agents.models.embedded import weights
from robotwars_agents.models.embedded.server import EmbeddedServer, serve
from robotwars_agents.models.exchange import Reply, Request
from robotwars_agents.models.keys import Keys
from robotwars_agents.models.routes import Route


class Endpoint:
    """Sends requests to one model, and remembers which parameters it has refused."""

    late_attempts = 3  # Few, since a provider may bill a reply that nobody waited for.

    def __init__(self, route: Route, keys: Keys) -> None:
        self.route, self._keys = route, keys
        self.refused: set[str] = set()
        self.has_answered = False
        self._server: EmbeddedServer | None = None
        self._slots: dict[str, int] = {}

    @property
    def embedded(self) -> bool:
        return self.route.provider == "local"

    def load(self, warriors: int, *, progress: bool) -> None:
        """Downloads and starts what the model needs, so that no deadline covers that work."""
        if self.embedded:
            path = weights.fetch(self.route.params.model, progress=progress)
            self._server = serve(weights.identity(self.route.params.model), path, warriors)
        from robotwars_agents.models.attempt import prepare

        prepare(self.route)

    def accepted(self, request: Request) -> Request:
        """The request without the parameters that this model has refused."""
        sampling = {
            key: value for key, value in request.sampling.items() if key not in self.refused
        }
        return replace(request, sampling=sampling)

    async def send(self, request: Request) -> Reply:
        from robotwars_agents.models.attempt import attempt

        if self._server:
            route = self._server.reroute(self.route)
            slot = self._slots.setdefault(request.warrior, len(self._slots))
            options = self._server.options(request, slot)
            return await attempt(route, request, self._keys, **options)
        return await attempt(self.route, request, self._keys)
