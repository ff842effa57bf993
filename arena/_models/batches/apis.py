"""Which models have a batch API. To add one, subclass `BatchApi` and list it here."""

from dataclasses import replace

from arena._models.backends import backend_for
from arena._models.batches.anthropic import AnthropicBatches
from arena._models.batches.api import BatchApi
from arena._models.batches.gemini import GeminiBatches
from arena._models.batches.openai import AzureBatches, OpenAIBatches
from arena._models.call import AnyRequest, Endpoint, Price, Request
from arena._models.served.catalog import provider_of

_BY_PROVIDER: dict[str, type[BatchApi]] = {
    "openai": OpenAIBatches,
    "azure": AzureBatches,
    "anthropic": AnthropicBatches,
    "gemini": GeminiBatches,
}


def batch_api(endpoint: Endpoint) -> type[BatchApi] | None:
    return None if backend_for(endpoint.model).in_process else _BY_PROVIDER.get(provider_of(endpoint)[0])


def batch_price(endpoint: Endpoint) -> Price | None:
    """Half the standard price. A batch has no service tier."""
    price = backend_for(endpoint.model).price(replace(endpoint, service_tier=None))
    return price.halved() if price else None


def fits_a_batch(request: AnyRequest) -> bool:
    """Only chat calls do. Embeddings cost little, and few providers take the text route in a batch."""
    return isinstance(request, Request) and request.route == "chat"
