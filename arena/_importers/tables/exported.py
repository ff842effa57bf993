"""Reading our own exports, which carry every column of the store."""

from typing import get_args

from arena._core import records
from arena._core.records import INTEGER, PARTICIPANTS, POINTS, POOLS, REAL, TABLES, VERDICTS, Table
from arena._core.spreadsheet import unescape_formula
from arena._importers.containers.sheet import Sheet
from arena._importers.tables import cells
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import EXPORT_MARK, FLAGS, KINDS, key

#: What `arena export` writes. Every earlier format is read too.
EXPORT_FORMAT = 3

#: A good row fills one of these columns, and a failure none.
_VALUES = ("critique", "winner", "score", "finds_error", "revision", "revision_correct")

_CHOICES = {
    "status": get_args(records.Status),
    "ordering": get_args(records.Ordering),
    "role": get_args(records.Role),
    "winner": (*get_args(records.Winner), "invalid"),
    "twin_side": ("a", "b"),
}
_FLAGS = (
    *("truncated", "higher_is_better", "passed", "excluded", "rater_excluded"),
    *("answer_correct", "finds_error", "revision_correct"),
)
_JSON_OBJECTS = ("settings", "metadata")


def continuation(name: str, number: int) -> str:
    """The column that holds piece `number` of a text too long for one cell of a workbook."""
    return f"{name} (continued {number})"


def export_columns(table: Table) -> dict[str, str]:
    """The table's columns in an export, with their types. Each row says who its participants are."""
    columns = {name: kind for name, kind in table.columns.items() if name != "ordinal"}
    columns |= {f"{name}_version": "TEXT" for name in (*table.participants, *{"criterion"} & columns.keys())}
    return columns | ({"rater_kind": "TEXT", "rater_excluded": INTEGER} if "rater" in columns else {})


def exported_parts(columns: Columns) -> list[Part]:
    sheet = columns.sheet
    mark = columns.need(EXPORT_MARK)
    sheet.refuse(
        f"TRY_CAST({mark} AS DOUBLE) NOT BETWEEN 1 AND {EXPORT_FORMAT}",
        "this is export format {}. Upgrade Critique Arena to read it.",
        mark,
    )
    fitting = [table for table in TABLES if columns.named(*_identifying(table))]
    if not fitting:
        advice = f"Export again, or delete its {EXPORT_MARK} column."
        raise sheet.fault(None, f"columns of this export are missing. {advice}")
    table = max(fitting, key=lambda table: (len(_identifying(table)), len(table.columns)))
    fields = {}
    for name, kind in export_columns(table).items():
        if columns.named(name):
            fields[name] = _clean(sheet, _text(columns, name), name, kind)
    required = [name for name in table.key if name not in ("version", "criterion")]
    required += [name for name in ("status", "ordering", "higher_is_better") if name in table.columns]
    required += ["rater_kind"] if "rater" in table.columns else []
    for name in required:
        sheet.refuse(f"{fields.get(name, 'NULL')} IS NULL", f"{name} is empty. Fill it in, or export again.")
    for name in ("version",) if table is PARTICIPANTS else (f"{name}_version" for name in table.participants):
        fields[name] = f"coalesce({fields.get(name, 'NULL')}, '')"
    if "criterion" in fields:
        fields["criterion"] = f"coalesce({fields['criterion']}, '')"
    if "winner" in fields:
        fields["winner"] = f"nullif({fields['winner']}, 'invalid')"
    _check_rows(sheet, table, fields)
    return [Part(table, sheet, fields, exact=True)]


def _identifying(table: Table) -> set[str]:
    """The columns by which a file is known to hold this table."""
    return (set(table.key) - {"criterion"}) | (set(_VALUES) & set(table.columns))


def _text(columns: Columns, name: str) -> str:
    """The cell's text, with its continuation columns joined and its formula escape removed."""
    sheet, cell = columns.sheet, columns.need(name)
    pieces = [cell]
    while columns.named(continuation(name, len(pieces) + 1)):
        pieces.append(columns.need(continuation(name, len(pieces) + 1)))
    if len(pieces) > 1:
        return sheet.derive(f"nullif(concat({', '.join(pieces)}), '')")
    if sheet.separator is None:
        return cell
    escaped = sheet.values(cell, f"{cell} LIKE '''%'")
    return sheet.translate(cell, {text: unescape_formula(text) for text in escaped})


def _clean(sheet: Sheet, cell: str, name: str, kind: str) -> str:
    if name in _CHOICES:
        meanings = {key(choice): choice for choice in _CHOICES[name]}
        return cells.labels(sheet, cell, name, meanings, f"Use one of: {', '.join(_CHOICES[name])}.")
    if name in ("kind", "rater_kind"):
        return cells.labels(sheet, cell, name, KINDS, "Use judge, human or scorer.")
    if name in _FLAGS:
        return f"CAST({cells.labels(sheet, cell, name, FLAGS, 'Use 0 or 1.')} AS BIGINT)"
    if name in ("p_a", "draw_probability", "probability"):
        return cells.chances(sheet, cell, name)
    if name in _JSON_OBJECTS:
        wrong = f"CASE WHEN json_valid({cell}) THEN json_type({cell}) <> 'OBJECT' ELSE {cell} IS NOT NULL END"
        sheet.refuse(wrong, f"{name} is {{}}, which is not a JSON object. Fix it, or export again.", cell)
    if name == "steps":
        wrong = f"CASE WHEN json_valid({cell}) THEN json_type({cell}) <> 'ARRAY' ELSE {cell} IS NOT NULL END"
        sheet.refuse(wrong, "steps is {}, which is not a JSON list. Fix it, or export again.", cell)
    if kind == INTEGER:
        return cells.whole_numbers(sheet, cell, name)
    return cells.numbers(sheet, cell, name) if kind == REAL else cell


def _check_rows(sheet: Sheet, table: Table, fields: dict[str, str]) -> None:
    values = [name for name in _VALUES if name in fields]
    if values:
        name, value = (
            " or ".join(values),
            f"coalesce({', '.join(f'CAST({fields[n]} AS TEXT)' for n in values)})",
        )
        sheet.refuse(
            f"({fields['status']} = 'ok') <> ({value} IS NOT NULL)",
            f'status is {{}} and {name} is {{}}. A row has a {name} if, and only if, its status is "ok".',
            fields["status"],
            value,
        )
    if table is VERDICTS:
        sheet.refuse(f"{fields['critic_a']} = {fields['critic_b']}", "a critic meets itself. Delete the row.")
    if "rater" in fields:
        sheet.refuse_values(fields["rater"], POOLS, "rater is {}, the name of a pool in reports. Rename it.")
    if table is POINTS:
        reading = ", ".join(fields[name] for name in table.key)
        again = f"SELECT max(line) FROM {sheet.name} GROUP BY {reading} HAVING count(*) > 1"
        sheet.refuse(f"line IN ({again})", "an earlier row has this entry too. Delete one, or export again.")
        point, number = fields.get("point", "NULL"), fields.get("point_number", "NULL")
        sheet.refuse(
            f"({point} IS NULL) <> ({number} IS NULL) OR ({point} IS NOT NULL AND {fields['status']} <> "
            f"'ok') "
            f"OR ({point} IS NULL AND ({fields['entry']} > 0 OR {fields.get('error_id', 'NULL')} IS NOT "
            f"NULL))",
            "point does not fit the row's status, entry, point_number or error_id. Export again.",
        )
    if table is PARTICIPANTS:
        sheet.refuse(
            f"({fields['role']} = 'rater') <> ({fields.get('kind', 'NULL')} IS NOT NULL)",
            "a rater needs a kind, and nobody else has one. Correct the row, or export again.",
        )
