"""Sheets of scores: one in each row, or a column for each rater."""

import itertools
import re

from arena._core.records import SCORES, UNNAMED_ANSWERER
from arena._importers.containers.sheet import Cell, literal
from arena._importers.options import ReadOptions
from arena._importers.tables import cells, critiques, item_columns, modifiers, outcomes, verdicts
from arena._importers.tables.cells import required_name
from arena._importers.tables.columns import Columns, label_key
from arena._importers.tables.part import Part
from arena._importers.tables.raters import column_rater, rater_fields
from arena._importers.tables.vocabulary import FIELDS, FLAGS, GRADES, MODEL, key

_GRADE = r"(score|label|grade|verdict|rating|result|pass(ed)?|passfail|judge?ment|decision|eval|says)?"
_PEOPLE = r"humans?|people|person|expert|annotator|reviewer|manual"
#: The keys of a wide sheet's columns, such as "human_label" and "LLM judge".
_OF_PEOPLE = re.compile(rf"{_GRADE}(by)?({_PEOPLE})+\d*{_GRADE}\d*")
_OF_A_JUDGE = re.compile(rf".*(judge|grader|evaluator).*|{_GRADE}(llm|auto){_GRADE}")
#: Beside a question, these may as well be its right answer and a model's answer.
_MAY_BE_OF_PEOPLE = re.compile(r"(gold|true)(label|score)|gold|truth|groundtruth|label")
_MAY_BE_OF_A_JUDGE = re.compile(rf"(model|predict(ed|ion)){_GRADE}")
_NO_GRADE = re.compile(
    r".*(id|name|version|confidence|prob(ability)?|tokens|cost|latency|seconds|time|agrees?)"
)
#: Where such a column holds only passes and fails, it is the score.
_PASS_OR_FAIL = (
    "pass",
    "passed",
    "pass_fail",
    "verdict",
    "result",
    "label",
    "outcome",
    "judgement",
    "judgment",
)
_SYSTEM = (*FIELDS["critic"], "system", "system_name", "variant", "contestant", "answer_model")
_DIRECTIONS = {
    **dict.fromkeys(("higher", "higherisbetter", "max", "maximize", "maximise", "up"), "1"),
    **dict.fromkeys(("lower", "lowerisbetter", "min", "minimize", "minimise", "down"), "0"),
}


def matches(columns: Columns) -> bool:
    """Beside an item's text, a score may well be about its answer, and then it is only metadata."""
    if not columns.has("score") and not _find_pass_or_fail(columns):
        return False
    if columns.named("critic") or columns.chosen.keys() & {"score", "critic"}:
        return True
    if not item_columns.has_item(columns):
        return True
    return columns.has("critic") and not columns.has("answer") and not columns.has("critique")


def _find_pass_or_fail(columns: Columns) -> bool:
    if "score" in columns.chosen or not columns.has("critic") or outcomes.matches(columns):
        return False
    if columns.has("critique") or (item_columns.has_item(columns) and not columns.named("critic")):
        return False
    found = [index for index in columns.unclaimed() if columns.keys[index] in map(key, _PASS_OR_FAIL)]
    found = [index for index in found if _holds(columns, index, words=True)]
    if len(found) == 1:
        columns.chosen["score"] = found
    return len(found) == 1


def read(columns: Columns, options: ReadOptions) -> list[Part]:
    modifiers.apply(columns, [columns.find("score")])
    if not columns.named("critic"):
        critiques.answers_as_critiques(columns)
    critic = outcomes.with_control(columns, _critic(columns))
    fields = {"critic": critic, **rater_fields(columns, options), **verdicts.details(columns, options)}
    text = columns.take("critique")
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or columns.need("item_id")
    score = _numbers(columns, columns.need("score"), options)
    fields |= {"item_id": item_id, "higher_is_better": _direction(columns)}
    parts = [_part(columns, fields, score, outcomes.criticised(columns, critic))]
    parts += outcomes.read(columns, item_id, critic)
    modifiers.check_repeats(columns, parts[0])
    if text is not None:
        parts += critiques.side_critiques(columns, item_id, [(critic, text)])
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def _critic(columns: Columns) -> str:
    """Passes and fails with no such column are those of one system."""
    sheet, named = columns.sheet, columns.take("critic") or columns.take("critic", *_SYSTEM)
    if named:
        return required_name(sheet, named, "critic")
    score = columns.header(f"c{columns.find('score')}")
    # Two columns that hold the same names, and differ in every row, are the sides of a verdict.
    for one, two in itertools.combinations(columns.unclaimed()[:12], 2):
        shared = f"c{one} IN (SELECT c{two} FROM {sheet.name})"
        if not sheet.first(f"c{one} IS NOT DISTINCT FROM c{two}") and sheet.first(
            f"{shared} AND TRY_CAST(c{one} AS DOUBLE) IS NULL"
        ):
            first, second = sheet.headers[one], sheet.headers[two]
            raise sheet.fault(
                None,
                f'each row seems to compare two critics. If so, add --map "critic_a={first}" --map '
                f'"critic_b={second}" --map "winner={score}", and its labels, such as --map a=1 --map b=2.',
            )
    if not _holds(columns, sheet.headers.index(score), words=True, flags=False):
        raise sheet.fault(None, f"no column holds critic. {columns.advice('critic')}")
    sheet.notes.append(f'No critic column, so the scores are of one system, "{UNNAMED_ANSWERER}".')
    return literal(UNNAMED_ANSWERER)


def _part(columns: Columns, fields: dict[str, str], score: str, where: str) -> Part:
    columns.sheet.tell_of_rows(f"{where} AND {score} IS NULL", "row", " with no score", "counted as invalid.")
    status = f"IF({score} IS NULL, 'invalid', 'ok')"
    return Part(SCORES, columns.sheet, {**fields, "score": score, "status": status}, where)


def _numbers(columns: Columns, cell: str, options: ReadOptions) -> str:
    """A pass is 1, and a fail is 0."""
    sheet = columns.sheet
    worded = sheet.values(cell, f"TRY_CAST({cell} AS DOUBLE) IS NULL")
    changes: dict[str, Cell] = {
        value: GRADES[label_key(value)] for value in worded if label_key(value) in GRADES
    }
    graded = any(not key(value)[0].isdigit() for value in changes)
    failures = {"error", "invalid", *(value for value, said in columns.statuses.items() if said == "invalid")}
    changes |= {value: None for value in worded if label_key(value) in failures}
    number = cells.numbers(
        sheet, sheet.translate(cell, changes), "score", options.decimal, advice=_advice(columns)
    )
    number = modifiers.failure_codes(columns, number)
    if graded:
        sheet.refuse(
            f"{number} NOT IN (0, 1)", "score is {}, and other rows pass or fail. Use one scale.", cell
        )
    return number


def _advice(columns: Columns) -> str:
    return f"It may also be pass or fail, yes or no, or true or false.{columns.paths()}"


def _direction(columns: Columns) -> str:
    """SQL for `higher_is_better`."""
    sheet = columns.sheet
    stated = []
    higher, lower = (
        [form.format(word) for word in words for form in ("{}_is_better", "{}_better", "is_{}_better")]
        for words in (("higher", "greater", "larger"), ("lower", "smaller", "less"))
    )
    opposite = {label: str(1 - int(flag)) for label, flag in FLAGS.items()}
    for field, others, meanings in (
        ("higher_is_better", [*higher, "maximize"], FLAGS),
        ("lower_is_better", [*lower, "minimize"], opposite),
        ("direction", ["score_direction", "goal", "objective"], _DIRECTIONS),
    ):
        index = columns.find(field, *others)
        if index is None:
            continue
        if field == "direction" and not any(key(value) in meanings for value in sheet.values(f"c{index}")):
            continue
        advice = "Use higher or lower." if field == "direction" else "Use true or false."
        stated.append(cells.labels(sheet, columns.use(index, field), field, meanings, advice))
        sheet.refuse(f"{stated[-1]} IS NULL", f"{field} is empty. {advice}")
    if len(stated) > 1:
        sheet.refuse(
            f"{stated[0]} <> {stated[1]}", "two columns disagree on whether higher is better. Delete one."
        )
    return stated[0] if stated else "1"


def rater_columns(columns: Columns) -> dict[int, str]:
    """In a sheet with a column of scores for each rater, those columns and the kind of each."""
    if "score" in columns.chosen:
        chosen = columns.chosen["score"]
        of_people = re.compile(f"{_OF_PEOPLE.pattern}|{_MAY_BE_OF_PEOPLE.pattern}")
        kinds = {index: "human" if of_people.fullmatch(columns.keys[index]) else "judge" for index in chosen}
        return kinds if len(chosen) > 1 else {}
    free = [index for index in columns.unclaimed() if not _NO_GRADE.fullmatch(columns.keys[index])]
    asks = item_columns.has_item(columns)

    def scored(sure: re.Pattern[str], unsure: re.Pattern[str]) -> list[int]:
        found = [i for i in free if sure.fullmatch(columns.keys[i]) and _holds(columns, i)]
        maybe = [i for i in free if unsure.fullmatch(columns.keys[i])]
        return found or [i for i in maybe if _holds(columns, i, words=asks, flags=not asks)]

    unlabelled = [i for i in free if _OF_PEOPLE.fullmatch(columns.keys[i]) and not asks]
    unlabelled = [i for i in unlabelled if not columns.sheet.first(f"c{i} IS NOT NULL")]
    people = scored(_OF_PEOPLE, _MAY_BE_OF_PEOPLE) or (unlabelled if not columns.has("score") else [])
    if not people:
        return {}
    plain = map(key, ("score", *FIELDS["score"], *_PASS_OR_FAIL))
    others = [index for index in free if index not in people]
    models = [i for i in others if MODEL.search(columns.sheet.headers[i]) and _holds(columns, i)]
    judges = sorted({*scored(_OF_A_JUDGE, _MAY_BE_OF_A_JUDGE), *models} - {*people})
    if not judges and columns.keys[people[0]] != "label":
        judges = [i for name in plain for i in others if columns.keys[i] == name and _holds(columns, i)][:1]
    judges = judges or [index for index in others if _holds(columns, index, words=True, flags=False)]
    return dict.fromkeys(judges, "judge") | dict.fromkeys(people, "human") if judges else {}


def _holds(columns: Columns, index: int, *, words: bool = False, flags: bool = True) -> bool:
    """Whether a column has scores, and hardly anything else: a slip is then reported with its line."""
    sheet, cell = columns.sheet, f"c{index}"
    if sheet.first(f"length({cell}) > 30"):
        return False
    found = [value for value in sheet.values(cell) if not cells.is_missing(value)]
    grades = [
        value for value in found if label_key(value) in GRADES and (flags or label_key(value) not in FLAGS)
    ]
    if not words:
        grades += [value for value in found if re.fullmatch(r"\s*[-+]?\d*[.,]?\d+\s*", value)]
    listing = f"{cell} IN (SELECT unnest(?::TEXT[]))"
    [(share,)] = sheet.db.execute(
        f"SELECT count(*) FILTER ({listing}) / count(*) FILTER ({listing}) FROM {sheet.name}", [grades, found]
    ).fetchall()
    return bool(grades) and share >= 0.75


def read_wide(columns: Columns, options: ReadOptions, raters: dict[int, str]) -> list[Part]:
    """An empty cell is a failure of a judge's, and an answer that a person was not asked about."""
    sheet = columns.sheet
    scored = {index: columns.use(index, f"scores by a {kind}") for index, kind in raters.items()}
    modifiers.apply(columns, [index for index, kind in raters.items() if kind == "judge"])
    named = columns.take("critic", *_SYSTEM)
    critic = required_name(sheet, named, "critic") if named else literal(UNNAMED_ANSWERER)
    text = columns.take("critique") or (columns.take("answer") if named else None)
    judge = columns.take("rater")
    shared = {"critic": critic, "higher_is_better": _direction(columns), **verdicts.details(columns, options)}
    reason = {"reason": shared.pop("reason")} if "reason" in shared else {}
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or item_columns.row_ids(
        columns, several_critics=bool(named)
    )
    parts = []
    for index, kind in raters.items():
        score = sheet.derive(_numbers(columns, scored[index], options))
        alone = list(raters.values()).count(kind) == 1
        fields = {**shared, "item_id": item_id, **column_rater(sheet, sheet.headers[index], kind)}
        where = "true"
        if kind == "human":
            where = f"{score} IS NOT NULL"
            if judge:  # a row for each judge repeats the person's label
                subject = ", ".join((item_id, critic, shared.get("criterion", "''"), score))
                where += " AND " + sheet.derive(
                    f"row_number() OVER (PARTITION BY {subject} ORDER BY line) = 1"
                )
        elif alone:
            fields |= reason
            if judge or options.rater:
                fields["rater"] = rater_fields(columns, options, cell=judge, models=True)["rater"]
        parts.append(_part(columns, fields, score, where))
    modifiers.check_repeats(columns, parts[0])
    text = text or item.get("answer")
    if text:
        parts += critiques.side_critiques(columns, item_id, [(critic, text)])
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)
