"""Errors that a user can act on. The command line prints them with no traceback."""

import difflib
import importlib.util
from collections.abc import Iterable


class ArenaError(Exception):
    """Says where the fault is, what it is, and what to do."""


class UsageError(ArenaError):
    """An option is wrong, whatever the data. The command line exits with 2."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known word, or all of them if none is near."""
    choices = sorted(set(known))
    nearest = difflib.get_close_matches(word, choices, n=1)
    if nearest:
        return f'Did you mean "{nearest[0]}"?'
    return f"Use one of: {', '.join(choices)}." if choices else "There are none."


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Raise with the install command unless every one of `modules` is installed."""
    for module in modules:
        if importlib.util.find_spec(module) is None:
            raise ArenaError(
                f'{purpose} needs the "{extra}" extra ({module} is not installed). '
                f'In the Critique Arena checkout, run: pip install ".[{extra}]"'
            )
