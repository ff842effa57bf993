"""A judge as a reward function, in the form that TRL's trainers call."""

import json
import warnings
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Sequence
from typing import Any

from arena._core.errors import UsageError
from arena._participants.case import given_item
from arena._participants.event_loop import wait_for
from arena._participants.respondent import all_or_none
from arena._prompts.thinking import without_thinking

Rank = Callable[[Any, Sequence[str]], Awaitable[list[float | None]]]

#: TRL passes these beside the data set's columns, and they differ between the completions of one item.
_NOT_COLUMNS = ("completion_ids", "environments")


class Reward:
    def __init__(self, rank: Rank, needed: Collection[str]) -> None:
        """`needed` are the columns that the judge's prompt shows."""
        self.__name__ = "judge"  # under which TRL logs it
        self._rank = rank
        self._needed = needed

    def __call__(
        self, prompts: Sequence[Any], completions: Sequence[Any], **columns: Any
    ) -> list[float | None]:
        """Each completion's win rate among those of its item. None where it could not be judged."""
        if len(prompts) != len(completions):
            raise UsageError(f"There are {len(prompts)} prompts for {len(completions)} completions.")
        columns = {
            name: list(values)
            for name, values in columns.items()
            if name not in _NOT_COLUMNS and _is_a_column(values, len(completions))
        }
        if "question" not in columns:  # the prompt is then all that is known of the item
            columns = {"question": list(prompts), "answer": [""] * len(prompts), **columns}
            for prompt in prompts:
                given_item({"question": prompt})  # refuses an image
        given_item({name: [] if name == "steps" else "" for name in columns}, self._needed)
        groups = defaultdict(list)
        for place in range(len(completions)):
            groups[json.dumps([values[place] for values in columns.values()], default=repr)].append(place)
        if len(groups) == len(completions) > 1:
            warnings.warn(
                "No two completions have equal columns, so none has a rival or a reward.", stacklevel=2
            )
        texts = [without_thinking(_text(completion)).strip() for completion in completions]
        return wait_for(self._rank_groups(list(groups.values()), columns, texts))

    async def _rank_groups(
        self, groups: Sequence[Sequence[int]], columns: dict[str, list[Any]], texts: Sequence[str]
    ) -> list[float | None]:
        rewards: list[float | None] = [None] * len(texts)

        async def rank(group: Sequence[int]) -> None:
            item = {name: values[group[0]] for name, values in columns.items()}
            try:
                given_item(item, self._needed)
            except UsageError:  # one item with an empty cell must not end the training
                return
            for place, rate in zip(group, await self._rank(item, [texts[p] for p in group]), strict=True):
                rewards[place] = rate

        await all_or_none([rank(group) for group in groups])
        return rewards


def _is_a_column(values: Any, length: int) -> bool:
    return (isinstance(values, list | tuple) or hasattr(values, "tolist")) and len(values) == length


def _text(given: Any) -> str:
    """A text as it is or, of a list of messages, the assistant's last."""
    if isinstance(given, str):
        return given
    if not (isinstance(given, list | tuple) and all(isinstance(message, dict) for message in given)):
        raise UsageError(f"A completion is a text or a list of messages, not {given!r:.60}.")
    contents = [each.get("content") or "" for each in given if each.get("role", "assistant") == "assistant"]
    content = contents[-1] if contents else ""
    return content if isinstance(content, str) else "".join(part.get("text") or "" for part in content)
