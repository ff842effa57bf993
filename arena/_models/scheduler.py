"""Every call of a run passes through here: the one place for rate limits, retries and the budget."""

import asyncio
import math
import random
import time
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, field

from arena._models.backends import backend_for
from arena._models.budget import CUT_SHORT, Budget, CostBound
from arena._models.call import (
    LONG_REPLY,
    USUAL_REPLY,
    AnyRequest,
    Backend,
    CallError,
    Endpoint,
    Price,
    Reply,
    Request,
    prompt_tokens,
    reply_cap,
)
from arena._models.faults import Misconfigured, StopError, TransientError, Unsuitable
from arena._models.rate_limiter import FirstGoesAlone, RateLimiter

#: The wait before the second attempt. It doubles, so that eight throttled attempts outlast a minute's limit.
FIRST_WAIT_SECONDS = 0.25
_THROTTLED_FACTOR = 3
_LONGEST_WAIT_SECONDS = 60
#: A wait this long would look like a hang, so the user is told, once for each model.
_NOTABLE_WAIT_SECONDS = 5

#: An address that has never answered and refuses this many connections is wrong, or its server is down.
_REFUSED_CONNECTIONS = 3


@dataclass
class CallUsage:
    """What one job has used."""

    attempts: int = 0
    seconds: float = 0.0
    replies: list[Reply] = field(default_factory=list)


class CallScheduler:
    """`notify` gets notices for the user. `on_misconfigured` gets the reason why a model cannot be used."""

    def __init__(
        self,
        endpoints: Collection[Endpoint],
        max_cost: float | None,
        notify: Callable[[str], None],
        on_misconfigured: Callable[[str], None],
        *,
        try_one_first: bool = True,
    ) -> None:
        self.budget = Budget(max_cost)
        self._notify = notify
        self._on_misconfigured = on_misconfigured
        kinds = {backend_for(endpoint.model) for endpoint in endpoints}
        self._backends = {kind: kind(notify) for kind in kinds}
        self._slots = {endpoint: asyncio.Semaphore(endpoint.concurrency) for endpoint in endpoints}
        self._cost_bounds: dict[Endpoint, CostBound] = {}
        self._limiters = _rate_limiters(endpoints)
        self._try_one_first = try_one_first
        self._reported_waits: set[RateLimiter] = set()
        self._first_goes_alone = FirstGoesAlone()
        self._given_up: set[Endpoint] = set()

    async def ask(self, usage: CallUsage, endpoint: Endpoint, request: AnyRequest) -> Reply:
        """Raises `CallError` if this request failed, and `StopError` if the model takes no more."""
        if isinstance(request, Request) and request.shared:
            minimum = self._backend(endpoint.model).cache_minimum(endpoint) or math.inf
            start = request.prompt[: request.shared]
            if 2 * prompt_tokens(Request(start)) >= minimum:  # code takes twice the tokens of prose
                async with self._first_goes_alone.turn(endpoint, start):
                    return await self._ask(usage, endpoint, request)
        return await self._ask(usage, endpoint, request)

    async def _ask(self, usage: CallUsage, endpoint: Endpoint, request: AnyRequest) -> Reply:
        limiter = self._limiters[endpoint]
        async with self._slots[endpoint]:
            if endpoint in self._given_up:
                raise StopError
            if self._backend(endpoint.model).in_process:
                await limiter.sleep(0)  # raises if the model was stopped
                return await self._send(usage, endpoint, request)
            attempt, replies = 0, limiter.replies
            while True:
                attempt += 1
                try:
                    async with limiter.serial_until_answered() if self._try_one_first else nullcontext():
                        return await self._send_within_limits(usage, endpoint, request)
                except TransientError as fault:
                    if fault.wait:
                        limiter.pause(fault.wait)
                    if fault.wait and fault.throttled and limiter.replies > replies:
                        attempt -= 1  # other calls took its turn, which is no fault of this one
                    replies = limiter.replies
                    wait = self._wait_after(fault, endpoint, attempt)
                    if wait >= _NOTABLE_WAIT_SECONDS and limiter not in self._reported_waits:
                        self._reported_waits.add(limiter)
                        self._notify(
                            f"{endpoint.label}: a call failed ({fault}) Trying again in {wait:.0f} s."
                        )
                    await limiter.sleep(wait)

    def give_up(self, endpoint: Endpoint) -> None:
        """Start none of the calls that wait for one section's model."""
        self._given_up.add(endpoint)

    def release(self, model: str) -> None:
        """Free the memory of a model that the run no longer needs."""
        self._backend(model).release(model)

    def stop(self) -> None:
        """Start no more calls. Those in flight go on."""
        for limiter in self._limiters.values():
            limiter.stop(StopError())
        for backend in self._backends.values():
            backend.stop()

    async def close(self) -> None:
        for backend in self._backends.values():
            await backend.close()

    def _backend(self, model: str) -> Backend:
        return self._backends[backend_for(model)]

    async def _send(self, usage: CallUsage, endpoint: Endpoint, request: AnyRequest) -> Reply:
        usage.attempts += 1
        started = time.monotonic()
        try:
            reply = await self._backend(endpoint.model).send(endpoint, request)
        except StopError as reason:
            raise self._stop_model(endpoint, reason) from None
        usage.seconds += time.monotonic() - started
        usage.replies.append(reply)
        return reply

    async def _send_within_limits(self, usage: CallUsage, endpoint: Endpoint, request: AnyRequest) -> Reply:
        if endpoint not in self._cost_bounds:
            price = self._backend(endpoint.model).price(endpoint)
            self._cost_bounds[endpoint] = CostBound(endpoint, price or Price(0, 0))
        bound, limiter = self._cost_bounds[endpoint], self._limiters[endpoint]
        reserved, affordable = await self.budget.reserve(bound, request)
        cost: float | None = 0.0
        try:
            cap = reply_cap(affordable)
            counted = self._backend(endpoint.model).counted_cap(endpoint, cap) if cap else None
            expected = USUAL_REPLY if cap is None else min(cap, LONG_REPLY)
            tokens = prompt_tokens(request) + (counted or expected)
            await limiter.acquire(tokens)
            started = time.monotonic()
            reply = await self._send(usage, endpoint, affordable)
            cost = reply.cost
            bound.learn(reply)
        except TransientError as fault:
            cost = None if fault.billed else 0.0
            raise
        finally:
            self.budget.settle(reserved, cost)
        limiter.record_reply(time.monotonic() - started)
        if reply.prompt_tokens:
            limiter.adjust_tokens(reply.prompt_tokens + (counted or reply.completion_tokens or 0) - tokens)
        if affordable is not request and reply.finish_reason == "length":
            # Even a critique is dropped: under its usual cap, the model would have written more.
            self.budget.exhausted = True
            raise CallError(CUT_SHORT, "cut_off")
        return reply

    def _wait_after(self, fault: TransientError, endpoint: Endpoint, attempt: int) -> float:
        if fault.unreachable and not self._limiters[endpoint].answered and attempt >= _REFUSED_CONNECTIONS:
            reason = f"the server cannot be reached ({fault}) Check api_base, and that the server is running."
            raise self._stop_model(endpoint, Misconfigured(reason))
        if attempt >= endpoint.attempts:
            raise CallError(str(fault))
        return retry_wait(fault, attempt)

    def _stop_model(self, endpoint: Endpoint, reason: StopError) -> StopError:
        limiter = self._limiters[endpoint]
        limiter.stop(reason)
        if isinstance(reason, Unsuitable if limiter.answered else Misconfigured):
            self._on_misconfigured(f"{endpoint.label}: {reason}")
        return reason


def retry_wait(fault: TransientError, attempt: int) -> float:
    if fault.wait is not None:
        return fault.wait
    first = FIRST_WAIT_SECONDS * (_THROTTLED_FACTOR if fault.throttled else 1)
    return min(first * 2.0 ** min(attempt - 1, 16), _LONGEST_WAIT_SECONDS) * random.uniform(0.7, 1)


def _rate_limiters(endpoints: Collection[Endpoint]) -> dict[Endpoint, RateLimiter]:
    """A provider's limits are on a model and a key, however many sections use them. The lowest holds."""
    sharing = defaultdict(list)
    for endpoint in endpoints:
        sharing[endpoint.model, endpoint.api_key_env, repr(endpoint.connection)].append(endpoint)
    limiters: dict[Endpoint, RateLimiter] = {}
    for group in sharing.values():
        rpm = min((endpoint.rpm for endpoint in group if endpoint.rpm), default=None)
        tpm = min((endpoint.tpm for endpoint in group if endpoint.tpm), default=None)
        concurrency = sum(endpoint.concurrency for endpoint in group)
        limiters |= dict.fromkeys(group, RateLimiter(rpm, tpm, concurrency))
    return limiters
