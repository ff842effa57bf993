"""A limit on a run's spend that counts the calls in flight."""

import asyncio
from dataclasses import dataclass

from arena._models.backends import backend_for
from arena._models.call import (
    USUAL_REPLY,
    AnyRequest,
    Endpoint,
    Price,
    Reply,
    Request,
    above_thinking,
    capped,
    prompt_tokens,
    reply_cap,
)
from arena._models.faults import Postponed, StopError

CUT_SHORT = "The reply was cut short, to keep within --max-cost."


@dataclass
class CostBound:
    """The most that a call to one model should cost, judged by its cap and by its replies so far."""

    endpoint: Endpoint
    price: Price
    _longest_reply: int = 0
    _highest_cost: float = 0.0

    def most(self, request: AnyRequest) -> float:
        cap = reply_cap(request)
        if cap is None:
            return self._cost(request, backend_for(self.endpoint.model).longest_reply(self.endpoint))
        return self._cost(request, above_thinking(cap, self._thinking(request)))

    def least(self, request: AnyRequest) -> float:
        """With less than this, the reply could well be cut short."""
        return self._with_room_for(request, 2 * (self._longest_reply or USUAL_REPLY))

    def ample(self, request: AnyRequest) -> float:
        """Enough for a reply far longer than any so far. Until there is one, the same as `most`."""
        if not self._longest_reply:
            return self.most(request)
        return self._with_room_for(request, max(4 * self._longest_reply, 2 * USUAL_REPLY))

    def capped_at(self, request: Request, dollars: float) -> Request:
        """The request, with a cap that keeps its cost to `dollars`."""
        return capped(request, int((dollars - self._prompt_cost(request)) / self.price.of(0, 1)))

    def learn(self, reply: Reply) -> None:
        self._longest_reply = max(self._longest_reply, reply.completion_tokens or 0)
        self._highest_cost = max(self._highest_cost, reply.cost or 0)

    def _with_room_for(self, request: AnyRequest, reply_tokens: int) -> float:
        thinking = self._thinking(request)
        if thinking:
            reply_tokens = max(reply_tokens, thinking + 2 * USUAL_REPLY)
        return min(self.most(request), self._cost(request, reply_tokens))

    def _thinking(self, request: AnyRequest) -> int:
        return backend_for(self.endpoint.model).thinking_budget(self.endpoint, request.params)

    def _cost(self, request: AnyRequest, reply_tokens: int) -> float:
        return max(self._prompt_cost(request) + self.price.of(0, reply_tokens), self._highest_cost)

    def _prompt_cost(self, request: AnyRequest) -> float:
        return self.price.of(2 * prompt_tokens(request), 0)  # digits and code take twice the tokens of prose


class Budget:
    def __init__(self, limit: float | None) -> None:
        self.exhausted = False
        self._limit = limit
        self._spent = 0.0
        self._reserved: list[float] = []
        self._held: dict[str, float] = {}  # by the name of a batch
        self._settled = asyncio.Event()
        self._queue = asyncio.Lock()  # or cheap critics would spend it all while a costly judge waits

    async def reserve(self, bound: CostBound, request: AnyRequest) -> tuple[float, AnyRequest]:
        """Wait until the call's cost can be reserved. Returns the amount, and the request to send.

        Replies seldom come near their cap. So the last dollars go to one call at a time, with a lower cap.
        Raises `StopError` if no money is left, and `Postponed` if what is left is held for batches.
        """
        if self._limit is None or not bound.most(request):
            return 0.0, request
        async with self._queue:
            while True:
                left, amount = self._limit - self._spent - sum(self._held.values()), bound.most(request)
                if self._held and amount > left:
                    raise Postponed
                self.exhausted |= bound.least(request) > left
                if self.exhausted:
                    raise StopError
                if not self._reserved or sum(self._reserved) + amount <= left:
                    break
                self._settled.clear()
                await self._settled.wait()
        if amount > left and isinstance(request, Request):
            amount, request = left, bound.capped_at(request, left)
        self._reserved.append(amount)
        return amount, request

    def batch_share(self, bound: CostBound, request: Request, calls: int) -> tuple[float, Request] | None:
        """The amount to hold for one of so many batched calls, and the request to send. None if it must wait.

        A batch cannot be stopped part of the way, so all of it must fit at its worst. Where the calls do not
        fit at their full caps, those are lowered, or a small budget would take many small batches.
        """
        most = bound.most(request)
        if self._limit is None or not most:
            return most, request
        committed = sum(self._reserved) + sum(self._held.values())
        left = self._limit - self._spent - committed
        amount = most if most * calls <= self._limit else bound.ample(request)
        if amount > left and committed:
            return None
        if bound.least(request) > left:
            self.exhausted = True
            return None
        amount = min(amount, left)
        return amount, request if amount == most else bound.capped_at(request, amount)

    def hold(self, batch: str, amount: float) -> None:
        self._held[batch] = self.held(batch) + amount

    def held(self, batch: str) -> float:
        return self._held.get(batch, 0.0)

    def release(self, batch: str, cost: float) -> None:
        self._held.pop(batch, None)
        self._spent += cost

    def settle(self, reserved: float, cost: float | None) -> None:
        """A reply that gives no token counts is taken to have cost all that was reserved."""
        self._spent += reserved if cost is None else cost
        if reserved:
            self._reserved.remove(reserved)
            self._settled.set()
