"""What a user can say about how files are read. Each is a flag and a keyword in Python."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

from arena._core.errors import UsageError, did_you_mean
from arena._core.records import Kind

Decimal = Literal["point", "comma"]
#: In `--set item_id=...`, stands for the id that the file gives.
OWN_ID = "{item_id}"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    #: From a field to the column that holds it, or from a winner to the file's label for it.
    #: An empty column says that the file has no such field.
    map: Mapping[str, str | Sequence[str]] | None = None
    encoding: str | None = None
    sheet: str | None = None
    rater: str | None = None
    kind: Kind | None = None
    decimal: Decimal | None = None
    #: One or several further sources, whose raters are people.
    human: Any = ()
    #: From a column to the value that every item of the files gets in it.
    set: Mapping[str, object] | None = None
    #: Raters saw each pair in a random order, which the files do not record.
    shuffled: bool = False
    #: Names that differ only in case or spacing are different critics or raters.
    keep_case: bool = False

    @property
    def human_sources(self) -> list[Any]:
        if self.human is None:
            return []
        return list(self.human) if isinstance(self.human, list | tuple) else [self.human]

    def __post_init__(self) -> None:
        for name, choices in (("kind", get_args(Kind)), ("decimal", get_args(Decimal))):
            value = getattr(self, name)
            if value is not None and value not in choices:
                raise UsageError(f'{name} cannot be "{value}". {did_you_mean(str(value), choices)}')
        if self.map is not None and not isinstance(self.map, Mapping):
            raise UsageError('map must be a dict from field to column, such as {"question": "Task"}.')
        if self.set is not None and not isinstance(self.set, Mapping):
            raise UsageError('set must be a dict from column to value, such as {"source": "gsm8k"}.')
        for name, value in (self.set or {}).items():
            if not isinstance(name, str) or not name.strip() or value is None or not str(value).strip():
                raise UsageError("--set needs a column and a value, such as source=gsm8k.")
        if self.rater is not None and not self.rater.strip():
            raise UsageError("rater is empty. Give a name.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
                codecs.getincrementaldecoder(self.encoding)
            except (LookupError, ValueError):
                raise UsageError(
                    f'"{self.encoding}" is not an encoding. Use a name such as utf-8, cp1252 or gb18030.'
                ) from None
