"""When the next call to a model may start: within its limits, and so that providers' prefix caches apply."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import takewhile

from arena._models.call import Endpoint
from arena._models.faults import StopError

#: A wrong key or name is refused at once. A first call that takes longer need not hold up the rest.
_FIRST_CALL_SECONDS = 5
#: The shortest gap between calls that is worth a timer, and the longest needed: twice a call's CPU time.
_STAGGER_SECONDS = (0.002, 0.012)


class RateLimiter:
    def __init__(self, rpm: float | None, tpm: float | None, concurrency: int) -> None:
        self.replies = 0
        self._concurrency = concurrency
        self._fastest_reply = math.inf
        self._request_seconds = 60 / rpm if rpm else 0.0
        self._token_seconds = 60 / tpm if tpm else 0.0
        self._next_request = self._next_tokens = self._paused_until = 0.0
        self._queue = asyncio.Lock()
        self._first = asyncio.Lock()
        self._first_is_slow = False
        self._stop_reason: StopError | None = None
        self._stopped = asyncio.Event()

    @property
    def answered(self) -> bool:
        return self.replies > 0

    def stop(self, reason: StopError) -> None:
        self._stop_reason = self._stop_reason or reason
        self._stopped.set()

    async def sleep(self, seconds: float) -> None:
        """Raises `StopError` as soon as the limiter is stopped."""
        if seconds > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), seconds)
        if self._stop_reason:
            raise StopError(*self._stop_reason.args)

    @asynccontextmanager
    async def serial_until_answered(self) -> AsyncIterator[None]:
        """One attempt at a time until the model has replied, so that a wrong setting costs one call."""
        if not (self.answered or self._first_is_slow):
            try:
                await asyncio.wait_for(self._first.acquire(), _FIRST_CALL_SECONDS)
            except TimeoutError:
                self._first_is_slow = True
            else:
                try:
                    if not self.answered:
                        yield
                        return
                finally:
                    self._first.release()
        yield

    async def acquire(self, tokens: int) -> None:
        """Calls are spaced evenly, since providers enforce a minute's limit over shorter spans too."""
        async with self._queue:
            while self._seconds_to_wait() > 0:
                await self.sleep(min(self._seconds_to_wait(), 0.25))  # a reply may return tokens meanwhile
            await self.sleep(0)
            now = time.monotonic()
            self._next_request = now + max(self._request_seconds, self._stagger())
            self._next_tokens = now + tokens * self._token_seconds

    def record_reply(self, seconds: float) -> None:
        self.replies += 1
        self._fastest_reply = min(self._fastest_reply, seconds)

    def adjust_tokens(self, extra_tokens: int) -> None:
        """A call used this many more tokens than it acquired, or fewer if negative."""
        self._next_tokens += extra_tokens * self._token_seconds

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    def _stagger(self) -> float:
        """A small gap between calls, so that their replies do not all arrive, and queue for the CPU, at once.

        It is short enough that the full concurrency is still reached, so it never lowers the rate.
        """
        least, most = _STAGGER_SECONDS
        gap = 0.7 * self._fastest_reply / self._concurrency
        return min(gap, most) if least <= gap < math.inf else 0.0

    def _seconds_to_wait(self) -> float:
        return max(self._next_request, self._next_tokens, self._paused_until) - time.monotonic()


#: Providers keep a start for minutes, and an item's calls follow each other, so few need remembering.
_REMEMBERED = 1024


def shared_start(prompts: Sequence[str]) -> str:
    """The whole lines that all the prompts begin with. Each has some text after them."""
    if len(prompts) < 2:
        return ""
    lines = zip(*(prompt.rstrip().split("\n")[:-1] for prompt in prompts), strict=False)
    start = "".join(f"{alike[0]}\n" for alike in takewhile(lambda alike: len(set(alike)) == 1, lines))
    return start if start.strip() else ""


class FirstGoesAlone:
    """A start is cached only once a call with it is answered. Calls sent before that all pay in full."""

    def __init__(self) -> None:
        self._answered: dict[tuple[Endpoint, str], asyncio.Event] = {}

    @asynccontextmanager
    async def turn(self, endpoint: Endpoint, start: str) -> AsyncIterator[None]:
        answered = self._answered.get((endpoint, start))
        if answered:
            await answered.wait()
            yield
            return
        answered = self._answered[endpoint, start] = asyncio.Event()
        if len(self._answered) > _REMEMBERED:
            del self._answered[next(iter(self._answered))]
        try:
            yield
        finally:
            answered.set()
