"""Other tools' files of verdicts and scores. To add a format, list its two functions in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass

from arena._core.records import SCORES
from arena._core.text import listed
from arena._importers.containers.sheet import Cell
from arena._importers.options import ReadOptions
from arena._importers.peers import label_studio
from arena._importers.tables import cells, critiques, item_columns, modifiers, verdicts
from arena._importers.tables.cells import required_name
from arena._importers.tables.columns import Columns
from arena._importers.tables.part import Part
from arena._importers.tables.raters import judge_name, rater_fields
from arena._importers.tables.verdicts import ONE_HOT
from arena._importers.tables.vocabulary import WINNERS

_ARENA_HARD_WINNERS = {
    **dict.fromkeys(("A>>B", "A>B", "B<<A", "B<A"), "a"),
    **dict.fromkeys(("B>>A", "B>A", "A<<B", "A<B"), "b"),
    **dict.fromkeys(("A=B", "B=A"), "tie"),
}
_SIDES = {"a": "chosen", "b": "rejected"}


@dataclass(frozen=True)
class Format:
    name: str
    matches: Callable[[Columns], bool]
    read: Callable[[Columns, ReadOptions], list[Part]]
    #: The columns of which any one gives the format away, and the further ones that it needs.
    signs: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()


def _is_lmarena(columns: Columns) -> bool:
    typical = columns.named("question_id") or columns.named("tstamp") or columns.named(*ONE_HOT)
    only_a_judge = columns.named("judge") and not columns.named("prompt") and not columns.has("item_id")
    return columns.named("model_a", "model_b") and (typical or only_a_judge) and verdicts.matches(columns)


def _read_lmarena(columns: Columns, options: ReadOptions) -> list[Part]:
    """Battles from LMArena and FastChat, and MT-Bench's human judgments."""
    may_be_arena_hard = columns.named("question_id", "winner") and not columns.named("tstamp")
    parts = verdicts.read(columns, options, _lmarena_ids, visitors=True)
    if may_be_arena_hard:
        parts[0].baseline = _baseline(parts[0])
    return parts


def _baseline(part: Part) -> str | None:
    """The one model that is always model_a, against several others or several times on a question."""
    sheet, fields = part.sheet, part.fields
    firsts = sheet.values(fields["critic_a"])
    if len(firsts) > 1 or sheet.values(fields["rater_kind"]) == ["human"]:
        return None
    subject = ", ".join(fields[name] for name in ("item_id", "rater", "criterion"))
    repeated = sheet.select(f"count(DISTINCT ({subject})) < count(*)") == [(True,)]
    return firsts[0] if repeated or len(sheet.values(fields["critic_b"])) > 1 else None


def _lmarena_ids(columns: Columns, item: dict[str, str]) -> str | None:
    item_id = item_columns.item_ids(columns, item)
    return item_id and _with_turn(columns, item_id)


def _with_turn(columns: Columns, item_id: str) -> str:
    """A later turn has other answers, so it is another item."""
    cell = columns.take("turn")
    if cell is None:
        return item_id
    turn = cells.whole_numbers(columns.sheet, cell, "turn")
    return columns.sheet.derive(f"IF({turn} > 1, {item_id} || '-turn' || {turn}, {item_id})")


def _is_mt_bench(columns: Columns) -> bool:
    return columns.named("model_1", "model_2", "g1_winner", "g2_winner")


def _read_mt_bench(columns: Columns, options: ReadOptions) -> list[Part]:
    """MT-Bench's pair judgments: each row holds two verdicts, one for each order."""
    sheet = columns.sheet
    item = columns.some("category")
    item_id = _with_turn(columns, required_name(sheet, columns.need("item_id"), "question_id"))
    fields = {"item_id": item_id, "ordering": "'paired'", **verdicts.critics(columns, "model_1", "model_2")}
    fields |= _judge_fields(columns, options, [item_id, fields["critic_a"], fields["critic_b"]])
    parts = []
    for game in ("g1", "g2"):
        name = f"{game}_winner"
        winner = cells.labels(sheet, columns.need(name), name, WINNERS, "Use model_1, model_2, tie or error.")
        cell = columns.take(f"{game}_judgment")
        reason = {"reason": cell} if cell else {}
        if game == "g2":
            # Game 2 showed model 2 first, but its winner is stored under the names of game 1.
            fields, winner = verdicts.swapped(fields), sheet.translate(winner, {"a": "b", "b": "a"})
        parts.append(verdicts.part(sheet, {**fields, **reason, "winner": winner}, foreign=True))
    modifiers.check_repeats(columns, parts[0])
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def _judge_fields(columns: Columns, options: ReadOptions, subject: list[str]) -> dict[str, str]:
    """`rater` and `rater_kind`. `subject` has the cells that say what a row is about."""
    judge = columns.take("rater")
    if judge is not None:
        judge = judge_name(columns.sheet, judge, subject)
    return rater_fields(columns, options, cell=judge, models=True)


def _is_mt_bench_single(columns: Columns) -> bool:
    if not columns.named("question_id", "model", "score") or columns.named("higher_is_better"):
        return False
    judge = columns.find("judge") if columns.named("judge") else None
    with_prompt = judge is not None and columns.sheet.first(f"trim(c{judge})[1] IN ('[', '(')")
    return bool(with_prompt) or columns.named("judgment", "turn")


def _read_mt_bench_single(columns: Columns, options: ReadOptions) -> list[Part]:
    """MT-Bench's single grades: a score from 1 to 10, or -1 where the judge gave none."""
    sheet = columns.sheet
    item_id = _with_turn(columns, required_name(sheet, columns.need("item_id"), "question_id"))
    fields = {"item_id": item_id, "critic": required_name(sheet, columns.need("critic", "model"), "model")}
    fields |= _judge_fields(columns, options, list(fields.values()))
    score = f"nullif({cells.numbers(sheet, columns.need('score'), 'score', options.decimal)}, -1)"
    sheet.tell_of_rows(f"{score} IS NULL", "row", " with a score of -1 or none", "counted as invalid.")
    fields |= {"score": score, "status": f"IF({score} IS NULL, 'invalid', 'ok')", "higher_is_better": "1"}
    fields |= verdicts.details(columns, options) | columns.optional("reason", "judgment")
    parts = [Part(SCORES, sheet, fields)]
    modifiers.check_repeats(columns, parts[0])
    item = columns.some("category")
    text = columns.take("critique")
    if text:
        parts += critiques.side_critiques(columns, item_id, [(fields["critic"], text)])
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def _is_alpaca_eval(columns: Columns) -> bool:
    return columns.named("preference", *_generators(columns))


def _generators(columns: Columns) -> tuple[str, str]:
    """Some files leave the number off one of the two."""
    first = "generator_1" if columns.named("generator_1") else "generator"
    second = "generator" if first != "generator" and not columns.named("generator_2") else "generator_2"
    return first, second


def _read_alpaca_eval(columns: Columns, options: ReadOptions) -> list[Part]:
    """AlpacaEval's annotations: a preference from 1 to 2, with no record of the order shown."""
    sheet = columns.sheet
    cell = columns.need("preference")
    preference = cells.numbers(sheet, cell, "preference", options.decimal)
    sheet.refuse(
        f"{preference} <> 0 AND {preference} NOT BETWEEN 1 AND 2",
        "preference is {}. AlpacaEval uses 1 to 2, or 0 for a tie.",
        cell,
    )
    fields = verdicts.critics(columns, *_generators(columns)) | rater_fields(columns, options, models=True)
    shown = columns.some("critique_a", "critique_b")
    item = columns.some("question", "category")
    item_id = item_columns.item_ids(columns, item) or columns.need("instruction")
    chance = f"IF({preference} = 0, 0.5, 2 - {preference})"
    fields |= {"item_id": item_id, "p_a": chance, "ordering": "'unknown'"}
    sides = [(fields[f"critic_{name[-1]}"], text) for name, text in shown.items()]
    part = verdicts.part(sheet, fields, foreign=True)
    modifiers.check_repeats(columns, part)
    return [
        part,
        *(critiques.side_critiques(columns, item_id, sides) if sides else ()),
        *item_columns.item_parts(columns, item_id, item, beside=True),
    ]


def _is_arena_hard(columns: Columns) -> bool:
    return columns.named("model", "games")


def _read_arena_hard(columns: Columns, options: ReadOptions) -> list[Part]:
    """Arena-Hard's judgments: each row holds up to two games of a model against the baseline."""
    sheet = columns.sheet
    item = columns.some("category")
    fields = {
        "item_id": required_name(sheet, columns.need("item_id"), "uid"),
        "critic_a": "'baseline'",
        "critic_b": required_name(sheet, columns.need("critic_b", "model"), "model"),
        **rater_fields(columns, options, models=True),
    }
    baseline = columns.take("critic_a", "baseline")
    if baseline:
        fields["critic_a"] = required_name(sheet, baseline, "baseline")
    else:
        sheet.notes.append('The file does not name its baseline, so it is called "baseline".')
    cell = columns.need("games")
    games = f"TRY_CAST({cell} AS JSON)"
    sheet.refuse(
        f"coalesce(json_type({games}) <> 'ARRAY' OR json_array_length({games}) > 2, true)",
        "games is {}. Arena-Hard has a list of one or two games there.",
        cell,
    )
    parts = []
    for game in (0, 1):
        score = sheet.derive(f"json_extract_string({games}, '$[{game}].score')")
        meanings: dict[str, Cell] = {
            value: _ARENA_HARD_WINNERS.get(value.replace(" ", "").strip("[]").upper())
            for value in sheet.values(score)
        }
        unknown = [value for value, meaning in meanings.items() if meaning is None]
        sheet.refuse_values(score, unknown, "a game's score is {}. Use A>>B, A>B, A=B, B>A or B>>A.")
        verdict = {
            "winner": sheet.translate(score, meanings),
            "reason": sheet.derive(f"json_extract_string({games}, '$[{game}].judgment')"),
            **(verdicts.swapped(fields) if game else fields),  # the baseline is A in game 0, and B in game 1
        }
        played = f"json_array_length({games}) = 2" if game else "true"
        parts.append(verdicts.part(sheet, verdict, played, foreign=True))
    return parts + item_columns.item_parts(columns, fields["item_id"], item, beside=True)


def _names(side: str) -> tuple[str, ...]:
    nouns = ("model", "critic", "model_name", "generator")
    return (*(f"{side}_{noun}" for noun in nouns), *(f"{noun}_{side}" for noun in nouns))


def _is_preferences(columns: Columns) -> bool:
    mapped = columns.named("chosen", "rejected") and columns.chosen.keys() >= {"critic_a", "critic_b"}
    named = all(any(map(columns.named, _names(side))) for side in _SIDES.values())
    return (named or mapped) and not columns.named("winner") and "winner" not in columns.chosen


def _read_preferences(columns: Columns, options: ReadOptions) -> list[Part]:
    """Chosen and rejected texts, as preference data sets have them. The order shown is not recorded."""
    sheet = columns.sheet
    fields = {"winner": "'a'", "ordering": "'unknown'"}
    sides = []
    for letter, side in _SIDES.items():
        name = f"critic_{letter}"
        fields[name] = required_name(sheet, columns.need(name, *_names(side)), f"{side}_model")
        text = columns.take(f"critique_{letter}", side, f"{side}_response", f"response_{side}")
        if text:
            sides.append((fields[name], text))
    fields |= rater_fields(columns, options) | verdicts.details(columns, options)
    item = item_columns.item_fields(columns)
    item_id = item_columns.item_ids(columns, item) or verdicts.rows_as_items(columns, fields, foreign=True)
    parts = [verdicts.part(sheet, {"item_id": item_id, **fields}, foreign=True)]
    modifiers.check_repeats(columns, parts[0])
    if sides:
        parts += critiques.side_critiques(columns, item_id, sides)
    return parts + item_columns.item_parts(columns, item_id, item, beside=True)


def _is_evalica(columns: Columns) -> bool:
    return columns.named("left", "right") and verdicts.matches(columns)


def _read_evalica(columns: Columns, options: ReadOptions) -> list[Part]:
    """evalica's comparisons, such as the LLMFAO data set."""
    return verdicts.read(columns, options, _evalica_ids)


def _evalica_ids(columns: Columns, item: dict[str, str]) -> str | None:
    if "item_id" not in columns.chosen:
        if columns.named("id"):
            columns.use(columns.find("id") or 0, "")  # it identifies a pair, not an item
        if "question" in item and not columns.has("item_id"):
            prompt = item["question"]
            # Prompts that are all short and have no spaces are ids.
            if not columns.sheet.first(f"contains(trim({prompt}), ' ') OR strlen({prompt}) > 40"):
                columns.chosen["item_id"] = [int(item.pop("question")[1:])]
    return item_columns.item_ids(columns, item)


def _is_autoarena(columns: Columns) -> bool:
    return columns.named("model_a", "model_b", "prompt") and verdicts.matches(columns)


def _read_autoarena(columns: Columns, options: ReadOptions) -> list[Part]:
    """AutoArena's votes."""
    return verdicts.read(columns, options, item_columns.item_ids)


#: The first that matches is used.
FORMATS = (
    Format("Label Studio pairwise annotations", label_studio.matches, label_studio.read),
    Format(
        "AlpacaEval annotations",
        _is_alpaca_eval,
        _read_alpaca_eval,
        ("generator_1", "generator_2"),
        ("preference",),
    ),
    Format(
        "MT-Bench pair judgments",
        _is_mt_bench,
        _read_mt_bench,
        ("g1_winner", "g2_winner"),
        ("question_id", "model_1", "model_2"),
    ),
    Format(
        "MT-Bench single grades",
        _is_mt_bench_single,
        _read_mt_bench_single,
        ("judgment",),
        ("question_id", "model", "score", "turn"),
    ),
    Format("Arena-Hard judgments", _is_arena_hard, _read_arena_hard, ("games",), ("model",)),
    Format(
        "chosen and rejected pairs",
        _is_preferences,
        _read_preferences,
        ("chosen", "rejected"),
        ("chosen_model", "rejected_model"),
    ),
    Format("evalica comparisons", _is_evalica, _read_evalica),
    Format("LMArena or MT-Bench battles", _is_lmarena, _read_lmarena, ONE_HOT, ("model_a", "model_b")),
    Format("AutoArena votes", _is_autoarena, _read_autoarena),
)


def near_miss(columns: Columns) -> str | None:
    """A sentence on the format that this sheet almost has."""
    if columns.named("data", "annotations"):
        return "It looks like a Label Studio export, but no annotation in it is of the Pairwise tag."
    for peer in FORMATS:
        signs, others = peer.signs, peer.needs
        missing = [column for column in (*signs, *others) if not columns.named(column)]
        present = len(signs) + len(others) - len(missing)
        if any(map(columns.named, signs)) and missing and present >= len(missing):
            return f"It looks like {peer.name}, but lacks {listed(missing)}."
    return None
