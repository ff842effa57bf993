"""What a report remarks on besides its conclusions. The worst few are warnings, and `notes` has them all."""

from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum

from arena._core.text import listed

MOST_WARNINGS = 3


class Level(IntEnum):
    #: Data were left out, or may have been misread.
    SERIOUS = 0
    #: A table's figures may mislead.
    WARNING = 1
    #: Worth looking up, but no figure depends on it, or a conclusion already says it. Never printed unasked.
    NOTE = 2


class Remarks:
    """Each sentence is kept once, however many tables and groups of items give it."""

    def __init__(self) -> None:
        self._general: dict[str, Level] = {}
        self._of_groups: dict[tuple[str, str], tuple[Level, list[str]]] = {}

    def add(self, sentence: str, level: Level) -> None:
        self._general.setdefault(sentence, level)

    def add_each(
        self, sentences: Mapping[str, str], rest: Callable[[Sequence[str]], str], level: Level, most: int = 10
    ) -> None:
        """Add each name's sentence. Past `most` sentences, `rest` sums up the remaining names."""
        names = list(sentences)
        shown = most if len(names) <= most else most - 1
        for name in names[:shown]:
            self.add(sentences[name], level)
        if names[shown:]:
            self.add(rest(names[shown:]), level)

    def add_group(self, column: str, label: str, remarks: "Remarks") -> None:
        """Add the remarks on the items that have this label in this column."""
        for sentence, level in remarks._general.items():
            labels = self._of_groups.setdefault((column, sentence), (level, []))[1]
            if f'"{label}"' not in labels:
                labels.append(f'"{label}"')

    def worst_first(self) -> list[tuple[Level, str]]:
        found = [(level, sentence) for sentence, level in self._general.items()]
        for (column, sentence), (level, labels) in self._of_groups.items():
            if sentence not in self._general:
                found.append((level, f"Where {column} is {listed(labels)}: {sentence}"))
        return sorted(found, key=lambda remark: remark[0])

    def warnings(self) -> list[str]:
        return [sentence for level, sentence in self.worst_first() if level < Level.NOTE][:MOST_WARNINGS]
