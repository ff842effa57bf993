"""Excluding, including and erasing people. Their comparisons go back to the pool, or leave it again."""

from collections.abc import Sequence

from arena._core.errors import ArenaError
from arena._core.text import listed
from arena._store.crowd import people, submissions, tasks
from arena._store.database import Database, Transaction


def set_excluded(database: Database, names: Sequence[str], excluded: bool) -> list[str]:
    """Returns their pseudonyms. A name is a pseudonym or an outside id."""
    with database.write() as writing:
        named = _people(writing, names)
        for rater in named:
            people.set_excluded(writing, rater, excluded)
            if not excluded:
                submissions.reopen_excluded(writing, rater)
            tasks.regroup_all(writing, rater)
    return list(named.values())


def erase(database: Database, names: Sequence[str]) -> list[str]:
    with database.write() as writing:
        named = _people(writing, names)
        for rater in named:
            theirs = tasks.of_person(writing, rater)
            people.erase(writing, rater)
            for task in theirs:
                tasks.regroup(writing, task)
    people.scrub(database)
    return list(named.values())


def _people(transaction: Transaction, names: Sequence[str]) -> dict[int, str]:
    named: dict[int, str] = {}
    for name in names:
        found = dict(people.humans_called(transaction, name))
        if not found:
            raise ArenaError(
                f'Nobody in this study is called "{name}". Use a pseudonym or an id from `arena annotators`, '
                "or a name from `arena report --table annotators`. Nothing was changed."
            )
        if len(found) > 1:
            raise ArenaError(
                f'"{name}" could be {listed(list(found.values()))}. Use the pseudonym. Nothing was changed.'
            )
        named |= found
    return named
