"""Critiques in a sheet: alone, side by side in a wide sheet, or beside verdicts and scores."""

import re

from arena._core.matching import same_text
from arena._core.records import CRITIQUES
from arena._importers.containers.sheet import Sheet, blank, literal
from arena._importers.tables import cells, item_columns
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import FIELDS, MODEL, key

_WORD = r"(?:critique|critic|feedback|review)s?"
#: Such as "critique_gpt4", "Feedback (Ann)" or "Claude critique".
_MARKED = re.compile(rf"{_WORD}[\W_]+(?:by |from )?(.+?)[)\]]?|(.+?)(?:'s)?[\W_]+{_WORD}", re.IGNORECASE)
_ABOUT_A_CRITIQUE = re.compile(
    r"id|type|kind|length|tokens|count|score|rating|date|time|status|model|source|author|notes?|prompt|"
    r"lang(uage)?|style|category|has|is|n|num|needs|quality|label|rank|verdict|correct|helpful|received|"
    r"given|version|temperature|name|family|comments?|output|response|text|feedback|critic|reason(ing)?",
    re.IGNORECASE,
)
_ANSWER = re.compile("answer|response|output|reason", re.IGNORECASE)
#: What a spreadsheet or pandas leaves where a text is missing.
_GAP_MARKS = ("#N/A", "#NAME?", "#REF!", "#VALUE!", "#ERROR!", "nan", "NaN", "<NA>")


def critique_part(sheet: Sheet, fields: dict[str, str], where: str = "true") -> Part:
    """An empty critique, or a mark for one, is a failure: it is counted, and a later file can replace it."""
    text = fields["critique"]
    empty = f"({blank(text)} OR {text} IN ({', '.join(map(literal, _GAP_MARKS))}))"
    sheet.tell_of_rows(f"{where} AND {empty}", "empty critique", "", "counted as failed and not compared.")
    cleaned = {"critique": f"IF({empty}, NULL, {text})", "status": f"IF({empty}, 'empty', 'ok')"}
    return Part(CRITIQUES, sheet, {"repeat": "0", **fields, **cleaned}, where)


def side_critiques(columns: Columns, item_id: str, sides: list[tuple[str, str]]) -> list[Part]:
    """The texts that a file of verdicts or scores shows, each as (critic, text).

    A critic has one text for an item. A report does without any others, and a study would lose them.
    """
    sheet = columns.sheet
    if len(sides) == 2:
        # A model's two samples against each other are no verdict, and must not cost the other rows' texts.
        (critic_a, text_a), (critic_b, text_b) = sides
        samples = f"{critic_a} = {critic_b} AND {text_a} <> {text_b}"
        sides = [(critic, f"IF({samples}, NULL, {text})") for critic, text in sides]
    every = " UNION ALL ".join(
        f"SELECT line, {item_id} AS item, {critic} AS critic, {same_text(text)} AS text FROM {sheet.name}"
        for critic, text in sides
    )
    for line, item, critic in sheet.db.execute(
        f"SELECT max(line), item, critic FROM ({every}) GROUP BY item, critic "
        "HAVING count(DISTINCT nullif(text, '')) > 1 ORDER BY ALL LIMIT 1"
    ).fetchall():
        several = f'"{critic}" has several texts for item "{item}"'
        if columns.for_study:
            flags = "--map critique_a= --map critique_b=" if len(sides) == 2 else "--map critique="
            advice = f"Give each its own item_id, or import the results without their texts: {flags}."
            raise sheet.fault(line, f"{several}, and a study keeps one. {advice}")
        sheet.warn(f"{several}, so the report does without the texts.")
        return []
    return [
        critique_part(sheet, {"item_id": item_id, "critic": critic, "critique": text}, f"NOT {blank(text)}")
        for critic, text in sides
    ]


def wide_columns(columns: Columns) -> dict[int, str]:
    """The columns that each hold one critic's critiques, with the critic's name."""
    headers = columns.sheet.headers
    if "critique" in columns.chosen:
        chosen = columns.chosen["critique"]
        plain = {key(name) for field in ("critique", "answer") for name in (field, *FIELDS[field])}
        if len(chosen) == 1 and key(headers[chosen[0]]) in plain:
            return {chosen[0]: columns.sheet.stem}
        return {index: _marked_name(headers[index]) or headers[index] for index in chosen}
    prose = prose_columns(columns)
    marked = {}
    for index in columns.rest():
        critic = _marked_name(headers[index])
        if critic and (index in prose or _is_text(columns.sheet, index)):
            marked[index] = critic
    if marked:
        return marked
    models = [index for index in prose if MODEL.search(headers[index]) and not _ANSWER.search(headers[index])]
    people = [index for index in prose if models and key(headers[index]) in ("human", "expert")]
    return {index: headers[index] for index in sorted(models + people)}


def wide_critiques(columns: Columns, item_id: str, critics: dict[int, str]) -> list[Part]:
    """A blank cell of a wide sheet is a critique not yet written, so it is no failure."""
    return [
        critique_part(
            columns.sheet,
            {"item_id": item_id, "critic": literal(cells.tidy(name)), "critique": f"c{index}"},
            f"NOT {blank(columns.use(index, f'critiques by {name}'))}",
        )
        for index, name in critics.items()
    ]


def prose_columns(columns: Columns) -> list[int]:
    """The unused columns in which most cells are several words."""
    rest = [index for index in columns.rest() if index not in columns.sheet.json_columns]
    if not rest:
        return []
    names = ", ".join(f"c{index}" for index in rest)
    query = f"""SELECT name FROM (UNPIVOT (SELECT {names} FROM {columns.sheet.name}) ON {names}) GROUP BY name
                HAVING avg(CAST(contains(trim(value), ' ') OR strlen(value) > 30 AS INT)) >= 0.5"""
    return sorted(int(name[1:]) for (name,) in columns.sheet.db.execute(query).fetchall())


def _is_text(sheet: Sheet, index: int) -> bool:
    return sheet.first(f"TRY_CAST(c{index} AS DOUBLE) IS NULL AND c{index} IS NOT NULL") is not None


def _marked_name(header: str) -> str | None:
    match = _MARKED.fullmatch(header)
    name = match and (match[1] or match[2])
    return None if not name or _ABOUT_A_CRITIQUE.fullmatch(name) or key(name) == "reference" else name


def answers_as_critiques(columns: Columns) -> None:
    """With a model and no question beside it, a "response" is what that model wrote."""
    if columns.named("answer") and any(map(columns.has, ("finds_error", "revision", "revision_correct"))):
        return
    if not item_columns.has_item(columns) and columns.has("critic", "answer") and not columns.has("critique"):
        columns.chosen["critique"] = [index for index in [columns.find("answer")] if index is not None]
        columns.chosen["answer"] = []


def critic_names(columns: Columns) -> str:
    """SQL for each row's critic. With no such column, it is the file's stem."""
    sheet, cell = columns.sheet, columns.take("critic")
    if cell:
        return cells.required_name(sheet, cell, "critic")
    sheet.notes.append(f'No critic column, so the critic is "{sheet.stem}".')
    return literal(cells.tidy(sheet.stem))
