"""What came of a critique: whether it calls the answer wrong, and the answer as revised after it."""

from arena._core.records import HUMAN_JUDGEMENTS, IMPORTED, JUDGEMENTS, NO_CRITIQUE, REVISIONS
from arena._importers.containers.sheet import blank, literal
from arena._importers.options import ReadOptions
from arena._importers.tables import cells, critiques
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.raters import rater_fields
from arena._importers.tables.vocabulary import key

_BESIDE_A_VERSION = ("critique", "score", "question")


def matches(columns: Columns) -> bool:
    return _has_judgements(columns) or _has_revisions(columns)


def _has_judgements(columns: Columns) -> bool:
    return columns.has("finds_error") or columns.has("found_step")


def _has_revisions(columns: Columns) -> bool:
    """A column called "revision" may also be a version number, so alone it must hold prose."""
    if columns.has("revision_correct") or columns.chosen.get("revision"):
        return True
    if not columns.has("revision"):
        return False
    others = any(columns.has(name) or name in columns.taken.values() for name in _BESIDE_A_VERSION)
    return not others or columns.find("revision") in critiques.prose_columns(columns)


def with_control(columns: Columns, critic: str) -> str:
    """The critic's name, with "No critique" and the like spelled as the control is."""
    if not _has_revisions(columns):
        return critic
    spellings = [name for name in columns.sheet.values(critic) if key(name) == key(NO_CRITIQUE)]
    return columns.sheet.translate(critic, dict.fromkeys(spellings, NO_CRITIQUE))


def criticised(columns: Columns, critic: str) -> str:
    """SQL for the rows that can have a critique. The control's rows have none."""
    return f"{critic} <> {literal(NO_CRITIQUE)}" if _has_revisions(columns) else "true"


def read(columns: Columns, item_id: str, critic: str, options: ReadOptions | None = None) -> list[Part]:
    """The judgements and revisions in a sheet that has one critic in each row.

    A sheet of scores gives no `options`: its raters gave the scores, and did not read the critiques.
    """
    subject = {"item_id": item_id, "critic": critic, "repeat": "0"}
    parts = []
    if _has_judgements(columns):
        parts += _judgements(columns, subject, criticised(columns, critic), options)
    if _has_revisions(columns):
        parts.append(_revisions(columns, subject))
    return parts


def _judgements(
    columns: Columns, subject: dict[str, str], where: str, options: ReadOptions | None
) -> list[Part]:
    sheet = columns.sheet
    said, named = columns.take("finds_error"), columns.take("found_step")
    finds_error = cells.yes_or_no(sheet, said, "finds_error") if said else f"IF({sheet.failed}, NULL, 0)"
    fields = dict(subject)
    if named:
        step = fields["found_step"] = cells.step_numbers(sheet, named, "found_step")
        if said:
            contradiction = (
                "found_step is {}, and finds_error says that there is no error. Correct one of them."
            )
            sheet.refuse(f"{step} IS NOT NULL AND {finds_error} = 0", contradiction, step)
        finds_error = f"IF({step} IS NULL, {finds_error}, 1)"
    failed = f"{finds_error} IS NULL"
    fields |= {"finds_error": finds_error, "status": _status(failed)}
    reader, people = _readers(columns, options)
    is_person = f"{people['rater_kind']} = 'human'" if people else "false"
    sheet.tell_of_rows(
        f"{where} AND NOT {is_person} AND {failed}",
        "row",
        " with no finds_error",
        'counted as failed, not as "no".',
    )
    parts = [
        Part(JUDGEMENTS, sheet, fields | {"reader": reader}, f"{where} AND NOT {is_person}"),
        Part(HUMAN_JUDGEMENTS, sheet, fields | people, f"{where} AND {is_person} AND NOT {failed}"),
    ]
    return [part for part in parts if sheet.first(part.where)]


def _readers(columns: Columns, options: ReadOptions | None) -> tuple[str, dict[str, str]]:
    """SQL for who read each critique, and the fields of a person's label if some readers are people."""
    sheet, imported = columns.sheet, literal(IMPORTED)
    cell = columns.take("reader")
    reader = f"coalesce({cells.names(sheet, cell, 'reader')}, {imported})" if cell else imported
    if options is None or not (options.kind == "human" or columns.has("rater_kind") or columns.has("rater")):
        return reader, {}
    fields = rater_fields(columns, options, cell=cell and reader)
    if len(sheet.values(fields["rater"], f"{fields['rater_kind']} <> 'human'")) > 1:
        reader = fields["rater"]
    for name, drawn in columns.some("draw_probability").items():
        fields[name] = cells.chances(sheet, drawn, name, options.decimal)
    for name, drawn in columns.some("draw_pool").items():
        fields[name] = cells.whole_numbers(sheet, drawn, name)
    return reader, fields


def _revisions(columns: Columns, subject: dict[str, str]) -> Part:
    sheet = columns.sheet
    text, grade = columns.take("revision"), columns.take("revision_correct")
    revision = f"IF({blank(text)}, NULL, {text})" if text else "CAST(NULL AS TEXT)"
    correct = cells.yes_or_no(sheet, grade, "revision_correct") if grade else "CAST(NULL AS BIGINT)"
    if grade:
        sheet.tell_of_rows(f"{correct} IS NULL", "row", " with no revision_correct", "not counted as wrong.")
    named = columns.take("reviser")
    reviser = cells.names(sheet, named, "reviser") if named else "NULL"
    fields = {
        "reviser": f"coalesce({reviser}, {literal(IMPORTED)})",
        "revision": revision,
        "revision_correct": correct,
        "status": _status(f"{revision} IS NULL AND {correct} IS NULL"),
    }
    return Part(REVISIONS, sheet, subject | fields)


def _status(failed: str) -> str:
    return f"IF({failed}, 'invalid', 'ok')"
