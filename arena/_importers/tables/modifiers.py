"""Columns that change what a row means: a status, a flag, a count or a swap.

Each is applied. Where its meaning is in doubt, the sheet is refused with the flags that settle it.
"""

import re
from collections.abc import Iterator, Sequence

from arena._core import limits
from arena._importers.containers.sheet import Sheet, literal
from arena._importers.tables import cells
from arena._importers.tables.columns import Columns, label_key
from arena._importers.tables.part import Part
from arena._importers.tables.vocabulary import FLAGS, GRADES, STATUSES, WINNERS, key

_IS = "(is|was|has|had)?"
_ROW = "(row|vote|rating|verdict|score|judge?ment|annotation)?"
_SIDES = "(order|position|side|ab)?s?"
_FAILURE = "(error|errored|failed|failure|timeout)"
#: By field, the keys of the columns that are taken for it.
_NAMES = {
    "status": r".*status(code)?|(review|approval|assignment|run|job)?state|approval",
    "valid": rf"{_IS}{_ROW}(valid|usable|included?|keep|approved|accepted|blind|anonymous){_ROW}"
    r"|(passed)?((attention|attn)(check)?|qc)(pass(ed)?|ok)?|parsed|parse(ok|success)",
    "left_out": r"(is|was|rater|worker|annotator)?(excluded?|reject(ed)?)(fromanalysis)?"
    rf"|{_IS}(invalid|skip(ped)?|cancell?ed|spam(mer)?|duplicate|discard(ed)?|deleted|drop(ped)?|ignored?"
    rf"|removed?|void(ed)?|retracted|withdrawn){_ROW}|is(bot|practice)"
    r"|failedattention(check)?|attention(check)?failed",
    "failed": rf"{_IS}(errored|timedout)|exception|traceback|err(or)?(message|msg)"
    rf"|(parse|parsing|api|judge|call|request|grader|grading|scorer|scoring|eval|evaluation){_FAILURE}",
    "count": r"(vote)?counts?|freq(uency)?|(n|num)?votes|(sample|vote|row)?weights?|n|tally|multiplicity",
    "swapped": rf"{_IS}{_SIDES}(swap(ped)?|flip(ped)?|reversed?|inverted){_SIDES}|position"
    r"|(shown|display(ed)?|present(ed|ation)|position)?order|(shown)?first|firstshown",
}
#: These may say that the grading failed, or that what was graded did.
_FAILED = rf"{_IS}({_FAILURE}|err|crashed)(flag)?"
_SUCCEEDED = r"success(ful)?|succeeded|ok"
#: These often describe what was graded, but not where they hold a program's error.
_MAY_HOLD_ERRORS = r"(error|failure)(type|code|reason|name|kind)|outcome|result|(finish|stop)reason"
_PROGRAMS_ERROR = r"(?i:^error(ed)?$|time.?out|timed.out|rate.?limit)|[a-zI](Error|Exception)\b"
_SWAPS = {
    **dict.fromkeys(("ab", "12", "original", "normal", "forward", "unswapped"), "0"),
    **dict.fromkeys(("ba", "21", "swapped", "reversed", "reverse", "flipped"), "1"),
}
_REPEAT = re.compile(
    r"(repeat|repetition|rep|run|seed|sample|trial|attempt|round|epoch|batch)(id|index|number|no)?"
    r"|.*(date|time|stamp|edat|day|week|month|seconds|duration|latency|tokens|cost|confidence)|notes?|comments?"
)


def apply(columns: Columns, values: Sequence[int | None], *, rated: bool = True) -> None:
    """Drop the rows that are left out, empty `values` in those that failed, and repeat those with a count.

    Beside critiques, which are not `rated`, a flag may well describe the critique, and only a status counts.
    """
    sheet = columns.sheet
    for index in _candidates(columns, "status"):
        _apply_status(columns, index)
    for field, dropped in (("valid", 0), ("left_out", 1)):
        for index in _candidates(columns, field) if rated else columns.chosen.get(field, ()):
            _apply_flag(columns, index, field, dropped)
    for index in _candidates(columns, "failed"):
        if "failed" in columns.chosen or not _is_measure(sheet, f"c{index}"):
            _fail(sheet, _raised(columns, index), columns.header(columns.use(index, "failed")))
    if rated and "failed" not in columns.chosen:
        _apply_doubtful_failures(columns, values)
    if sheet.failed != "false":
        for value in (index for index in values if index is not None):
            sheet.replace(value, f"IF({sheet.failed}, NULL, c{value})")
    if rated:
        _apply_count(columns)


def _candidates(columns: Columns, field: str) -> Iterator[int]:
    if field in columns.chosen:
        yield from columns.chosen[field]
    else:
        yield from (
            index for index in columns.unclaimed() if re.fullmatch(_NAMES[field], columns.keys[index])
        )


def _leave_out(sheet: Sheet, where: str, header: str, field: str) -> None:
    advice = f"To count them, add --map {field}=."
    if not sheet.first(f"({where}) IS NOT TRUE"):
        raise sheet.fault(None, f'"{header}" marks every row as one to leave out. {advice}')
    if sheet.first(where):
        sheet.tell_of_rows(where, "row", f' marked in "{header}"', f"left out. {advice}")
        sheet.keep(f"({where}) IS NOT TRUE")


def _fail(sheet: Sheet, where: str, header: str) -> None:
    if sheet.first(where):
        sheet.notes.append(f'Rows that "{header}" marks as failed are failures, whatever they hold.')
        sheet.failed = sheet.derive(f"{sheet.failed} OR ({where}) IS TRUE")


def _apply_status(columns: Columns, index: int) -> None:
    sheet, cell, header = columns.sheet, f"c{index}", columns.sheet.headers[index]
    found = [value for value in sheet.values(cell) if not cells.is_missing(value)]
    meanings = STATUSES | dict.fromkeys(map(str, range(400, 600)), "invalid")
    if any(GRADES.get(key(value)) == "1" for value in found):  # beside "pass", "fail" is a grade
        meanings |= dict.fromkeys(GRADES, "ok")
    meanings |= columns.statuses
    said = {value: meanings.get(label_key(value)) for value in found}
    is_status = columns.keys[index] in ("status", "assignmentstatus") or "status" in columns.chosen
    if set(said.values()) <= {"ok", None} and not (is_status and len(found) > 1):
        return
    sheet.refuse_values(
        cell,
        [value for value, meaning in said.items() if meaning is None],
        f"{header} is {{}}, which may or may not be a row to count. Say which with --map ok=VALUE, "
        "--map left_out=VALUE or, for a failure, --map invalid=VALUE. --map status= ignores the column.",
    )
    if set(said.values()) != {"ok"}:
        status = sheet.derive(sheet.translate(columns.use(index, "status"), said))
        _leave_out(sheet, f"{status} = 'left_out'", header, "status")
        _fail(sheet, f"{status} = 'invalid'", header)


def _apply_flag(columns: Columns, index: int, field: str, dropped: int) -> None:
    sheet, cell, header = columns.sheet, f"c{index}", columns.sheet.headers[index]
    meanings = FLAGS | GRADES
    if field == "left_out":
        meanings = FLAGS | {"y": "1", "x": "1", "n": "0"}
    said = {meanings.get(label_key(value)) for value in sheet.values(cell) if not cells.is_missing(value)}
    if field not in columns.chosen and (said <= {str(1 - dropped)} or _holds_texts(columns, index)):
        return
    advice = f"Use true or false, or ignore the column with --map {field}=."
    flag = cells.labels(sheet, columns.use(index, field), header, meanings, advice)
    _leave_out(sheet, f"{flag} = '{dropped}'", header, field)


def _holds_texts(columns: Columns, index: int) -> bool:
    """A preference file's "rejected" is a text, and no flag."""
    return columns.keys[index] == "rejected" and "chosen" in columns.keys


def _raised(columns: Columns, index: int) -> str:
    """SQL for the rows in which a column holds a yes or a message."""
    sheet, cell = columns.sheet, f"c{index}"
    quiet = [
        value
        for value in sheet.values(cell, f"length({cell}) < 20")
        if cells.is_missing(value) or FLAGS.get(key(value)) == "0" or key(value) in ("", "ok", "noerror")
    ]
    return f"{sheet.translate(cell, dict.fromkeys(quiet))} IS NOT NULL"


def _apply_doubtful_failures(columns: Columns, values: Sequence[int | None]) -> None:
    sheet = columns.sheet
    value = next((f"c{index}" for index in values if index is not None), None)
    for index in columns.unclaimed():
        name, header = columns.keys[index], sheet.headers[index]
        cell, succeeded = f"c{index}", re.fullmatch(_SUCCEEDED, name)
        if value is not None and re.fullmatch(_MAY_HOLD_ERRORS, name) and cell != value:
            raised = f"regexp_matches({cell}, {literal(_PROGRAMS_ERROR)}) AND NOT {sheet.failed}"
            flag = f'--map "{"failed" if name.startswith(("error", "failure")) else "status"}={header}"'
            if "status" not in columns.chosen:
                _refuse_failure(columns, f"{raised} AND {value} IS NOT NULL", index, flag)
        if not (succeeded or re.fullmatch(_FAILED, name)) or _is_measure(sheet, cell):
            continue
        failed = (
            f"{cell} IS NOT NULL AND NOT {_raised(columns, index)}" if succeeded else _raised(columns, index)
        )
        if value is not None:
            marked = sheet.values(value, f"{failed} AND NOT {sheet.failed}")
            in_doubt = len(marked) > 1  # a program gives every failure the same value
            if columns.has("score"):
                others = sheet.values(value, f"NOT ({failed})")
                in_doubt |= {GRADES.get(key(score)) for score in others} == {"1"}
                of_grades = succeeded or "fail" in name
                if not marked or (in_doubt and of_grades):
                    continue
                in_doubt |= bool(of_grades)
            if in_doubt:
                flag = (
                    f'--map "status={header}" --map invalid=false'
                    if succeeded
                    else f'--map "failed={header}"'
                )
                _refuse_failure(columns, f"{failed} AND {value} IS NOT NULL", index, flag)
        _fail(sheet, failed, columns.header(columns.use(index, "failed")))


def _refuse_failure(columns: Columns, where: str, index: int, flag: str) -> None:
    what = "score" if columns.has("score") else "verdict"
    columns.sheet.refuse(
        where,
        f'"{columns.sheet.headers[index]}" is {{}} beside a {what}. If the grading failed there, add {flag}. '
        f"If the {what} is real, add --map failed=.",
        f"c{index}",
    )


def _is_measure(sheet: Sheet, cell: str) -> bool:
    """Whether the column holds numbers other than flags and HTTP's codes, as an absolute error does."""
    number = f"TRY_CAST({cell} AS DOUBLE)"
    return sheet.first(f"{number} NOT IN (0, 1) AND {number} NOT BETWEEN 400 AND 599") is not None


def _apply_count(columns: Columns) -> None:
    sheet, explicit = columns.sheet, "count" in columns.chosen
    for index in _candidates(columns, "count"):
        cell, header, name = f"c{index}", sheet.headers[index], columns.keys[index]
        ignore = "To count each row once, add --map count=."
        [(different, rows)] = sheet.select(f"count(DISTINCT {cell}), count(*)")
        if not explicit and (name == "n" or "weight" in name) and different <= 1:
            continue
        if not explicit and name == "n":
            numbers_rows = f"max(TRY_CAST({cell} AS BIGINT)) - min(TRY_CAST({cell} AS BIGINT)) = {rows - 1}"
            if different == rows > 2 and sheet.select(numbers_rows) == [(True,)]:
                continue
            raise sheet.fault(
                None, f'if "n" says how many votes a row stands for, add --map count=n. {ignore}'
            )
        count = cells.numbers(sheet, columns.use(index, "count"), header, advice=ignore)
        sheet.refuse(
            f"coalesce({count} < 0 OR {count} <> floor({count}), true)",
            f'"{header}" is {{}}, and a row can only stand for a whole number of votes. {ignore}',
            cell,
        )
        [(total,)] = sheet.select(f"sum({count})")
        if total > limits.COUNTED_ROWS:
            raise sheet.fault(None, f'"{header}" adds up to over {limits.COUNTED_ROWS:,} votes. {ignore}')
        sheet.notes.append(f'Each row counts as many times as "{header}" says.')
        sheet.repeat_rows(f"CAST({count} AS BIGINT)")
        return


def swap_sides(columns: Columns, fields: dict[str, str], *, by_name: bool) -> dict[str, str]:
    """The fields of a verdict, with the critic that was shown first as critic_a."""
    sheet = columns.sheet
    by_position = columns.chosen.get("swapped_winner")
    for index in by_position or _candidates(columns, "swapped"):
        explicit = bool(by_position) or "swapped" in columns.chosen
        swapped = _swapped(columns, index, fields, explicit=explicit)
        if swapped is None or not sheet.first(swapped):
            continue
        header = columns.header(columns.use(index, "swapped"))
        if not explicit and not by_name:
            sheet.refuse(
                swapped,
                f'"{header}" says that the two were swapped, and the winner could be read in two ways. '
                f'If critic_b was shown first and "a" still means critic_a, add --map "swapped={header}". '
                f'If "a" means the one shown first, add --map "swapped_winner={header}". '
                "If the columns are already in the order shown, add --map swapped=.",
            )
        turned = {"critic_a": fields["critic_b"], "critic_b": fields["critic_a"]}
        if "winner" in fields and (by_name or not by_position):
            turned["winner"] = sheet.translate(fields["winner"], {"a": "b", "b": "a"})
        if "p_a" in fields and not by_position:
            turned["p_a"] = f"1 - {fields['p_a']}"
        return fields | {
            name: sheet.derive(f"IF({swapped}, {new}, {fields[name]})") for name, new in turned.items()
        }
    return fields


def _swapped(columns: Columns, index: int, fields: dict[str, str], *, explicit: bool) -> str | None:
    """SQL for the rows that were shown the other way round. None if the column is about something else."""
    sheet, cell, name = columns.sheet, f"c{index}", columns.keys[index]
    meanings = dict(_SWAPS)
    if "first" in name:
        if not sheet.first(f"{cell} NOT IN ({fields['critic_a']}, {fields['critic_b']})"):
            return f"{cell} = {fields['critic_b']}"
        meanings = {label: str(int(side == "b")) for label, side in WINNERS.items() if side in ("a", "b")}
    elif re.search("swap|flip|revers|invert", name) or explicit:
        meanings |= FLAGS
    is_vague = name in ("order", "position", "first") and not explicit
    if is_vague and not all(label_key(value) in meanings for value in sheet.values(cell)):
        return None
    advice = "Use true where critic_b was shown first, or ignore the column with --map swapped=."
    return f"{cells.labels(sheet, cell, sheet.headers[index], meanings, advice)} = '1'"


def check_repeats(columns: Columns, part: Part) -> None:
    """One rater's rows on one thing are averaged. Refuse a sheet in which that would undo a column."""
    subject = ", ".join(part.fields[name] for name in part.table.key if name != "repeat")
    _check_counts(columns, subject)
    sheet = columns.sheet
    unread = [index for index in columns.rest() if not _REPEAT.fullmatch(columns.keys[index])]
    if not unread or "repeat" in columns.chosen:
        return
    [(rows, subjects)] = sheet.select(
        f"count(DISTINCT hash({subject}, line)), count(DISTINCT hash({subject}))"
    )
    if subjects > 0.75 * rows:
        return
    names = ", ".join(f"c{index}" for index in unread)
    # A rater's or metric's name tells nearly all such rows apart. It also recurs, unlike an id or a remark.
    for (index,) in sheet.db.execute(
        f"""SELECT CAST(name[2:] AS INT) FROM (SELECT hash({subject}) AS subject, {names} FROM {sheet.name})
            UNPIVOT INCLUDE NULLS (value FOR name IN ({names})) GROUP BY name
            HAVING count(DISTINCT hash(subject, value)) >= {(rows + subjects) / 2}
               AND count(DISTINCT value) BETWEEN 2 AND {rows / 2} ORDER BY 1 LIMIT 1"""
    ).fetchall():
        name = sheet.headers[index]
        raise sheet.fault(
            None,
            f'rows on the same thing differ in "{name}". To keep them apart, add --map "rater={name}" or '
            f'--map "criterion={name}". To average them, as repeats by one rater, add --map "repeat={name}".',
        )


def _check_counts(columns: Columns, subject: str) -> None:
    """Every item counts alike, so a weight that differs between items would be lost."""
    sheet = columns.sheet
    for index in (index for index, meaning in columns.taken.items() if meaning == "count"):
        totals = f"""SELECT count(*) AS votes, count(DISTINCT line) AS lines
                     FROM {sheet.name} GROUP BY hash({subject})"""
        [(uneven, tallied)] = sheet.db.execute(
            f"SELECT min(votes) < max(votes), max(lines) > 1 FROM ({totals})"
        ).fetchall()
        if uneven and "count" not in columns.chosen and ("weight" in columns.keys[index] or not tallied):
            header = sheet.headers[index]
            raise sheet.fault(
                None,
                f'"{header}" differs between items, and in a report every item counts alike. If it counts '
                f"the "
                f'votes on each item, add --map "count={header}". If each vote is on an item of its own, add '
                "--map item_id=. To count each row once, add --map count=.",
            )


def failure_codes(columns: Columns, score: str) -> str:
    """SQL for the score, with NULL where it is a program's code for "no score", such as -1 or 999."""
    sheet = columns.sheet
    stated = {float(value): meaning for value, meaning in columns.statuses.items() if _is_number(value)}
    codes = [code for code, meaning in stated.items() if meaning == "invalid"]
    real = f"{score} NOT IN ({', '.join(map(repr, [*stated, 1e100]))})"
    inside = f"FILTER ({real} AND {score} >= 0 AND {score} NOT IN (99, 999, 9999))"
    [(top, whole, zero)] = sheet.select(
        f"max({score}) {inside}, bool_and({score} = floor({score})) {inside}, bool_or({score} = 0)"
    )
    if top is not None:
        below = f"{real} AND {score} < 0"
        if not sheet.first(f"{below} AND {score} NOT IN (-1, -9, -99, -100, -999, -9999)"):
            # On a scale from -100 to 100, the lowest score is no code.
            codes += [code for (code,) in sheet.distinct(score, where=below) if code == -1 or code != -top]
        if -1 in codes and -1 not in stated and whole:
            if top <= 2 and zero:
                sheet.refuse(
                    f"{score} = -1",
                    "score is -1, which may be a score or mark a failure. Say which with --map ok=-1 or "
                    "--map invalid=-1.",
                )
            elif top <= 1:
                codes.remove(-1)
        above = f"{real} AND {score} IN (99, 999, 9999) AND {score} > 9 * {top}"
        codes += [code for (code,) in sheet.distinct(score, where=above)] if top <= 100 else []
    for code in codes:
        if code not in stated:
            sheet.notes.append(
                f"A score of {code:g} is read as a failure. If it is real, add --map ok={code:g}."
            )
        score = f"nullif({score}, {literal(repr(code))}::DOUBLE)"
    return score


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?", text) is not None
