"""A round of the live arena: two critics write, the visitor votes, and then the judge is asked.

It knows nothing of Gradio. All its coroutines run on one event loop.
"""

import asyncio
import logging
import random
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from arena._core.errors import ArenaError
from arena._core.records import CRITIQUES, SCORES, VERDICTS, Kind, Role, fingerprint
from arena._core.text import storable
from arena._folder import StudyFolder
from arena._models.backends import backend_for
from arena._models.faults import StopError
from arena._models.scheduler import CallScheduler
from arena._participants.case import Attempt, Case, Row, Text, given_item
from arena._participants.critic import Critic
from arena._participants.judge import Judge
from arena._participants.respondent import Respondent
from arena._prompts.blinding import about
from arena._run.participant_ids import ParticipantIds
from arena._store.crowd import people, rounds
from arena._store.crowd.people import Identity, Person
from arena._store.database import Transaction
from arena._store.participants import register

_log = logging.getLogger(__name__)

T = TypeVar("T")

LONGEST_TEXT = 4_000
#: How many rounds a visitor may start in `_RATE_SECONDS`.
ROUNDS_EACH = 10
MOST_AT_ONCE = 32
_RATE_SECONDS = 600
#: What a round counts for, against the cap, if one of its models has no known price.
UNPRICED_ROUND = 0.02


class Refused(Exception):
    """Its argument is a key in the words' `play` section."""


@dataclass(frozen=True)
class Entrant:
    """A critic or the judge."""

    id: int
    name: str
    respondent: Respondent

    @property
    def is_priced(self) -> bool:
        return all(backend_for(each.model).price(each) is not None for each in self.respondent.endpoints)


@dataclass
class Round:
    """It stays on the server. Sides are in the order shown."""

    visitor: Person
    item_id: str
    item: Row
    sides: Sequence[Entrant]
    #: None until that side has written.
    texts: list[str | None]
    shown_at: float | None = None
    vote: str | None = None


class LiveArena:
    def __init__(self, folder: StudyFolder, max_cost: float) -> None:
        config = folder.config
        self._database, self._max_cost = folder.database, max_cost
        self._needs_answer = config.compare == "critiques"
        with self._database.write() as writing:
            study = ParticipantIds(writing, writing=False).context(folder)
            self.critics = [
                _enter(writing, "critic", name, Critic.in_study(section, f"critics.{name}", study))
                for name, section in config.critics.items()
                if name not in config.retired
            ]
            judges = [
                _enter(writing, "rater", name, Judge.in_study(section, f"judges.{name}", study), "judge")
                for name, section in list(config.judges.items())[:1]
            ]
        self.judge = next(iter(judges), None)
        self.entrants = [*self.critics, *judges]
        sample = Case(given_item({"question": "?", "answer": "."}), [Text("a"), Text("b")])
        for entrant in self.entrants:
            entrant.respondent.calls(sample)  # a prompt that needs other columns is told now
            for endpoint in entrant.respondent.endpoints:
                backend_for(endpoint.model).check(endpoint)
        self._scheduler = self._new_scheduler()
        #: How much of the stored spend the scheduler's budget has counted.
        self._counted = 0.0
        self._starts = deque[tuple[float, str]]()
        self._playing = set[str]()
        self._work = set[asyncio.Future[Any]]()

    async def begin(self, browser: str, question: str, answer: str) -> tuple[Round, "asyncio.Future[None]"]:
        """The round, and the writing of its texts, which goes on even if the visitor leaves."""
        question, answer = storable(question).strip(), storable(answer).strip() if self._needs_answer else ""
        if not question or (self._needs_answer and not answer):
            raise Refused("incomplete")
        if max(len(question), len(answer)) > LONGEST_TEXT:
            raise Refused("too_long")
        self._admit(browser)
        try:
            round_ = await self._open(browser, question, answer or None)
        except BaseException:
            self._playing.discard(browser)
            raise
        writing = self._keep(asyncio.ensure_future(self._write_both(round_)))
        writing.add_done_callback(lambda _: self._playing.discard(browser))
        return round_, writing

    async def vote(self, round_: Round | None, winner: str) -> "asyncio.Future[list[Row]]":
        """Store the vote. Then the judge is asked: the result has its row for each order, or each text."""
        if round_ is None or round_.shown_at is None or round_.vote:
            raise Refused("expired")
        round_.vote = winner
        a, b = round_.sides
        vote: dict[str, object] = {
            "critic_a": a.id,
            "critic_b": b.id,
            "rater": round_.visitor.id,
            "winner": winner,
        }
        vote |= {"ordering": "shown", "status": "ok", "seconds": time.time() - round_.shown_at}
        try:
            if not await self._write(
                lambda writing: rounds.add_rows(writing, round_.item_id, VERDICTS, [vote])
            ):
                raise Refused("expired")
        except ArenaError:
            round_.vote = None  # so that they can try again
            raise
        return self._keep(asyncio.ensure_future(self._judge(round_)))

    async def standings(self) -> list[tuple[str, Counter[float]]]:
        """Each critic's wins (1), ties (0.5) and losses (0), by visitors' votes. The best comes first."""

        def read() -> dict[str, Counter[float]]:
            records: dict[str, Counter[float]] = {}
            with self._database.read() as reading:
                for a, b, winner in rounds.votes(reading):
                    outcome = {"a": 1.0, "b": 0.0}.get(winner, 0.5)
                    records.setdefault(a, Counter())[outcome] += 1
                    records.setdefault(b, Counter())[1 - outcome] += 1
            return records

        records = await asyncio.to_thread(read)
        return sorted(records.items(), key=lambda each: (-win_rate(each[1]), each[0]))

    def _admit(self, browser: str) -> None:
        now = time.monotonic()
        while self._starts and self._starts[0][0] < now - _RATE_SECONDS:
            self._starts.popleft()
        if browser in self._playing or sum(who == browser for _, who in self._starts) >= ROUNDS_EACH:
            raise Refused("too_often")
        # Anyone can pose as a new visitor, so there is a limit on all of them together.
        if len(self._playing) >= MOST_AT_ONCE or len(self._starts) >= ROUNDS_EACH * MOST_AT_ONCE:
            raise Refused("full")
        self._starts.append((now, browser))
        self._playing.add(browser)

    async def _open(self, browser: str, question: str, answer: str | None) -> Round:
        sides = random.sample(self.critics, 2)
        asked = [*sides, self.judge] if self.judge else sides
        flat_cost = 0.0 if all(entrant.is_priced for entrant in asked) else UNPRICED_ROUND
        budget = self._scheduler.budget

        def store(writing: Transaction) -> tuple[Person, str, float]:
            if budget.exhausted or round(rounds.spent(writing) + flat_cost, 9) > self._max_cost:
                raise Refused("spent")
            rounds.spend(writing, flat_cost)
            who = Identity("play", browser)
            visitor = people.person(writing, who) or people.add(writing, who)
            return visitor, rounds.add(writing, visitor, question, answer), rounds.spent(writing)

        visitor, item_id, spent = await self._write(store)
        # What earlier starts and other servers have spent counts too.
        budget.release("", max(spent - self._counted, 0))
        self._counted = max(spent, self._counted)
        item = given_item({"item_id": item_id, "question": question, "answer": answer})
        return Round(visitor, item_id, item, sides, [None, None])

    async def _write_both(self, round_: Round) -> None:
        async def write(place: int, side: Entrant) -> Row:
            row = await self._ask(side, Case(round_.item))
            round_.texts[place] = row.get("critique")
            return {**row, "critic": side.id}

        rows = await asyncio.gather(*(write(*each) for each in enumerate(round_.sides)))
        if not await self._write(lambda writing: rounds.add_rows(writing, round_.item_id, CRITIQUES, rows)):
            raise Refused("expired")
        if None in round_.texts:
            raise Refused("spent" if self._scheduler.budget.exhausted else "failed")
        round_.shown_at = time.time()

    async def _judge(self, round_: Round) -> list[Row]:
        judge = self.judge
        if judge is None:
            return []
        assert isinstance(judge.respondent, Judge)
        (a, b), of_pairs = round_.sides, judge.respondent.mode.compares_pairs
        texts = [
            Text(text or "", side.name, about(round_.item))
            for text, side in zip(round_.texts, round_.sides, strict=True)
        ]
        cases = [texts, texts[::-1]] if of_pairs else [texts[:1], texts[1:]]
        answers = await asyncio.gather(*(self._ask(judge, Case(round_.item, shown)) for shown in cases))
        keys: list[Row] = [
            {"critic_a": first.id, "critic_b": second.id, "ordering": "paired"}
            if of_pairs
            else {"critic": first.id, "higher_is_better": 1}
            for first, second in ((a, b), (b, a))
        ]
        rows = [{**answer, **key, "rater": judge.id} for answer, key in zip(answers, keys, strict=True)]
        table = VERDICTS if of_pairs else SCORES
        await self._write(lambda writing: rounds.add_rows(writing, round_.item_id, table, rows))
        return answers

    async def _ask(self, entrant: Entrant, case: Case) -> Row:
        """One scheduler takes every call, so that one budget covers them all, and a model is loaded once."""
        attempt, scheduler = Attempt(case), self._scheduler
        try:
            [row] = await attempt.make(entrant.respondent.answer, scheduler.ask)
        except (StopError, ArenaError) as reason:
            row = {"status": "error", "error": str(reason) or "The live arena's budget is spent."}
            if (
                isinstance(reason, StopError)
                and scheduler is self._scheduler
                and not scheduler.budget.exhausted
            ):
                self._scheduler = self._new_scheduler()  # the old one would never call that model again
                self._scheduler.budget = scheduler.budget
        if row["status"] != "ok":
            _log.warning("warning: In the live arena, %s failed: %s", entrant.name, row.get("error"))
        cost = sum(reply.cost or 0 for reply in attempt.usage.replies)
        if cost:
            self._counted += cost
            await self._write(lambda writing: rounds.spend(writing, cost))
        return {**row, **attempt.spent()}

    def _new_scheduler(self) -> CallScheduler:
        endpoints = [endpoint for entrant in self.entrants for endpoint in entrant.respondent.endpoints]
        return CallScheduler(endpoints, self._max_cost, _log.warning, lambda reason: None)

    async def _write(self, change: Callable[[Transaction], T]) -> T:
        def write() -> T:
            with self._database.write() as writing:
                return change(writing)

        return await asyncio.to_thread(write)

    def _keep(self, work: "asyncio.Future[T]") -> "asyncio.Future[T]":
        """What is paid for is stored, though nobody may be left to wait for it."""
        self._work.add(work)
        work.add_done_callback(self._work.discard)
        return work


def win_rate(record: Counter[float]) -> float:
    return sum(outcome * count for outcome, count in record.items()) / record.total()


def _enter(
    writing: Transaction, role: Role, name: str, respondent: Respondent, kind: Kind | None = None
) -> Entrant:
    """Under the version that a run would give it. Only a run changes which version people vote on."""
    settings = {**respondent.settings, **respondent.notes}
    version = fingerprint(respondent.settings)
    found = register(writing, role, name, version, kind=kind, settings=settings, make_current=False)
    return Entrant(found, name, respondent)
