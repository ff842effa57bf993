"""Values inside a cell's object or list: by a dotted path in `--map`, or a text that is plainly wrapped."""

import json
import re

from arena._importers.containers.sheet import Cell, Sheet
from arena._importers.tables.cells import nested
from arena._importers.tables.columns import Columns, Mapped
from arena._importers.tables.vocabulary import EXPORT_MARK, FIELDS, key

_CRITIQUES = ("critique", "critique_a", "critique_b", "reference_critique")
_TEXTS = (*_CRITIQUES, "question", "answer", "reference_answer", "revision", "point")
_WRAPPED = ("text", "content", "value", "critique", "answer")


def unnest(sheet: Sheet, mapped: Mapped) -> None:
    for path in dict.fromkeys(
        piece.strip()
        for names in mapped.columns.values()
        for name in names
        for piece in (name, *name.split(","))
    ):
        if path not in sheet.headers:
            _follow(sheet, path)
    columns = Columns(sheet, mapped)
    if not columns.named(EXPORT_MARK):
        for field in _TEXTS:
            spellings = {key(name) for name in (field, *FIELDS[field])}
            named = [index for index in columns.unclaimed() if columns.keys[index] in spellings]
            for index in sheet.json_columns.intersection(columns.chosen.get(field, named)):
                _unwrap(sheet, index, field, spellings, chosen=field in columns.chosen)


def _follow(sheet: Sheet, path: str) -> None:
    """Add a column for a path such as "scores.overall" or "choices[0].text", if any row has a value there."""
    for index, header in enumerate(list(sheet.headers)):
        if header and path.startswith((f"{header}.", f"{header}[")):
            steps = re.findall(r"[^.\[\]]+", path[len(header) :])
            found = {cell: _at(nested(cell), steps) for cell in sheet.values(f"c{index}")}
            if any(value is not None for value in found.values()):
                texts = {
                    cell: sheet.cell_of(len(sheet.headers), value, 0) or None for cell, value in found.items()
                }
                sheet.append(path, sheet.translate(f"c{index}", texts))
                sheet.opened.add(index)
                return


def _at(value: object, steps: list[str]) -> object:
    for step in steps:
        if isinstance(value, list) and re.fullmatch(r"-?\d+", step) and -len(value) <= int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _unwrap(sheet: Sheet, index: int, field: str, spellings: set[str], *, chosen: bool) -> None:
    """An object gives way to its one text. An answer may be an object of its own, but a critique hardly."""
    header, cell = sheet.headers[index], f"c{index}"
    changes: dict[str, Cell] = {}
    for text in sheet.values(cell, f"{cell} LIKE '{{%'"):
        inner = nested(text)
        if not isinstance(inner, dict):
            continue
        if "role" in inner:  # a lone message
            changes[text] = json.dumps([inner], ensure_ascii=False)
            continue
        texts = {name: value for name, value in inner.items() if isinstance(value, str | None)}
        wrapped = [name for name in texts if key(name) in (*spellings, *_WRAPPED)]
        prose = [name for name, value in texts.items() if " " in (value or "").strip()]
        if len(wrapped) == 1 and set(prose) <= set(wrapped):
            changes[text] = texts[wrapped[0]] or None
            sheet.notes.append(f'Read "{header}.{wrapped[0]}" as the text of "{header}".')
        elif not chosen and (wrapped or field in _CRITIQUES):
            paths = " or ".join(
                f'--map "{field}={header}.{name}"' for name in (wrapped or prose or list(inner))[:3]
            )
            advice = f'Name its text with {paths}, or keep it whole, as JSON, with --map "{field}={header}".'
            sheet.refuse_values(cell, [text], f"{header} is an object, {{}}. {advice}")
    if changes:
        sheet.replace(index, sheet.translate(cell, changes))
