"""One thread for all metrics that are computed in this process, and the embedded models that they share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache

from arena._core.errors import ArenaError
from arena._models.call import Ask, CallError
from arena._models.embedded.loader import LOADING, load
from arena._scorers.sample import Metric, Sample, Score


class ScorerResources:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "arena-scorers")
        self.model = cache(load)

    def metric(self, needs: tuple[str, ...], compute: Callable[[Sample], float | Score]) -> Metric:
        fatal: ArenaError | None = None
        loaded = False  # a metric's libraries load with its first sample

        def attempt(sample: Sample) -> Score:
            nonlocal fatal, loaded
            if fatal:  # the samples already queued must not each try the same download
                raise fatal
            try:
                with nullcontext() if loaded else LOADING:
                    loaded = True
                    found = compute(sample)
            except ArenaError as error:
                fatal = error
                raise
            except (ArithmeticError, MemoryError, RuntimeError, ValueError) as error:
                raise CallError(f"{type(error).__name__}: {error}") from None
            return found if isinstance(found, Score) else Score(found)

        async def score(sample: Sample, _: Ask) -> Score:
            return await asyncio.get_running_loop().run_in_executor(self._thread, attempt, sample)

        return Metric(needs, score)
