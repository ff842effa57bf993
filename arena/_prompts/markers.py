"""The markers in which a model gives its answer, such as "[[A]]" or a user's "[RESULT] B"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

#: Stands for the number in the marker of a score.
SCORE = "{}"

_NUMBER = r"(-?[0-9]+(?:[.,][0-9]+)?)(?: ?/ ?7)?"


@dataclass(frozen=True)
class Mention:
    """A marker in a text. Whether it is the answer depends on where it stands."""

    marker: str
    value: str
    start: int
    end: int


class Markers:
    def __init__(self, texts: Mapping[str, Sequence[str]], *, own: bool = False) -> None:
        """`texts` lists the markers of each value, such as "a". Those of "score" hold any number."""
        self.own = own
        self._texts = texts
        listed = [(text, value) for value, markers in texts.items() for text in markers]
        self._listed = sorted(listed, key=lambda pair: -len(pair[0]))
        self._pattern = re.compile("|".join(_loosely(text) for text, _ in self._listed))
        self._bare = re.compile("|".join(_loosely(_bare(text)) for text, _ in self._listed), re.IGNORECASE)

    @property
    def scores(self) -> bool:
        return self._texts.keys() == {"score"}

    @property
    def form(self) -> str:
        """How one answer is written, as the model and the user are told."""
        first = {value: texts[0] for value, texts in self._texts.items()}
        if self.scores:
            worst, best = (first["score"].replace(SCORE, number) for number in "17")
            return f"a score from {worst} (worst) to {best} (best)"
        meanings = {"a": " for the first", "b": " for the second", "tie": " for a tie"}
        *others, last = (marker + meanings.get(value, "") for value, marker in first.items())
        return f"{', '.join(others)} or {last}"

    def mentions(self, text: str) -> list[Mention]:
        return [self._mention(found) for found in self._pattern.finditer(text)]

    def value_of(self, text: str, *, bare: bool = False) -> str | None:
        """The value, if the text is one marker and nothing else. With `bare`, "A" will do for "[[A]]"."""
        found = self._pattern.fullmatch(text) or (self._bare.fullmatch(text) if bare else None)
        return self._mention(found).value if found else None

    def _mention(self, found: re.Match[str]) -> Mention:
        group = found.lastindex or 1  # each marker's pattern has one group
        marker, value = self._listed[group - 1]
        return Mention(marker, found[group] if value == "score" else value, *found.span())


def _bare(marker: str) -> str:
    """Without its brackets or its label."""
    if SCORE in marker:
        return SCORE
    return re.split(r"[\]:：]", marker.strip('[]{} "'))[-1].strip(' "') or marker


def _loosely(marker: str) -> str:
    """A pattern for the marker in any case, with any spacing and with bold type inside it."""
    parts = re.findall(r"\{\}|\w+|\S", marker)
    body = r"[\s*:_`]{0,4}".join(_NUMBER if part == SCORE else re.escape(part) for part in parts)
    body = f"(?i:{body})" if len(marker) > 1 else body
    # Not after a letter or digit: `table[[A]]` is code.
    opens = r"(?<![A-Za-z0-9])" if parts[0][0].isalnum() or parts[0] in ("[", SCORE) else ""
    closes = r"(?![A-Za-z0-9])" if parts[-1][-1].isalnum() else ""
    return f"{opens}{body}{closes}{'' if SCORE in parts else '()'}"


VERDICT = Markers({"a": ["[[A]]"], "b": ["[[B]]"], "tie": ["[[C]]"]})
LIKERT = Markers({"score": [f"[[{SCORE}]]"]})
YES_OR_NO = Markers({"yes": ["[[YES]]"], "no": ["[[NO]]"]})
