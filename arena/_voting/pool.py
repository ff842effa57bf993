"""Keeping the voting pool in step with the critiques. It writes in chunks, so that votes wait little."""

from collections.abc import Iterator, Mapping, Set
from itertools import combinations

from arena._config.study import Config
from arena._store.crowd import pool, tasks, texts
from arena._store.crowd.pool import WHOLE_ITEM, VotingTask, label_code, pair_code
from arena._store.database import Database, Row
from arena._store.participants import FollowedNames

_TASKS_PER_WRITE = 400


class VotingPool:
    """For one thread at a time. Several processes may refresh one study's pool."""

    def __init__(self, database: Database, config: Config) -> None:
        self._database = database
        self._task, self._label = config.voting.task, config.voting.label
        #: Whether people label the answers that are under review, and no contestant's text.
        self._of_answers = (self._task, self._label, config.compare) == ("label", "answer", "critiques")
        with database.write() as writing:
            self._retired = FollowedNames(writing, config.retired)
            pool.clear_if_outdated(writing)
            tasks.set_failure_limit(writing, config.voting.attention_failures)
        self.signature: list[Row] | None = None
        #: As of the last refresh.
        self.empty = True

    def refresh(self) -> None:
        with self._database.read() as reading:
            signature = texts.signature(reading, of_answers=self._of_answers)
            if signature == self.signature:
                return
            critics_by_item = texts.critics_by_item(reading, self._retired.now(reading))
            answered = texts.answered(reading) if self._of_answers else set()
        empty = True
        for item_ids, wanted in self._chunks(critics_by_item, answered):
            empty = empty and not wanted
            with self._database.read() as reading:
                if pool.of_items(reading, item_ids) == set(wanted):
                    continue
            with self._database.write() as writing:
                stored = pool.of_items(writing, item_ids)
                for task in stored.difference(wanted):
                    pool.remove(writing, task)
                pool.add(writing, [task for task in wanted if task not in stored])
        self.signature, self.empty = signature, empty

    def _chunks(
        self, critics_by_item: Mapping[str, list[int]], answered: Set[str]
    ) -> Iterator[tuple[list[str], list[VotingTask]]]:
        item_ids: list[str] = []
        wanted: list[VotingTask] = []
        for item_id, critics in critics_by_item.items():
            item_ids.append(item_id)
            wanted += self._voting_tasks(item_id, critics, item_id in answered)
            if max(len(item_ids), len(wanted)) >= _TASKS_PER_WRITE:
                yield item_ids, wanted
                item_ids, wanted = [], []
        if item_ids:
            yield item_ids, wanted

    def _voting_tasks(self, item_id: str, critics: list[int], has_answer: bool) -> list[VotingTask]:
        if self._of_answers:
            return [VotingTask(item_id, label_code("answer"), ())] if has_answer else []
        if self._task == "label":
            label = "finds_error" if self._label == "finds_error" else "critique"
            return [VotingTask(item_id, label_code(label, critic), (critic,)) for critic in critics]
        if self._task == "likert":
            return [VotingTask(item_id, WHOLE_ITEM, tuple(critics))] if len(critics) > 1 else []
        return [VotingTask(item_id, pair_code(*pair), pair) for pair in combinations(critics, 2)]
