"""Label Studio's exports of a project with the Pairwise tag: JSON, JSON-MIN and CSV.

`flatten` first gives each answer a row, so that --map can name the keys of a task's data.
"""

import json
from collections.abc import Iterator
from typing import Any

from arena._core.text import counted
from arena._importers.containers.sheet import Sheet
from arena._importers.options import ReadOptions
from arena._importers.tables import verdicts
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part

_TASK = "Label Studio task"
_BOOKKEEPING = ("id", "annotation_id", "created_at", "updated_at", "lead_time")
Record = dict[str, Any]
#: Its id, when it was last changed, its columns, and the side chosen in each Pairwise tag.
Annotation = tuple[object, str, Record, Record]


def flatten(sheet: Sheet) -> None:
    headers = set(sheet.headers)
    nested = {"data", "annotations"} <= headers
    if not nested and not {"annotation_id", "annotator"} <= headers:
        return
    cells = ", ".join(f"c{index}" for index in range(len(sheet.headers)))
    if not sheet.first(f"""contains(concat({cells}), '"selected"')"""):
        return
    # Exports that were joined repeat annotations. The copy that was changed last stands.
    latest: dict[object, tuple[str, int, Record, Record]] = {}
    for line, *row in sheet.select(f"line, {cells}", "ORDER BY line"):
        record = dict(zip(sheet.headers, row, strict=True))
        try:
            for annotation, changed, data, answers in _of_task(record) if nested else _of_row(record):
                same = len(latest) if annotation is None else (annotation, data[_TASK], data["annotator"])
                if same not in latest or latest[same][0] <= changed:
                    latest[same] = (changed, line, data, answers)
        except (ValueError, TypeError, KeyError, AttributeError):
            raise sheet.fault(line, "this is not a task as Label Studio exports it. Export again.") from None
    answered = [found[1:] for found in latest.values()]
    skipped = sum(not answers for _, _, answers in answered)
    if skipped:
        sheet.warn(f"left out {counted(skipped, 'annotation')} with no side chosen, such as skipped tasks.")
    several = len({tag for _, _, answers in answered for tag in answers}) > 1
    rows = [
        (line, {**record, "winner": side, **({"criterion": tag} if several else {})})
        for line, record, answers in answered
        for tag, side in answers.items()
    ]
    sheet.reload(rows)


def _of_task(task: Record) -> Iterator[Annotation]:
    data = json.loads(task["data"])
    for annotation in json.loads(task["annotations"] or "[]"):
        person = annotation.get("completed_by")
        person = person["id"] if isinstance(person, dict) else person
        results = [] if annotation.get("was_cancelled") else annotation["result"]
        answers = {r.get("from_name", ""): r["value"]["selected"] for r in results if r["type"] == "pairwise"}
        columns = {**data, _TASK: task.get("id"), "annotator": person}
        yield annotation.get("id"), annotation.get("updated_at") or "", columns, _chosen(answers)


def _of_row(row: Record) -> Iterator[Annotation]:
    answers = {}
    for name, cell in row.items():
        if cell and cell.lstrip("[{ ").startswith('"selected"'):
            value = json.loads(cell)
            answers[name] = (value[0] if isinstance(value, list) else value)["selected"]
    data = {name: cell for name, cell in row.items() if name not in (*answers, *_BOOKKEEPING) and cell}
    if row["annotation_id"] is not None:
        columns = {**data, _TASK: row.get("id"), "annotator": row["annotator"]}
        yield row["annotation_id"], row.get("updated_at") or "", columns, _chosen(answers)


def _chosen(answers: Record) -> Record:
    return {tag: side for tag, side in answers.items() if side not in (None, "none")}


def matches(columns: Columns) -> bool:
    return columns.named(_TASK)


def read(columns: Columns, options: ReadOptions) -> list[Part]:
    sheet = columns.sheet
    if not columns.has("critic_a", "critic_b"):
        raise sheet.fault(
            None,
            "the tasks do not say who wrote the left and the right text. Add model_a and model_b to their "
            "data, or name the keys with --map critic_a=KEY --map critic_b=KEY. "
            f"The keys are {columns.quote(range(len(sheet.headers)))}.",
        )
    for name, number, word in (("critique_a", 1, "left"), ("critique_b", 2, "right")):
        index = columns.find(name, f"text{number}", f"answer{number}", f"text_{name[-1]}", f"{word}_text")
        if index is not None:
            columns.chosen[name] = [index]
    task = sheet.headers.index(_TASK)
    columns.use(task, "")
    if not columns.has("item_id") and not columns.has("question"):
        columns.chosen.setdefault("item_id", [task])
    return verdicts.read(columns, options)
