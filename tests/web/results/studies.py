"""A small study with some of everything, whose counts follow from the rules here."""

import itertools

import pandas as pd

import arena
from arena._core.records import PROBES, VERDICTS
from arena._folder import StudyFolder
from arena._store.participants import register
from arena._store.rows import save
from tests.voting.studies import Room

TEXT = "Use \\[x<y\\]; $4 plus $5; a*b*c; <b>; {{ answer }}\n  <img src=x onerror=alert(1)>"
ODD_ID = "a/b?c&d=50%"
IDS = [*(f"pl-{n}" for n in range(29)), ODD_ID]
CRITICS = ["heron", "<ibis>", "meta-llama/Llama-3.3-70B-Instruct-Turbo"]
HERON, IBIS, LLAMA = CRITICS
FAIR, HASTY = "openai/gpt-5.4-mini-2026-03-17", "llama-judge"
#: By the fair judge, heron loses to <ibis> on every fifth item. All else goes to the earlier in CRITICS.
UPSETS = IDS[::5]


def better(item_id, one, other):
    if {one, other} == {HERON, IBIS} and item_id in UPSETS:
        return IBIS
    return min(one, other, key=CRITICS.index)


def _verdicts():
    for (n, item_id), (a, b) in itertools.product(enumerate(IDS), itertools.permutations(CRITICS, 2)):
        pair = {"item_id": item_id, "critic_a": a, "critic_b": b, "rater_kind": "judge"}
        side = "a" if better(item_id, a, b) == a else "b"
        reason = f"With {a} first, I find that {side.upper()} locates the slip."
        yield {**pair, "rater": FAIR, "winner": side, "reason": reason}
        yield {**pair, "rater": FAIR, "winner": "a" if a < b else "b", "criterion": "polite"}
        # On every third item, the hasty judge picks whatever comes first.
        yield {**pair, "rater": HASTY, "winner": "a" if n % 3 == 0 else side}
        if n < 10 and CRITICS.index(a) < CRITICS.index(b):
            comment = "=Too curt for me." if (n, b) == (1, IBIS) else None
            yield {**pair, "rater": "ana", "rater_kind": "human", "winner": "a", "reason": comment}


def rich_study(path, toml=""):
    """Heron judges every answer rightly, and the others say that every answer is wrong."""
    path.mkdir()
    (path / "arena.toml").write_text(toml)
    items = pd.DataFrame({"item_id": IDS, "answer": "5", "answer_correct": [n % 2 == 0 for n in range(30)]})
    items["question"] = [
        "Summarize the following post",
        "Résous l'Équation",
        *(f"What is {n} + 2?" for n in range(28)),
    ]
    items["category"] = ["post_summary"] * 10 + ["math"] * 20
    texts = {HERON: TEXT, IBIS: "It is wrong.", LLAMA: "The **sum** is off by one, so check it again."}
    work = pd.DataFrame(itertools.product(IDS, CRITICS), columns=["item_id", "critic"])
    is_wrong = work.item_id.isin(IDS[1::2])
    arena.Study.open(path).import_files(
        items.sort_values("item_id"),
        work.assign(critique=work.critic.map(texts), finds_error=is_wrong | (work.critic != HERON)),
        work.assign(revision="It is four, on reflection.", revision_correct=work.critic == HERON),
        pd.DataFrame(_verdicts()),
    )
    folder = StudyFolder(path)
    with folder.database.write() as writing:
        heron, ibis = (register(writing, "critic", name) for name in (HERON, IBIS))
        hasty = register(writing, "rater", HASTY, kind="judge")
        for item_id, side in itertools.product(IDS[:12], "ab"):
            twin = {"control": "It is off.", "twin": "## It is **off**.", "twin_side": side, "winner": side}
            who = {"item_id": item_id, "critic": heron, "rater": hasty}
            save(writing, PROBES, {**who, **twin, "probe": "format", "status": "ok"})
        pair = {"item_id": "pl-2", "critic_a": heron, "critic_b": ibis, "ordering": "paired", "repeat": 1}
        save(writing, VERDICTS, {**pair, "rater": hasty, "status": "unreadable", "reply": "Both, I guess."})
    return folder


def crowd_votes(folder):
    """For `votes_per_person = 14`. Three careful people finish, one always presses A, and one only skips."""
    room = Room(folder)
    for name in ("careful-1", "careful-2", "careful-3", "presser"):
        visitor = room.enter(name)
        while visitor.task:
            visitor.act(
                "answer", task=visitor.task, answer="a" if name == "presser" else _pick(folder, visitor)
            )
    with folder.database.write() as writing:  # so that a busy machine makes nobody look hasty
        writing.execute("UPDATE verdicts SET seconds = 20 WHERE seconds IS NOT NULL")
    skipper = room.enter("skipper")
    skipper.act("skip", task=skipper.task, answer="unclear", comment="What <i>is</i> asked here?")


def _pick(folder, visitor):
    with folder.database.read() as reading:
        shown = reading.value("SELECT critics FROM tasks WHERE id = ?", (visitor.task,))
        names = dict(reading.rows("SELECT id, name FROM participants"))
    first, second = (CRITICS.index(names[int(critic)]) for critic in shown.split(","))
    return "a" if first < second else "b"
