"""Stores annotators' actions, and keeps the voting pool up to date.

Actions that arrive while the disk is busy share the next transaction, so a crowd waits for one sync
and not one each. Nobody gets a reply before their action is on disk.
"""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

import numpy as np

from arena._config.study import Config
from arena._core.errors import ArenaError
from arena._core.markup import KEPT_TEXTS
from arena._folder import StudyFolder
from arena._store import criteria
from arena._store.crowd import tasks, texts, values
from arena._store.database import Row, StoreError, Transaction
from arena._voting.action import Action
from arena._voting.annotator_path import act
from arena._voting.pool import VotingPool
from arena._voting.screens import Screen, longest_text, prepare, with_html
from arena._voting.words import Words

_log = logging.getLogger(__name__)

#: After this long, a person is told to try again.
_WRITE_WAIT_SECONDS = 4.0
_MOST_PER_WRITE = 32
_REFRESH_SECONDS = 2.0
#: Looking for new critiques takes at most this share of the time, however large the study.
_REFRESH_SHARE = 0.04
#: Items' own texts take up the rest of the cache.
_MOST_PREPARED = KEPT_TEXTS // 2
#: Laying out a longer text could hold up other voters, so a thread does it.
_LONG_TEXT = 3_000


class VoteService:
    def __init__(self, folder: StudyFolder) -> None:
        self._config = folder.config
        self.words = Words(folder.path, folder.config)
        self._database = folder.database
        self._rng = np.random.default_rng()
        self._waiting: asyncio.Queue[tuple[Action, asyncio.Future[Screen | Exception]]] = asyncio.Queue()
        # Threads of their own: slow reports must not be able to take them all.
        self._writer = ThreadPoolExecutor(1)
        self._refresher = ThreadPoolExecutor(1)
        self._refreshed_at = 0.0
        self._idle = asyncio.Event()
        with self._database.write() as writing:
            _check_task(writing, folder.config)
            criteria.settle(writing, folder.config.criteria)
            #: Public. It keeps apart what a browser remembers of two studies at one address.
            self.study_key = values.random_key(writing, "study_key")
            self.cookie_secret = values.random_key(writing, "cookie_secret")
        self.pool = VotingPool(self._database, folder.config)
        self.pool.refresh()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        work = (self._keep_writing(), self._keep_refreshing(), self._prepare_texts())
        jobs = [asyncio.create_task(job) for job in work]
        try:
            yield
        finally:
            for job in jobs:
                job.cancel()

    async def handle(self, action: Action) -> Screen:
        screen = await self._submit(action)
        # Before a person is sent away, look whether critiques have just come in.
        if screen["screen"] == "exhausted" and action.verb != "resume" and await self._refresh_pool():
            told = {key: screen[key] for key in ("notice", "feedback") if screen.get(key)}
            with suppress(StoreError):  # their action is stored, so they must not be told that it failed
                screen = await self._submit(replace(action, verb="show")) | told
        if longest_text(screen) > _LONG_TEXT:
            return await asyncio.to_thread(with_html, screen, self._config)
        return with_html(screen, self._config)

    async def _submit(self, action: Action) -> Screen:
        reply = asyncio.get_running_loop().create_future()
        self._waiting.put_nowait((action, reply))
        outcome: Screen | Exception = await reply
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    async def _keep_writing(self) -> None:
        while True:
            if self._waiting.empty():
                self._idle.set()
            batch = [await self._waiting.get()]
            self._idle.clear()
            while len(batch) < _MOST_PER_WRITE and not self._waiting.empty():
                batch.append(self._waiting.get_nowait())
            actions = [action for action, _ in batch]
            outcomes = await asyncio.get_running_loop().run_in_executor(self._writer, self._write, actions)
            for (_, reply), outcome in zip(batch, outcomes, strict=True):
                if not reply.cancelled():
                    reply.set_result(outcome)

    def _write(self, actions: Sequence[Action]) -> Sequence[Screen | Exception]:
        try:
            with self._database.write(_WRITE_WAIT_SECONDS) as writing:
                return [act(writing, self._config, self.words, action, self._rng) for action in actions]
        except StoreError as error:
            _log.warning("warning: Annotators were told to try again. %s", error)
            return [error] * len(actions)
        except Exception as error:
            # One person's fault must not fail the others.
            return [error] if len(actions) == 1 else [self._write([action])[0] for action in actions]

    async def _prepare_texts(self) -> None:
        """A text's first showing costs more than a vote. So pay for it at the start, while nobody waits."""

        def read() -> list[Row]:
            with self._database.read() as reading:
                return texts.votable(reading, _MOST_PREPARED)

        with suppress(StoreError):
            for row in await asyncio.get_running_loop().run_in_executor(self._refresher, read):
                await asyncio.sleep(0.0001)  # so that requests get their turn
                await self._idle.wait()
                if max(len(text or "") for text in row) > _LONG_TEXT:
                    await asyncio.to_thread(prepare, self._config, self.words, row)
                else:
                    prepare(self._config, self.words, row)

    async def _keep_refreshing(self) -> None:
        while True:
            began = time.monotonic()
            await self._refresh_pool()
            await asyncio.sleep(max(_REFRESH_SECONDS, min(60, (time.monotonic() - began) / _REFRESH_SHARE)))

    async def _refresh_pool(self) -> bool:
        """Whether the pool changed since the call."""
        asked_at, before = time.monotonic(), self.pool.signature

        def refresh() -> None:
            if self._refreshed_at < asked_at:  # a refresh that began since then is enough
                self._refreshed_at = time.monotonic()
                self.pool.refresh()

        try:
            await asyncio.get_running_loop().run_in_executor(self._refresher, refresh)
        except StoreError as error:
            _log.warning("warning: New critiques cannot join the voting yet: %s", error)
        return self.pool.signature != before


def _check_task(transaction: Transaction, config: Config) -> None:
    task, label = config.voting.task, config.voting.label
    if label == "finds_error" and config.compare == "answers":
        raise ArenaError('label = "finds_error" asks about critiques, and compare = "answers" has none.')
    as_scores = label == "critique" or (label, config.compare) == ("answer", "answers")
    if (task == "likert" or (task == "label" and as_scores)) and tasks.has_other_scale(transaction, task):
        raise ArenaError(
            "People have given this study's texts scores on another scale, and 1 to 7 cannot be pooled with "
            f'yes or no. Change task = "{task}" back, or collect these in a study of their own.'
        )
