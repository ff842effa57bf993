"""Telling from a sheet's columns what it holds, and reading sheets of items and critiques."""

from arena._core.errors import ArenaError
from arena._core.records import SCORES, VERDICTS
from arena._importers.containers.sheet import NoTable
from arena._importers.options import ReadOptions
from arena._importers.peers.ratings import FORMATS, near_miss
from arena._importers.tables import (
    critiques,
    item_columns,
    known_errors,
    modifiers,
    outcomes,
    scores,
    verdicts,
)
from arena._importers.tables.columns import Columns
from arena._importers.tables.exported import exported_parts
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import EXPORT_MARK, FIELDS, key, known_columns


def parts_of(columns: Columns, options: ReadOptions, *, answers: bool = False) -> list[Part]:
    """With `answers`, the study compares models' answers, not critiques of them."""
    if columns.named(EXPORT_MARK):
        return exported_parts(columns)
    for peer in FORMATS:
        if peer.matches(columns):
            columns.sheet.notes.append(f"Format: {peer.name}.")
            verdicts.apply_modifiers(columns)
            return peer.read(columns, options)
    hint = near_miss(columns)
    try:
        parts = _own_layouts(columns, options, answers)
    except ArenaError as error:
        if hint is None:
            raise
        raise type(error)(f"{error} {hint}") from None
    if hint and not any(part.table in (VERDICTS, SCORES) for part in parts):
        columns.sheet.warn(f"no verdicts or scores were read. {hint}")
    return parts


def _own_layouts(columns: Columns, options: ReadOptions, answers: bool) -> list[Part]:
    if verdicts.matches(columns):
        verdicts.apply_modifiers(columns)
        return verdicts.read(columns, options)
    if known_errors.holds_points(columns):
        return known_errors.read_points(columns)
    if known_errors.holds_errors(columns):
        return known_errors.read_errors(columns)
    raters = {} if outcomes.matches(columns) else scores.rater_columns(columns)
    if raters:
        return scores.read_wide(columns, options, raters)
    if answers:
        _answers_as_contestants(columns)
    if scores.matches(columns):
        return scores.read(columns, options)
    if _has_critics(columns):
        return _critics_rows(columns, options)
    if item_columns.has_item(columns) or columns.has("critique") or columns.has("item_id"):
        return _texts(columns)
    raise _unknown(columns)


def _unknown(columns: Columns) -> Exception:
    sheet = columns.sheet
    fault = sheet.fault(
        None,
        f"the columns {columns.quote(range(len(sheet.headers)))} are not those of items (question, answer), "
        "critiques (item_id, critic, critique), verdicts (item_id, critic_a, critic_b, winner), scores "
        "(item_id, critic, score), judgements (item_id, critic, finds_error), revisions (item_id, critic, "
        "revision_correct), errors (item_id, error_id, error) or points (item_id, critic, point, error_id). "
        "Add a header row, name columns with --map FIELD=COLUMN, or name "
        "the critics of a wide sheet with --map critique=COLUMN,COLUMN." + columns.paths(),
    )
    return fault if known_columns(sheet.headers) >= 2 else NoTable(fault)


def _answers_as_contestants(columns: Columns) -> None:
    """Each model's answer is what the study compares, and is no part of the item."""
    if columns.chosen.keys() & {"critique", "answer", "answer_model"} or columns.named("critique"):
        return
    model = columns.find("critic", *FIELDS["critic"], "answer_model", "contestant")
    if model is not None and columns.has("answer"):
        answer = [index for index in [columns.find("answer")] if index is not None]
        columns.chosen |= {"critic": [model], "critique": answer, "answer": [], "answer_model": []}
        columns.chosen.setdefault("answer_correct", [])


def _suggest_comparing_answers(columns: Columns, item: dict[str, str]) -> None:
    """Several models' answers to one question may be items to review, or the texts to compare."""
    sheet = columns.sheet
    if {"question", "answer", "answer_model"} <= item.keys():
        several_models = (
            f"GROUP BY {item['question']} HAVING count(DISTINCT {item['answer_model']}) > 1 LIMIT 1"
        )
        if sheet.select("1", several_models):
            flags = [f'--map "critique={columns.header(item["answer"])}"', *_score_flag(columns)]
            sheet.notes.append(f"To compare the answers themselves, add {' '.join(flags)}.")


def _score_flag(columns: Columns) -> list[str]:
    names = (columns.sheet.headers[index] for index in columns.rest())
    return [f'--map "score={name}"' for name in names if key(name) in ("score", *FIELDS["score"])][:1]


def _has_critics(columns: Columns) -> bool:
    """Whether each row is about one critic's work on an item."""
    critiques.answers_as_critiques(columns)
    if outcomes.matches(columns):
        return columns.has("critic") or (columns.has("item_id") and not item_columns.has_item(columns))
    return columns.has("critic") and (columns.has("critique") or columns.named("critic"))


def _critics_rows(columns: Columns, options: ReadOptions) -> list[Part]:
    sheet = columns.sheet
    has_item = item_columns.has_item(columns)
    said = (
        ("finds_error", "found_step", "revision", "revision_correct")
        if outcomes.matches(columns)
        else ("critique",)
    )
    modifiers.apply(columns, [columns.find(name) for name in said], rated=False)
    critic = outcomes.with_control(columns, critiques.critic_names(columns))
    text = columns.take("critique") if outcomes.matches(columns) else columns.need("critique")
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or columns.need("item_id")
    parts = []
    if text is not None:
        fields = {"item_id": item_id, "critic": critic, "critique": text}
        parts.append(critiques.critique_part(sheet, fields, outcomes.criticised(columns, critic)))
    parts += outcomes.read(columns, item_id, critic, options)
    if "answer" in item and not has_item and "answer_correct" not in item:
        _tell_of_no_question(columns)
    sheet.notes += [f"If the scores are of these critiques, add {flag}." for flag in _score_flag(columns)]
    return parts + item_columns.item_parts(columns, item_id, item, loose=True, beside=not has_item)


def _tell_of_no_question(columns: Columns) -> None:
    """A study's critics need the question. A report does not."""
    text = "question column, so it only completes items from elsewhere. See --map question=COLUMN."
    if columns.for_study:
        columns.sheet.warn(f"no {text}")
    else:
        columns.sheet.notes.append(f"No {text}")


def _labels_items(columns: Columns) -> bool:
    """Whether the sheet has a row for each item_id, and otherwise only columns of its own."""
    sheet = columns.sheet
    if not columns.named("item_id") and not columns.chosen.get("item_id"):
        return False
    index = columns.find("item_id")
    others = [sheet.headers[other] for other in columns.rest() if other != index]
    unique = sheet.select(f"count(DISTINCT c{index}) = count(*)") == [(True,)]
    return unique and bool(others) and not known_columns(others)


def _texts(columns: Columns) -> list[Part]:
    sheet = columns.sheet
    has_item = item_columns.has_item(columns)
    item = item_columns.item_fields(columns)
    if has_item and "answer_model" not in item:
        item |= columns.optional("answer_model", "model", "generator")
    wide = critiques.wide_columns(columns)
    lone = None if "critique" in columns.chosen and wide else columns.find("critique")
    completes_items = columns.has("item_id") and (bool(item) or _labels_items(columns))
    if not has_item and not wide and lone is None and not completes_items:
        raise _unknown(columns)
    item_id = item_columns.item_ids(columns, item, rows_are_items=True) or columns.need("item_id")
    parts = critiques.wide_critiques(columns, item_id, wide)
    if outcomes.matches(columns):
        sheet.warn(
            "no column names the critic, so it gives no judgements or revisions. See --map critic=COLUMN."
        )
    if lone is not None and not has_item:
        modifiers.apply(columns, [lone], rated=False)
        critic = critiques.critic_names(columns)
        text = columns.use(lone, "critique")
        parts.append(critiques.critique_part(sheet, {"item_id": item_id, "critic": critic, "critique": text}))
    elif lone is not None and "reference_critique" not in item:
        item["reference_critique"] = columns.use(lone, "reference_critique")
    _suggest_comparing_answers(columns, item)
    if has_item and not item.keys() & {"answer", "answer_correct", "steps"}:
        sheet.notes.append("No answer column. If there is one, name it with --map answer=COLUMN.")
    elif not has_item and not parts and not item.keys() & {"answer_correct", "cluster_id", "error_step"}:
        _tell_of_no_question(columns)
    prose = critiques.prose_columns(columns)
    if len(prose) >= (1 if wide else 2):
        names = ",".join(sheet.headers[index] for index in (*wide, *prose))
        sheet.notes.append(f'If {columns.quote(prose)} hold critiques too, add --map "critique={names}".')
    if not parts and not has_item and columns.paths():
        sheet.notes.append(columns.paths().strip())
    beside = bool(parts) and not has_item
    return parts + item_columns.item_parts(columns, item_id, item, loose=len(parts) == 1, beside=beside)
