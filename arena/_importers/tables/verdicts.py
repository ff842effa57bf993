"""Sheets with one verdict in each row, and the rules that hold for verdicts in any format."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from arena._core.errors import ArenaError
from arena._core.records import OVERALL, VERDICTS
from arena._core.text import counted, listed
from arena._importers.containers.sheet import Sheet, literal
from arena._importers.options import ReadOptions
from arena._importers.tables import cells, critiques, item_columns, modifiers
from arena._importers.tables.cells import required_name
from arena._importers.tables.columns import Columns, label_key
from arena._importers.tables.part import Part
from arena._importers.tables.raters import judge_name, rater_fields
from arena._importers.tables.vocabulary import FLAGS, WINNERS, key

ONE_HOT = ("winner_model_a", "winner_model_b", "winner_tie")
_ACCEPTED = "Use a, b, tie, both_bad or invalid"
_BARE_NUMBER = re.compile(r"-?\d(\.\d+)?")
_IF_SHARED = "If rows share items, the intervals are too narrow: name the column with --map item_id=COLUMN."


def matches(columns: Columns) -> bool:
    if columns.chosen.get("winner_name"):
        columns.chosen["winner"] = columns.chosen["winner_name"]
    if any(columns.chosen.get(name, columns.named(name)) for name in ("winner", "critic_a", "critic_b")):
        return True
    judged = columns.has("winner") or columns.has("p_a") or columns.named(*ONE_HOT)
    # Beside a question, columns named A and B are its choices.
    choices = columns.named("a", "b") and item_columns.has_item(columns)
    return columns.has("critic_a", "critic_b") and not choices and (judged or not columns.has("question"))


def apply_modifiers(columns: Columns) -> None:
    names = ("winner", "p_a", "score", "preference", "g1_winner", "g2_winner")
    modifiers.apply(
        columns, [columns.find(name) for name in names if name != "score" or not columns.has("winner")]
    )


def read(
    columns: Columns,
    options: ReadOptions,
    item_ids: Callable[[Columns, dict[str, str]], str | None] | None = None,
    *,
    visitors: bool = False,
) -> list[Part]:
    """Another tool's format passes its own way to find `item_ids`. For `visitors`, see `rater_fields`."""
    sheet = columns.sheet
    _keep_blind_votes(columns)
    first, second = columns.need("critic_a"), columns.need("critic_b")
    foreign = key(columns.header(first)) != "critica" and "critic_a" not in columns.chosen
    critic_a = required_name(sheet, first, "critic_a")
    critic_b = required_name(sheet, second, "critic_b")
    fields = {"critic_a": critic_a, "critic_b": critic_b}
    if columns.has("p_a"):
        fields["p_a"] = cells.chances(sheet, columns.need("p_a"), "p_a", options.decimal)
    label, by_name = None, False
    one_hot = not columns.has("winner") and columns.named(*ONE_HOT)
    if one_hot:
        fields["winner"] = _from_one_hot(columns)
    elif columns.has("winner") or "p_a" not in fields:
        own = {"-": "tie"} if key(columns.header(first)) == "modela" else {}
        label = columns.take("winner")
        if label is None:
            raise _no_winner(columns, first, second)
        fields["winner"], by_name = _from_labels(columns, label, critic_a, critic_b, **own)
    fields = modifiers.swap_sides(columns, fields, by_name=by_name)
    fields |= rater_fields(columns, options, visitors=visitors, crowd=one_hot) | details(columns, options)
    shown = columns.some("critique_a", "critique_b")
    item = item_columns.item_fields(columns)
    item_id = (item_ids or item_columns.item_ids)(columns, item) or rows_as_items(
        columns, fields, foreign=foreign
    )
    if visitors:
        fields["rater"] = judge_name(sheet, fields["rater"], [item_id, critic_a, critic_b])
    if label:
        fields |= _merged_orders(sheet, label, fields["rater"], foreign=foreign)
    parts = [part(sheet, {"item_id": item_id, **fields}, foreign=foreign)]
    modifiers.check_repeats(columns, parts[0])
    if item_ids is None and "question" not in item:
        _warn_of_row_numbers(columns, item_id)
    if len(shown) == 2:
        sides = [(critic_a, shown["critique_a"]), (critic_b, shown["critique_b"])]
        parts += critiques.side_critiques(columns, item_id, sides)
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def _no_winner(columns: Columns, first: str, second: str) -> ArenaError:
    sides = f'"{columns.header(first)}" is critic_a and "{columns.header(second)}" is critic_b'
    advice = columns.advice("winner")
    if columns.has("score"):
        score = columns.header(columns.need("score"))
        advice += f' If "{score}" says who won, add --map "winner={score}"'
        advice += " and its labels, such as --map a=1 --map b=2."
    return columns.sheet.fault(None, f"{sides}, but no column holds winner. {advice}")


def _keep_blind_votes(columns: Columns) -> None:
    """LMArena marks the votes of people who saw the models' names, and leaves them out of its ranking."""
    sheet, cell = columns.sheet, columns.take("anony")
    if cell is None:
        return
    named = f"{cells.yes_or_no(sheet, cell, 'anony')} = 0"
    advice = "To count them, delete the anony column."
    if sheet.count(named) == sheet.count():
        raise sheet.fault(None, f"anony is false on every row, so none of its votes was blind. {advice}")
    if sheet.first(named):
        sheet.tell_of_rows(named, "vote", " with anony false", f"left out as not blind. {advice}")
        sheet.keep(f"({named}) IS NOT TRUE")


def _merged_orders(sheet: Sheet, label: str, rater: str, *, foreign: bool) -> dict[str, str]:
    """A rater who has "tie (inconsistent)", or is MT-Bench's gpt4_pair, gave one row for both orders."""
    merged = {name for name in sheet.values(rater) if foreign and name == "gpt4_pair"}
    for value in sheet.values(label):
        if key(value) == "tieinconsistent":
            merged.update(sheet.values(rater, f"{label} = {literal(value)}"))
    if not merged:
        return {}
    names = sorted(merged)
    sheet.notes.append(f"Each row by {listed(names)} merges both orders, so it gives no figure on position.")
    return {"ordering": f"IF({rater} IN ({', '.join(map(literal, names))}), 'unknown', 'shown')"}


def details(columns: Columns, options: ReadOptions) -> dict[str, str]:
    """The optional columns that verdicts and scores share."""
    sheet, fields = columns.sheet, columns.some("reason")
    for name, cell in columns.some("criterion").items():
        fields[name] = _criterion(sheet, cell)
    for name, cell in columns.some("draw_probability").items():
        fields[name] = cells.chances(sheet, cell, name, options.decimal)
    for name, cell in columns.some("draw_pool").items():
        fields[name] = cells.whole_numbers(sheet, cell, name)
    return fields


def _criterion(sheet: Sheet, cell: str) -> str:
    criterion = f"coalesce({cells.names(sheet, cell, 'criterion')}, '')"
    found = sheet.values(criterion)
    changes = {name: OVERALL for name in found if cells.is_missing(name)}
    if not changes:  # beside empty cells, "overall" is a question of its own
        changes = {name: OVERALL for name in found if key(name) == "overall"}
    for name in changes.keys() - {OVERALL}:
        sheet.notes.append(f'The criterion "{name}" is read as the overall question.')
    return sheet.translate(criterion, changes)


def critics(columns: Columns, first: str, second: str) -> dict[str, str]:
    """`critic_a` and `critic_b`, from the columns with these names."""
    return {
        "critic_a": required_name(columns.sheet, columns.need("critic_a", first), first),
        "critic_b": required_name(columns.sheet, columns.need("critic_b", second), second),
    }


def swapped(fields: dict[str, str]) -> dict[str, str]:
    return fields | {"critic_a": fields["critic_b"], "critic_b": fields["critic_a"]}


def part(sheet: Sheet, fields: dict[str, str], where: str = "true", *, foreign: bool = False) -> Part:
    """Verdicts from cleaned cells. An empty winner follows from `p_a`, or else is a failure.

    Other tools do record a model against itself, so in a `foreign` file such rows are only left out.
    """
    winner, chance = fields.get("winner", "CAST(NULL AS TEXT)"), fields.get("p_a")
    itself = f"{fields['critic_a']} = {fields['critic_b']}"
    if not foreign:
        advice = "A verdict compares two critics: correct or delete the row."
        sheet.refuse(itself, f"critic_a and critic_b are both {{}}. {advice}", fields["critic_a"])
    elif sheet.first(f"{where} AND {itself}"):
        count = sheet.count(f"{where} AND {itself}")
        rest = (
            "" if count < sheet.count(where) else " That is all of them: a verdict needs two different names."
        )
        sheet.warn(f"left out {counted(count, 'verdict')} on a model against itself.{rest}")
        where = f"{where} AND NOT {itself}"
    if chance is not None:
        sheet.refuse(
            f"({winner} = 'a' AND {chance} < 0.5) OR ({winner} = 'b' AND {chance} > 0.5)",
            "winner is {} but p_a is {}. p_a is the chance that critic_a wins: correct one of them, "
            "or ignore the column with --map p_a=.",
            winner,
            chance,
        )
        by_chance = f"CASE sign({chance} - 0.5) WHEN 1 THEN 'a' WHEN -1 THEN 'b' WHEN 0 THEN 'tie' END"
        winner = f"coalesce({winner}, {by_chance})"
    if sheet.failed != "false":
        winner = f"IF({sheet.failed}, 'invalid', {winner})"
    fields = {"ordering": "'shown'", **fields, "winner": winner, "status": "'ok'"}
    if {(None,), ("invalid",)} & set(sheet.distinct(winner)):
        if not foreign:
            sheet.tell_of_rows(
                f"{where} AND {winner} IS NULL", "row", " with no winner", "counted as invalid."
            )
        fields |= {
            "winner": f"nullif({winner}, 'invalid')",
            "status": f"IF({winner} <> 'invalid', 'ok', 'invalid')",
        }
        if chance is not None:
            fields["p_a"] = f"IF({winner} <> 'invalid', {chance}, NULL)"
    return Part(VERDICTS, sheet, fields, where)


def _warn_of_row_numbers(columns: Columns, item_id: str) -> None:
    sheet = columns.sheet
    headers = [key(sheet.headers[index]) for index, meaning in columns.taken.items() if meaning == "item_id"]
    if headers != ["id"] or "item_id" in columns.chosen or not columns.rest():
        return
    if sheet.select(f"count(DISTINCT {item_id}) = count(*) AND count(*) > 1") == [(True,)]:
        sheet.warn(f"no id comes twice, so each row counts as an item of its own. {_IF_SHARED}")


def rows_as_items(columns: Columns, fields: dict[str, str], *, foreign: bool) -> str:
    """Ids that do not depend on the order of the rows, and that no other rater's rows share."""
    sheet = columns.sheet
    if not foreign and "item_id" not in columns.chosen:
        raise sheet.fault(
            None,
            f"no column holds item_id. {columns.advice('item_id')} "
            "If each row is about a different item, say so with --map item_id=.",
        )
    sheet.warn(f"no column names the item, so each row counts as an item of its own. {_IF_SHARED}")
    values = ", ".join(
        cell for name, cell in sorted(fields.items()) if name not in ("rater_kind", "criterion")
    )
    row = f"concat_ws(chr(31), {values})"
    copies = f"{row}, {fields['criterion']}" if "criterion" in fields else row
    return sheet.derive(
        f"'r' || md5({row})[:12] || '-' || row_number() OVER (PARTITION BY {copies} ORDER BY line)"
    )


def _from_one_hot(columns: Columns) -> str:
    sheet = columns.sheet
    a, b, tie = (cells.labels(sheet, columns.need(name), name, FLAGS, "Use 0 or 1.") for name in ONE_HOT)
    winner = f"CASE {a} || {b} || {tie} WHEN '100' THEN 'a' WHEN '010' THEN 'b' WHEN '001' THEN 'tie' END"
    sheet.refuse(
        f"{winner} IS NULL AND NOT {sheet.failed}",
        f"exactly one of {', '.join(ONE_HOT)} must be 1, and the others 0.",
    )
    return winner


def _from_labels(
    columns: Columns, cell: str, critic_a: str, critic_b: str, **own_labels: str
) -> tuple[str, bool]:
    """SQL for a, b, tie, both_bad, invalid or NULL, and whether the file gives the winner by its name."""
    sheet = columns.sheet
    meanings = WINNERS | own_labels | columns.labels
    unknown = [value for value in sheet.values(cell) if label_key(value) not in meanings]
    named, by_name = None, bool(columns.chosen.get("winner_name"))
    if unknown and not by_name:
        numbers = [value for value in unknown if _BARE_NUMBER.fullmatch(value.strip())]
        sheet.refuse_values(
            cell,
            numbers,
            f"winner is {{}}, and tools differ on what such a number means. {_ACCEPTED}, "
            "or say what each means, such as --map a=1 --map b=2 --map tie=0.",
        )
        side = _named_side(sheet, cell, critic_a, critic_b)
        named = sheet.first(f"{cell} IN ({', '.join(map(literal, unknown))}) AND {side} IS NOT NULL")
        # Among critics called A, B and C, one "C" for a tie must not turn every side into a name.
        by_name = bool(named) and not _two_readings(sheet, cell, side, meanings, all_named=False)
    if by_name:
        sheet.notes.append("The winner is given by its name.")
        side = _named_side(sheet, cell, critic_a, critic_b)
        if not named:
            sides = [value for value in sheet.values(cell) if meanings.get(label_key(value)) in ("a", "b")]
            sheet.refuse_values(
                f"IF({side} IS NULL, {cell}, NULL)", sides, "winner is {}, which is neither critic."
            )
        cell = sheet.derive(f"coalesce({side}, {cell})")
        meanings |= {"a": "a", "b": "b"}
    elif not named and not {"a", "b"} & set(columns.labels.values()):
        _refuse_sides_that_may_be_names(columns, cell, (critic_a, critic_b), meanings)
    advice = f"{_ACCEPTED}, or say what it means: --map tie=LABEL."
    return cells.labels(sheet, cell, "winner", meanings, advice), by_name


def _named_side(sheet: Sheet, cell: str, critic_a: str, critic_b: str) -> str:
    """SQL for the side of the critic that the cell names, or NULL. Case matters only if both match."""
    name = cells.names(sheet, cell, "winner")
    return f"""CASE WHEN {name} = {critic_a} THEN 'a' WHEN {name} = {critic_b} THEN 'b'
                    WHEN lower({critic_a}) = lower({critic_b}) THEN NULL
                    WHEN lower({name}) = lower({critic_a}) THEN 'a'
                    WHEN lower({name}) = lower({critic_b}) THEN 'b' END"""


def _two_readings(
    sheet: Sheet, cell: str, side: str, meanings: Mapping[str, str], *, all_named: bool
) -> tuple[Any, ...] | None:
    """The first row whose side label names the opposite critic, if `all_named` is true of the side labels."""
    label = sheet.translate(cell, {value: meanings.get(label_key(value)) for value in sheet.values(cell)})
    decided = f"{label} IN ('a', 'b')"
    if all_named == bool(sheet.select("1", f"WHERE {decided} AND {side} IS NULL LIMIT 1")):
        return None
    return sheet.first(f"{decided} AND {side} <> {label}", cell, label)


def _refuse_sides_that_may_be_names(
    columns: Columns, cell: str, critics: tuple[str, str], meanings: Mapping[str, str]
) -> None:
    """Critics called A and B, or model_1 and model_2, let every row be read in two ways."""
    if not any(label_key(name) in meanings for name in columns.sheet.values(critics[0])):
        return
    side = _named_side(columns.sheet, cell, *critics)
    crossed = _two_readings(columns.sheet, cell, side, meanings, all_named=True)
    if crossed:
        line, label, meaning = crossed
        raise columns.sheet.fault(
            line,
            f'winner is "{label}", which is ambiguous: it is the side critic_{meaning}, and also the other '
            f'critic\'s name. If the column holds sides, add --map "{meaning}={label}". '
            f'If it holds names, add --map "winner_name={columns.header(cell)}".',
        )
