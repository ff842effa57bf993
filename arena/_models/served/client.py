"""Loads litellm late and quietly, so that it contacts only the models named."""

import logging
import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Any


@cache
def load_litellm() -> Any:
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    # Otherwise it loads whichever .env lies above site-packages.
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.disable_hf_tokenizer_download = True
    litellm.suppress_debug_info = True
    # Its log lines repeat our messages, and may quote a key.
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
    # These are about litellm's own types, and a user can do nothing with them.
    warnings.filterwarnings("ignore", r".*using the `ReadOnly` qualifier")
    warnings.filterwarnings("ignore", r"(?s)Pydantic serializer warnings.*field_name='content'")
    return litellm


async def close_connections() -> None:
    """litellm keeps connections for later calls, and warns of those that are still open at exit."""
    if not load_litellm.cache_info().currsize:
        return
    litellm = load_litellm()
    await litellm.close_litellm_async_clients()
    litellm.in_memory_llm_clients_cache.flush_cache()


@contextmanager
def exported(environment: Mapping[str, str]) -> Iterator[None]:
    """litellm looks for keys in the process's environment, so a study's keys are put there for the run."""
    added = {name: value for name, value in environment.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
