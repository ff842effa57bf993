"""What came of a critique: whether it calls the answer wrong, and the answer as revised after it."""

from arena._core.records import IMPORTED, JUDGEMENTS, NO_CRITIQUE, REVISIONS
from arena._importers.containers.sheet import blank, literal
from arena._importers.tables import cells, critiques
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import key

_BESIDE_A_VERSION = ("critique", "score", "question")


def matches(columns: Columns) -> bool:
    return columns.has("finds_error") or _has_revisions(columns)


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


def read(columns: Columns, item_id: str, critic: str) -> list[Part]:
    """The judgements and revisions in a sheet that has one critic in each row."""
    subject = {"item_id": item_id, "critic": critic, "repeat": "0"}
    parts = []
    if columns.has("finds_error"):
        parts.append(_judgements(columns, subject, criticised(columns, critic)))
    if _has_revisions(columns):
        parts.append(_revisions(columns, subject))
    return parts


def _judgements(columns: Columns, subject: dict[str, str], where: str) -> Part:
    sheet = columns.sheet
    finds_error = cells.yes_or_no(sheet, columns.need("finds_error"), "finds_error")
    failed = f"{finds_error} IS NULL"
    sheet.warn_of_rows(
        f"{where} AND {failed}", "row", " with no finds_error", 'counted as failed, not as "no".'
    )
    fields = {"reader": literal(IMPORTED), "finds_error": finds_error, "status": _status(failed)}
    return Part(JUDGEMENTS, sheet, subject | fields, where)


def _revisions(columns: Columns, subject: dict[str, str]) -> Part:
    sheet = columns.sheet
    text, grade = columns.take("revision"), columns.take("revision_correct")
    revision = f"IF({blank(text)}, NULL, {text})" if text else "CAST(NULL AS TEXT)"
    correct = cells.yes_or_no(sheet, grade, "revision_correct") if grade else "CAST(NULL AS BIGINT)"
    if grade:
        sheet.warn_of_rows(f"{correct} IS NULL", "row", " with no revision_correct", "not counted as wrong.")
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
