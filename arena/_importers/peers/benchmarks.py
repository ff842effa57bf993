"""Published benchmarks of critics. Each record is rewritten as rows of our own tables."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from arena._core.text import storable
from arena._importers.containers.sheet import Sheet
from arena._importers.conversations import NotText, first_reply, messages, transcript
from arena._importers.tables.cells import is_missing, nested
from arena._importers.tables.vocabulary import EXPORT_MARK, FLAGS, key

Record = dict[str, Any]
#: Rows, each with the name of its table.
Rows = Iterator[tuple[str, Record]]

_NUMBERED = re.compile(r"\s*Step\s*(\d+)\s*[:.]\s*", re.IGNORECASE)


class _Unfit(Exception):
    """Says what is wrong with a record."""


@dataclass(frozen=True)
class Benchmark:
    name: str
    #: The columns by which it is known. Of those joined by "|", one is enough.
    columns: tuple[str, ...]
    rows: Callable[[Record], Rows]


def in_our_tables(sheet: Sheet) -> list[Sheet]:
    """A sheet for each table that a benchmark's file holds, or else the sheet as it is."""
    keys = set(map(key, sheet.headers))
    fitting = [b for b in BENCHMARKS if all(keys & set(map(key, name.split("|"))) for name in b.columns)]
    if not fitting or keys & {key(EXPORT_MARK), key("error_step")}:
        return [sheet]
    benchmark = fitting[0]
    tables: dict[str, list[tuple[int, Record]]] = defaultdict(list)
    for line, record in sheet.records():
        try:
            for table, row in benchmark.rows(record):
                tables[table].append((line, row))
        except (_Unfit, NotText) as error:
            raise sheet.fault(line, str(error)) from None
        except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
            missing = f": it lacks {error}" if isinstance(error, KeyError) else ""
            raise sheet.fault(
                line, f"this is not a record of {benchmark.name}{missing}. Get a whole copy."
            ) from None
    sheet.notes.append(f"Format: {benchmark.name}.")
    sheets = [sheet, *(Sheet(sheet.db, sheet.label, sheet.stem, sheet.unit) for _ in list(tables)[1:])]
    for each, rows in zip(sheets, tables.values(), strict=False):
        each.reload(rows)
    return sheets


def _parsed(value: object) -> Any:
    """A list or object, also where a CSV file holds it as text."""
    return (nested(value) if isinstance(value, str) else None) or value


def _step_from_index(record: Record, name: str, steps: list[str]) -> int | None:
    """These count from 0, and have -1 or nothing for a right answer."""
    value = str(record.get(name, "")).strip()
    if is_missing(value) or value in ("-1", "-1.0"):
        return None
    if not re.fullmatch(r"\d+(\.0)?", value) or float(value) >= len(steps):
        raise _Unfit(
            f'{name} is "{value}". Use 0 to {len(steps) - 1}, for its steps, or -1 if none is wrong.'
        )
    return int(float(value)) + 1


def _with_steps(record: Record, index: str) -> Record:
    steps = _parsed(record["steps"])
    if not isinstance(steps, list):
        raise _Unfit('steps is not a list. Use one such as ["First", "Second"].')
    return record | {"steps": steps, "error_step": _step_from_index(record, index, steps)}


def _process_bench(record: Record) -> Rows:
    """An answer is wrong if a step is, even where `final_answer_correct` is true."""
    if "label" not in record:
        raise _Unfit("label is empty. Use the first wrong step, counted from 0, or -1 if none is wrong.")
    yield "items", _with_steps(record, "label")


def _big_bench_mistake(record: Record) -> Rows:
    """`answer` is only the final answer, which the last step states."""
    yield "items", _with_steps(record, "mistake_index") | {"reference_answer": record.get("target")}


def _agent_process_bench(record: Record) -> Rows:
    """A step is one of the assistant's messages, with what it got back. A label of -1 marks a wrong one."""
    query = ":".join(str(record[name]) for name in ("data_source", "query_index") if name in record)
    cluster = query if "data_source" in record else f"q{query}"
    ids = {"item_id": f"{cluster}-{record['sample_index']}", "cluster_id": cluster}
    labels = {int(at): label for at, label in (_parsed(record.get("step_labels")) or {}).items()}
    wrong = min((at for at, label in labels.items() if label == -1), default=None)
    if "messages" not in record:  # a model's labels
        failed = not labels or any(label not in (-1, 0, 1) for label in labels.values())
        step = None if failed or wrong is None else sorted(labels).index(wrong) + 1
        found = {"finds_error": None if failed else step is not None, "found_step": step}
        yield "judgements", {"item_id": ids["item_id"], "critic": record["annotator"], **found}
        return
    said = messages(_parsed(record["messages"]))
    starts = [at for at, message in enumerate(said) if message.role == "assistant"]
    if not starts or not any(label is not None for label in labels.values()):
        raise _Unfit("the trace needs the assistant's messages, and step_labels for them.")
    if wrong is not None and wrong not in starts:
        raise _Unfit(f"step_labels marks message {wrong}, which is not one of the assistant's.")
    steps = [transcript(said[start:end]) for start, end in zip(starts, [*starts[1:], None], strict=True)]
    truth = _parsed(record.get("ground_truth"))
    own = {name: value for name, value in record.items() if name not in ("messages", "ground_truth")}
    yield (
        "items",
        own
        | ids
        | {
            "question": transcript(said[: first_reply(said)]),
            "steps": steps,
            "error_step": None if wrong is None else starts.index(wrong) + 1,
            "reference_answer": truth.get("target", truth) if isinstance(truth, dict) else truth,
        },
    )


def _real_critic(record: Record) -> Rows:
    """Its `answer` and `solution` are the gold ones. The solution to criticise is `reasoning`, or `wrong`."""
    graded = _parsed(record.get("previous_score"))
    graded = graded[0] if isinstance(graded, list) and graded else graded
    item = {
        "question": record["question"],
        "answer": record.get("reasoning") or record["wrong"],
        "answer_correct": FLAGS.get(key(str(graded))) if "reasoning" in record else "0",
        "answer_model": record.get("model"),
        "reference_answer": record["gt"],
        "reference_solution": None if is_missing(str(record.get("gt_cot"))) else record["gt_cot"],
    }
    yield "items", item | {name: record[name] for name in ("pred", "level", "subject") if name in record}


def _mr_ben(record: Record) -> Rows:
    """Steps are counted from 1. In code, the first wrong step is given by its text."""
    record = {key(name): value for name, value in record.items()}
    item_id = f"{record['questionuuid']}-{record['sampledmodel']}"
    lines = _parsed(record["modelsolutionsteps"])
    steps = _numbered_steps(lines if isinstance(lines, list) else lines.splitlines())
    correct = {"correct": True, "incorrect": False}[record["modelsolutioncorrectness"].strip().lower()]
    named = str(record.get("modelsolutionfirsterrorstep", "")).strip()
    matching = [at for at, step in enumerate(steps, 1) if named and named in (str(at), step.strip())]
    yield (
        "items",
        {
            "item_id": item_id,
            "cluster_id": record["questionuuid"],
            "question": "\n\n".join(_texts(record["question"]) + _texts(record.get("options"))),
            "steps": steps,
            "answer": None if isinstance(lines, list) else lines,
            "error_step": matching[0] if len(matching) == 1 and not correct else None,
            "answer_correct": correct,
            "answer_model": record["sampledmodel"],
            "category": record.get("subject"),
            "reference_answer": record.get("groundtruthanswermodified") or record.get("groundtruthanswer"),
        },
    )
    reasons = _texts(record.get("modelsolutionerrorreason"))
    if reasons and not correct:  # several annotators' accounts of one error
        yield "errors", {"item_id": item_id, "error_id": "e1", "error": "\n\n".join(reasons)}


def _numbered_steps(lines: list[str]) -> list[str]:
    """Where lines say "Step 1:" and so on, those are the steps, and other lines belong to them."""
    marks = [_NUMBERED.match(line) for line in lines]
    numbers = [int(mark[1]) for mark in marks if mark]
    if not numbers or numbers != list(range(1, len(numbers) + 1)):
        return [line for line in lines if line.strip()]
    steps: list[list[str]] = [[] for _ in numbers]
    number = 1
    for line, mark in zip(lines, marks, strict=True):
        number = int(mark[1]) if mark else number
        steps[number - 1].append(line[mark.end() :] if mark else line)
    return ["\n".join(step).strip() for step in steps]


def _texts(value: object) -> list[str]:
    value = _parsed(value)
    return [
        storable(str(text))
        for text in (value if isinstance(value, list) else [value])
        if not is_missing(str(text))
    ]


def _meta_critique(record: Record) -> Rows:
    """The reference critique's statements are the known errors. The scores come from people's labels."""
    item_id, reference = f"mc-{record['index']}", _parsed(record["gpt4_critique"])
    yield (
        "items",
        {
            "item_id": item_id,
            "question": record["question"],
            "answer": record["response"],
            "category": record.get("dataset"),
            "reference_answer": record.get("gpt4_answer"),
            "reference_critique": reference["critique"],
        },
    )
    for number, statement in enumerate(reference.get("aius") or (), 1):
        yield "errors", {"item_id": item_id, "error_id": f"e{number}", "error": statement}
    for name in ("human_critique", "llm1_critique", "llm2_critique"):
        if name in record:
            critique = _parsed(record[name])
            subject = {"item_id": item_id, "critic": critique.get("model") or "human-written"}
            yield "critiques", subject | {"critique": critique["critique"]}
            for criterion, score in ((None, "f1"), ("precision", "precision"), ("recall", "recall")):
                rated = {"rater": "metacritique", "rater_kind": "human", "criterion": criterion}
                yield "scores", subject | rated | {"score": critique[f"{score}_score"]}


BENCHMARKS = (
    Benchmark("ProcessBench", ("problem", "steps", "label"), _process_bench),
    Benchmark("BIG-Bench Mistake", ("input", "steps", "mistake_index"), _big_bench_mistake),
    Benchmark(
        "AgentProcessBench",
        ("query_index", "sample_index", "step_labels", "messages|annotator"),
        _agent_process_bench,
    ),
    Benchmark("RealCritic", ("question", "gt", "pred", "reasoning|wrong"), _real_critic),
    Benchmark("MR-Ben", ("Question_UUID", "Model_Solution_Steps", "Model_Solution_Correctness"), _mr_ben),
    Benchmark("MetaCritique", ("question", "response", "index", "gpt4_critique"), _meta_critique),
)
