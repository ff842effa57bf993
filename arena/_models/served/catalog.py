"""What litellm's table says of a model: its price, its thinking and its end date.

The table is read as a file. Importing litellm takes seconds, and a dry run seldom needs it.
"""

import importlib.util
import json
import re
from collections.abc import Mapping
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from arena._core.errors import ArenaError
from arena._models import suggested
from arena._models.call import Endpoint, Price
from arena._models.served.client import load_litellm

OLLAMA = ("ollama", "ollama_chat")
#: With these prefixes, litellm takes the rest of a name as it is.
PLAIN_PREFIXES = (
    *("openai", "azure", "anthropic", "gemini", "vertex_ai", "groq", "openrouter", "hosted_vllm"),
    *("mistral", "deepseek", "xai", "together_ai", *OLLAMA),
)
#: The makers whose own prices OpenRouter passes on: by its name for each, litellm's.
_MAKERS = {"openai": "openai", "anthropic": "anthropic", "google": "gemini", "x-ai": "xai"}

#: The tokens that a reasoning model gets on top of a prompt's cap.
_THINKING = 16_000
#: The budgets into which litellm turns `reasoning_effort`, for a Claude that cannot choose its own.
_CLAUDE_BUDGETS = {"minimal": 1024, "low": 1024, "medium": 2048, "high": 4096, "xhigh": 8192, "max": 16_384}
_UNLISTED_LONGEST_REPLY = 32_768
_USUAL_CACHE_MINIMUM = 1024
#: By service tier, how the names of its prices end.
_TIERS = {"flex": "_flex", "priority": "_priority", "fast": "_priority"}
_NOTICE = timedelta(days=90)


def provider_of(endpoint: Endpoint) -> tuple[str, str]:
    """The provider, and its name for the model."""
    prefix, _, name = endpoint.model.partition("/")
    if prefix in OLLAMA or (prefix in PLAIN_PREFIXES and not name.endswith("latest")):
        return prefix, name
    litellm = load_litellm()
    try:
        name, provider, *_ = litellm.get_llm_provider(
            endpoint.model, api_base=endpoint.connection.get("api_base")
        )
    except litellm.BadRequestError:
        raise ArenaError(
            f'{endpoint.label}: the model "{endpoint.model}" names no known provider. Write it as '
            f"PROVIDER/NAME, such as {suggested.LARGE}, hosted_vllm/NAME with an api_base, or local/NAME."
        ) from None
    return provider, name


def entry_of(endpoint: Endpoint) -> Mapping[str, Any]:
    """The model's entry in the table, which is empty if it has none."""
    provider, name = provider_of(endpoint)
    if not endpoint.base_model:
        return _entry(provider, name.removeprefix("responses/"))
    maker, _, model = endpoint.base_model.partition("/")
    at_own_host = _entry(provider, endpoint.base_model) or _entry(provider, model)
    return at_own_host or _entry(maker, model) or _table().get(endpoint.base_model, {})


def price(endpoint: Endpoint) -> Price | None:
    """From arena.toml, or else the table. None if it is unknown."""
    provider, name = provider_of(endpoint)
    listed = _listed_price(entry_of(endpoint), _TIERS.get(endpoint.service_tier or "", ""))
    own = endpoint.price
    if own and listed:  # the user's prices, with the provider's discount on cached tokens
        share = own.input / listed.input
        cached = own.cached_input if own.cached_input is not None else _times(listed.cached_input, share)
        return Price(own.input, own.output, cached, _times(listed.cache_write, share))
    if own:
        return own
    free = provider == "openrouter" and name.endswith(":free")
    return Price(0, 0) if free else listed


def thinking_tokens(endpoint: Endpoint) -> int:
    """The tokens to allow for a reasoning model's thinking. For any other model, 0."""
    provider, name = provider_of(endpoint)
    entry = entry_of(endpoint) or _table().get(name, {})
    if provider == "openrouter" and not entry:
        # It may be listed under another host. One that is not is new, and new models think.
        entry = _at_any_host(name.partition(":")[0]) or {"supports_reasoning": True}
    if not (entry.get("supports_reasoning") or name.endswith(":thinking")):
        return 0
    # Half, because some entries give the whole context as the longest reply.
    return min(_THINKING, int(entry.get("max_output_tokens") or 0) // 2 or _THINKING)


def thinking_budget(endpoint: Endpoint, params: Mapping[str, Any]) -> int:
    """The tokens that `params` set aside for Claude's thinking. It refuses a cap that is not above them."""
    if not params.keys() & {"thinking", "reasoning_effort"} or not is_claude(endpoint):
        return 0
    thinking = params.get("thinking")
    stated = thinking.get("budget_tokens") if isinstance(thinking, Mapping) else None
    if isinstance(stated, int):
        return stated
    adaptive = entry_of(endpoint).get("supports_adaptive_thinking")
    return 0 if adaptive else _CLAUDE_BUDGETS.get(str(params.get("reasoning_effort")), 0)


def longest_reply(endpoint: Endpoint) -> int:
    return int(entry_of(endpoint).get("max_output_tokens") or _UNLISTED_LONGEST_REPLY)


def uses_responses_route(endpoint: Endpoint) -> bool:
    """Whether it is one of OpenAI's models that take no call on the chat route."""
    provider, name = provider_of(endpoint)
    return provider in ("openai", "azure") and (
        name.startswith("responses/") or entry_of(endpoint).get("mode") == "responses"
    )


def caches_at_breakpoints(endpoint: Endpoint) -> bool:
    """OpenAI's models do from GPT-5.6 on, and they are the only ones of its that charge to write."""
    provider, name = provider_of(endpoint)
    is_openais = provider in ("openai", "azure") or (provider == "openrouter" and name.startswith("openai/"))
    charges = bool(entry_of(endpoint).get("cache_creation_input_token_cost"))
    return is_openais and charges and "gpt" in (endpoint.base_model or name)


def cache_minimum(endpoint: Endpoint) -> int | None:
    """The shortest start of a prompt, in tokens, that is cheaper when sent again. None if none is."""
    its_price = price(endpoint)
    if not is_claude(endpoint) and (its_price is None or its_price.cached_input is None):
        return None
    return int(entry_of(endpoint).get("prompt_cache_min_tokens") or _USUAL_CACHE_MINIMUM)


def is_claude(endpoint: Endpoint) -> bool:
    provider, name = provider_of(endpoint)
    hosts = ("openrouter", "bedrock", "vertex_ai", "azure_ai")
    return provider == "anthropic" or (provider in hosts and "claude" in (endpoint.base_model or name))


def end_date(endpoint: Endpoint) -> date | None:
    stated = entry_of(endpoint).get("deprecation_date")
    return date.fromisoformat(stated) if stated else None


def retirement(endpoint: Endpoint) -> list[str]:
    """A warning, if the model is retired or soon will be."""
    end = end_date(endpoint)
    if end is None or end > date.today() + _NOTICE:
        return []
    fate = f"was due to be retired on {end}" if end <= date.today() else f"will be retired on {end}"
    return [
        f"{endpoint.model} ({endpoint.label}) {fate}. A study cannot add results from a retired model. "
        f"Name one with no end date, such as {suggested.LARGE}."
    ]


@cache
def _table() -> Mapping[str, Any]:
    package: Any = importlib.util.find_spec("litellm")
    path = Path(package.origin).with_name("model_prices_and_context_window_backup.json")
    table: Mapping[str, Any] = json.loads(path.read_bytes())
    return table


def _entry(provider: str, name: str) -> Mapping[str, Any]:
    table = _table()
    if f"{provider}/{name}" in table:
        entry: Mapping[str, Any] = table[f"{provider}/{name}"]
        return entry
    if provider == "openrouter":
        maker, _, model = name.partition(":")[0].partition("/")
        model = model.replace(".", "-") if maker == "anthropic" else model
        return _entry(_MAKERS[maker], model) if maker in _MAKERS else {}
    # A model's bare name may be listed at another provider's price.
    bare = table.get(name, {})
    return bare if provider.removeprefix("text-completion-") in bare.get("litellm_provider", "") else {}


def _at_any_host(name: str) -> Mapping[str, Any]:
    ending = re.compile(rf"(^|/){re.escape(name.rpartition('/')[2])}$", re.IGNORECASE)
    entries = [entry for listed, entry in _table().items() if ending.search(listed)]
    return max(entries, key=lambda entry: bool(entry.get("supports_reasoning")), default={})


def _listed_price(entry: Mapping[str, Any], tier: str) -> Price | None:
    def per_million(name: str) -> float | None:
        # litellm lists a zero for some models whose price it does not know.
        return _times(entry.get(name + tier) or entry.get(name) or None, 1e6)

    prompt = per_million("input_cost_per_token")
    if prompt is None:
        return None
    return Price(
        prompt,
        per_million("output_cost_per_token") or 0,
        per_million("cache_read_input_token_cost"),
        per_million("cache_creation_input_token_cost"),
    )


def _times(amount: float | None, factor: float) -> float | None:
    return None if amount is None else amount * factor
