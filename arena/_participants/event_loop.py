"""The one event loop on which all calls are made.

It has a thread of its own, so that plain functions work inside a notebook's running loop, and so that rate
limits and connections last from one call to the next.
"""

import asyncio
import atexit
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from arena._models.served.client import close_connections

T = TypeVar("T")

_STARTING = threading.Lock()


def start(work: Coroutine[Any, Any, T]) -> Future[T]:
    with _STARTING:
        return asyncio.run_coroutine_threadsafe(work, _loop(os.getpid()))


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    future = start(work)
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl-C, start no more calls


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """One for each process: a forked child does not have its parent's thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="arena-calls", daemon=True).start()
    return loop


@atexit.register
def _close() -> None:
    if _loop.cache_info().currsize:
        with suppress(Exception):  # the process is ending either way
            start(close_connections()).result(timeout=2)
