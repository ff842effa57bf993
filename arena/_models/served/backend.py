"""The `Backend` for models behind an API."""

from collections.abc import Callable

from arena._models.call import AnyRequest, Backend, Endpoint, Reply
from arena._models.served import catalog, client, keys
from arena._models.served.request import ServedModel


class ServedBackend(Backend):
    in_process = False
    max_logprobs = 20  # providers list no more
    price = staticmethod(catalog.price)
    thinking_tokens = staticmethod(catalog.thinking_tokens)
    thinking_budget = staticmethod(catalog.thinking_budget)
    longest_reply = staticmethod(catalog.longest_reply)
    cache_minimum = staticmethod(catalog.cache_minimum)
    warnings = staticmethod(catalog.retirement)
    check = staticmethod(keys.check)

    def __init__(self, notify: Callable[[str], None]) -> None:
        self._notify = notify
        self._models: dict[Endpoint, ServedModel] = {}

    def counted_cap(self, endpoint: Endpoint, cap: int) -> int | None:
        if catalog.provider_of(endpoint)[0] not in ("azure", "groq"):
            return None
        return min(cap, self._model(endpoint).params.ceiling or cap)

    async def send(self, endpoint: Endpoint, request: AnyRequest) -> Reply:
        return await self._model(endpoint).send(request)

    async def close(self) -> None:
        for model in self._models.values():
            await model.close()
        await client.close_connections()

    def _model(self, endpoint: Endpoint) -> ServedModel:
        if endpoint not in self._models:
            self._models[endpoint] = ServedModel(endpoint, self._notify)
        return self._models[endpoint]
