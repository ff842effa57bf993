"""Sheets of known errors and of the points that critiques make, and the checks on what they refer to."""

from collections.abc import Callable, Iterable

from arena._core.observations import Observations
from arena._core.records import ERRORS, IMPORTED, INTEGER, POINTS, TEXT
from arena._importers.containers.sheet import blank, literal
from arena._importers.tables import cells, critiques, item_columns, modifiers
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part


def holds_errors(columns: Columns) -> bool:
    if columns.chosen.get("error") or columns.has("error_id", "error"):
        return not columns.has("point")
    return columns.named("item_id", "error", "severity") and not columns.has("critic")


def holds_points(columns: Columns) -> bool:
    if columns.chosen.get("point") or columns.has("point", "error_id"):
        return True
    return columns.has("point", "critic") and not any(map(columns.has, ("critique", "score", "finds_error")))


def read_errors(columns: Columns) -> list[Part]:
    sheet = columns.sheet
    text, named, severity = columns.need("error"), columns.need("error_id"), columns.take("severity")
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or columns.need("item_id")
    error_id = cells.names(sheet, named, "error_id")
    sheet.refuse(
        f"{error_id} IS NULL AND NOT {blank(text)}", "error_id is empty. Fill it in, or delete the row."
    )
    sheet.refuse(
        f"{error_id} IS NOT NULL AND {blank(text)}", "error is empty. Say what is wrong, or delete the row."
    )
    fields = {"item_id": item_id, "error_id": error_id, "error": text}
    if severity:
        fields["severity"] = cells.names(sheet, severity, "severity")
    # A row with neither is an item that has no known error.
    part = Part(ERRORS, sheet, fields, f"{error_id} IS NOT NULL")
    return [part, *item_columns.item_parts(columns, item_id, item, beside=True)]


def read_points(columns: Columns) -> list[Part]:
    """The rows as they stand. They are numbered when all the files are put together."""
    sheet = columns.sheet
    modifiers.apply(columns, [columns.find("point"), columns.find("error_id")], rated=False)
    text, matched = columns.need("point"), columns.need("error_id")
    critic = critiques.critic_names(columns)
    named = columns.take("reader", "rater", "judge")
    reader = cells.names(sheet, named, "reader") if named else "NULL"
    critique = columns.take("critique")
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or columns.need("item_id")
    error_id = cells.names(sheet, matched, "error_id")
    sheet.refuse(
        f"{error_id} IS NOT NULL AND {blank(text)}",
        "error_id is {}, and point is empty, which is a critique that made none. Fill in the point.",
        error_id,
    )
    fields = {
        "item_id": item_id,
        "critic": critic,
        "reader": f"coalesce({reader}, {literal(IMPORTED)})",
        "repeat": "0",
        "point": f"IF({blank(text)}, NULL, {text})",
        "error_id": error_id,
        "status": f"IF({sheet.failed}, 'invalid', 'ok')",
    }
    parts = [Part(POINTS, sheet, fields)]
    if critique:
        parts += critiques.side_critiques(columns, item_id, [(critic, critique)])
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def check_references(
    observations: Observations,
    parts: list[Part],
    stored_errors: Callable[[], Iterable[tuple[str, str]]],
    stored_steps: Callable[[], Iterable[tuple[str, int]]],
) -> None:
    """Refuse a point that names an unknown error, and a step past the end of its answer.

    The functions give what a study has already: its errors' keys, and each item's number of steps.
    """
    parts = [part for part in parts if not part.exact]
    with_points = [part for part in parts if part.table is POINTS]
    if with_points:
        rows = [{"item": item_id, "id": error_id} for item_id, error_id in stored_errors()]
        observations.stage("known_errors", {"item": TEXT, "id": TEXT}, rows)
        observations.db.execute("INSERT INTO known_errors SELECT item_id, error_id FROM errors")
    for part in with_points:
        item_id, error_id = part.fields["item_id"], part.fields["error_id"]
        part.sheet.refuse(
            f"{error_id} IS NOT NULL AND NOT EXISTS (FROM known_errors WHERE item = {item_id} AND id = "
            f"{error_id})",
            "error_id is {}, which is not a known error of item {}. Give the file of errors too, or import "
            "it "
            "first. For a point that matches none, leave it empty. For one that matches several, write a "
            "row for each.",
            error_id,
            item_id,
        )
    with_steps = [
        (part, name) for part in parts for name in ("error_step", "found_step") if name in part.fields
    ]
    if with_steps:
        counts = [{"item": item_id, "steps": count} for item_id, count in stored_steps()]
        observations.stage("known_steps", {"item": TEXT, "steps": INTEGER}, counts)
        observations.db.execute(
            "INSERT INTO known_steps SELECT item_id, json_array_length(steps) FROM items WHERE steps IS NOT "
            "NULL"
        )
    for part, name in with_steps:
        item_id, step = part.fields["item_id"], part.fields[name]
        last = f"(SELECT max(steps) FROM known_steps WHERE item = {item_id})"
        advice = "Steps are counted from 1."
        part.sheet.refuse(
            f"{step} > {last}",
            f"{name} is {{}}, and item {{}} ends at step {{}}. {advice}",
            step,
            item_id,
            last,
        )
