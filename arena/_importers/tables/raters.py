"""Who gave a sheet's verdicts or scores, and what kind of rater each is."""

import hashlib
import ipaddress
import re
from collections.abc import Mapping

from arena._core.records import POOLS
from arena._core.text import counted, listed, storable
from arena._importers.containers.sheet import Sheet, literal
from arena._importers.options import ReadOptions
from arena._importers.tables import cells
from arena._importers.tables.columns import Columns
from arena._importers.tables.vocabulary import KINDS, MODEL, MODEL_ID, PEOPLE, key

_PEOPLE = frozenset(map(key, PEOPLE))
_NAMED_PERSON = re.compile(r"(expert|author)_\d+|human", re.IGNORECASE)
_LIKE_A_PERSON = re.compile(r"human|annotator|expert|person|people|worker|crowd", re.IGNORECASE)
#: Tools also use these words for a model that labels data. The other names for people always mean people.
_MAY_BE_MODELS = ("annotator", "annotatorname", "annotatorid", "labeler", "labeller")


def rater_fields(
    columns: Columns,
    options: ReadOptions,
    *,
    cell: str | None = None,
    models: bool = False,
    visitors: bool = False,
    crowd: bool = False,
) -> dict[str, str]:
    """`rater` and `rater_kind`.

    With `models`, even an "annotator" is a model. With `visitors`, a "judge" is a member of the public.
    With `crowd`, a file that names no rater holds people's votes.
    """
    sheet = columns.sheet
    header = ""
    if cell is None:
        cell = columns.take("rater")
        header = key(columns.header(cell)) if cell else ""
    stated = columns.take("rater_kind") or (None if options.kind else _kind_column(columns))
    default = cells.tidy(storable(options.rater or sheet.stem)) or "unnamed"
    if cell is None:
        rater, found = literal(default), [default]
    else:
        rater = cells.names(sheet, cell, "rater")
        if options.rater is None:
            sheet.refuse(f"{rater} IS NULL", "rater is empty. Fill it in, or name a default with --rater.")
        elif sheet.first(f"{rater} IS NULL"):
            rater = f"coalesce({rater}, {literal(default)})"
        else:
            sheet.notes.append("--rater is not used, as a column names the raters. --map rater= ignores it.")
        found = sheet.values(rater)

    visitors = visitors and header == "judge" and stated is None
    people = visitors or (header in _PEOPLE and not models) or (crowd and cell is None)
    kinds = {name: options.kind or _kind(name, header, people=people) for name in found}
    if stated is not None:
        stated = cells.labels(sheet, stated, "rater_kind", KINDS, "Use judge, human or scorer.")
        # Where a rater's kind is filled in on some rows only, it holds for the others too.
        kinds |= {name: kind for name, kind in sheet.distinct(rater, stated) if kind is not None}
    kind = literal(kinds[found[0]]) if len(set(kinds.values())) == 1 else sheet.translate(rater, kinds)
    if stated is not None and len(sheet.distinct(rater, stated)) > len(kinds):
        kind = f"coalesce({stated}, {kind})"
    if cell is None:
        guessed = None if stated or options.kind else kinds[default]
        _note_default_rater(sheet, default, guessed, from_file=not options.rater)
    elif stated is None and options.kind is None:
        _note_guessed_kinds(sheet, kinds)
        if people and not visitors:
            _warn_of_models_among_people(sheet, kinds)

    hidden = [
        name
        for name in found
        if _is_address(name) or (visitors and kinds[name] == "human" and not _NAMED_PERSON.fullmatch(name))
    ]
    if hidden:
        raters = counted(len(hidden), "rater")
        sheet.notes.append(f"{raters} given a pseudonym, as the name may identify them.")
    changes = {name: f"person-{hashlib.sha256(name.encode()).hexdigest()[:12]}" for name in hidden}
    return {"rater": sheet.translate(rater, changes | _apart_from_pools(sheet, found)), "rater_kind": kind}


def column_rater(sheet: Sheet, header: str, kind: str) -> dict[str, str]:
    """`rater` and `rater_kind` for a column that holds one rater's scores."""
    name = cells.tidy(header)
    return {"rater": literal(_apart_from_pools(sheet, [name]).get(name, name)), "rater_kind": literal(kind)}


def judge_name(sheet: Sheet, cell: str, subject: list[str]) -> str:
    """The model of `[model, prompt]`. Each kind of question has its own prompt, so the prompt joins the
    name only where one model judged the same comparison under several."""
    lists = {
        value: [piece.strip(" '\"") for piece in value.strip()[1:-1].split(",")]
        for value in sheet.values(cell)
        if value.strip().startswith(("[", "("))
    }
    if not lists:
        return cell
    model = sheet.translate(cell, {value: pieces[0] for value, pieces in lists.items()})
    comparison = ", ".join(subject)
    if sheet.select("1", f"GROUP BY {model}, {comparison} HAVING count(DISTINCT {cell}) > 1 LIMIT 1"):
        return sheet.translate(cell, {value: "/".join(pieces) for value, pieces in lists.items()})
    return model


def _note_default_rater(sheet: Sheet, name: str, guessed: str | None, *, from_file: bool) -> None:
    hints = {
        None: "",
        "judge": ", a judge (--human FILE or --kind human if it is people)",
        "human": ", read as people (--kind judge if it is a model)",
    }
    note = f'No rater column, so the rater is "{name}"{hints[guessed]}.'
    if guessed or from_file:
        sheet.notes.append(note)
    if from_file:
        sheet.rater_note = note
    if guessed == "judge" and _LIKE_A_PERSON.search(name):
        sheet.warn(f'"{name}" is read as a judge. If these are people\'s votes, name the file with --human.')


def _warn_of_models_among_people(sheet: Sheet, kinds: Mapping[str, str]) -> None:
    for kind, read_as in (("human", "people"), ("judge", "judges")):
        names = [f'"{name}"' for name in kinds if kinds[name] == kind and MODEL_ID.fullmatch(name)]
        if names:
            sheet.warn(
                f"its column of people has models' names, which are read as {read_as}: {listed(names)}. "
                "If that is wrong, add a rater_kind column, or --kind."
            )


def _note_guessed_kinds(sheet: Sheet, kinds: Mapping[str, str]) -> None:
    people = list(kinds.values()).count("human")
    doubtful = next(filter(_LIKE_A_PERSON.match, kinds), None)
    if people:
        sheet.notes.append(f"{counted(people, 'rater')} read as people (--kind judge if they are models).")
    elif doubtful:
        advice = "For people, add --kind human or a rater_kind column."
        sheet.notes.append(f'"{doubtful}" is read as a judge. {advice}')


def _kind_column(columns: Columns) -> str | None:
    """A column called "kind" may be about anything, so it counts only if it holds kinds of rater."""
    for index in columns.rest():
        if key(columns.sheet.headers[index]) == "kind":
            values = columns.sheet.values(f"c{index}")
            if "human" in map(key, values) and all(key(value) in KINDS for value in values):
                return columns.use(index, "rater_kind")
    return None


def _kind(name: str, header: str, *, people: bool) -> str:
    if header == "judge" and (_NAMED_PERSON.fullmatch(name) or _is_address(name)):
        return "human"
    if header == "judge":
        is_model = bool(MODEL.search(name)) and not name.startswith("arena_user")
    else:
        is_model = header in _MAY_BE_MODELS and bool(MODEL_ID.fullmatch(name))
    return "human" if people and not is_model else "judge"


def _is_address(name: str) -> bool:
    if "." not in name and ":" not in name:
        return False
    try:
        ipaddress.ip_address(name.removeprefix("arena_user_"))
    except ValueError:
        return False
    return True


def _apart_from_pools(sheet: Sheet, names: list[str]) -> dict[str, str]:
    changes = {name: f"{name}-imported" for name in names if name in POOLS}
    for name, new in changes.items():
        sheet.notes.append(f'"{name}" is the name of a pool in reports, so this rater is called "{new}".')
    return changes
