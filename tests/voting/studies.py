"""Small studies to vote on, and people who act on them with no server between."""

import re

import numpy as np

from arena._core.records import CRITIQUES
from arena._folder import StudyFolder
from arena._store.crowd.people import Identity
from arena._store.participants import register
from arena._store.rows import save
from arena._voting.action import Action
from arena._voting.annotator_path import act
from arena._voting.pool import VotingPool
from arena._voting.words import Words

BUTTONS = {"a": "A is better", "tie": "Tie", "both_bad": "Both are bad", "b": "B is better"}


def make_study(path, toml="", *, items=3, critics=("heron", "ibis"), database=None):
    path.mkdir(exist_ok=True)
    (path / "arena.toml").write_text((f'database = "{database}"\n' if database else "") + toml)
    folder = StudyFolder(path)
    add_items(folder, range(items), critics)
    return folder


def add_items(folder, numbers, critics):
    """Critique k of item n reads "text k on n", so a test can tell who is on which side."""
    with folder.database.write() as writing:
        ids = [register(writing, "critic", name) for name in critics]
        for number in numbers:
            texts = {critic: f"text {k} on {number}" for k, critic in enumerate(ids)}
            add_item(writing, number, texts)


def add_item(writing, number, texts, **columns):
    row = {"question": f"question {number}", "answer": f"answer {number}", **columns}
    row |= {"item_id": f"item-{number}", "ordinal": number}
    writing.execute(
        f"INSERT INTO items ({', '.join(row)}) VALUES ({', '.join('?' * len(row))}) ON CONFLICT DO NOTHING",
        list(row.values()),
    )
    for critic, text in texts.items():
        save(
            writing,
            CRITIQUES,
            {"item_id": row["item_id"], "critic": critic, "critique": text, "status": "ok"},
        )


def stored(folder, query):
    with folder.database.read() as reading:
        return reading.rows(query)


def careful(screen):
    """The right answer to any check. The better side of a known answer is "It is 4."."""
    texts = screen["texts"]
    if screen["screen"] == "likert":
        asked = re.search(r"the score (\d)", texts[0])
        return ",".join(asked[1] if asked else "7" if text == "It is 4." else "2" for text in texts)
    if screen["screen"] == "label":
        return "yes" if "“Yes”" in texts[0] or texts[0] == "It is 4." else "no"
    asked = [winner for winner, label in BUTTONS.items() if f"“{label}”" in texts[0]]
    return asked[0] if asked else "a" if texts[0] == "It is 4." else "b"


class Room:
    def __init__(self, folder, seed=0):
        self.folder, self.rng = folder, np.random.default_rng(seed)
        self.words = Words(folder.path, folder.config)
        self.pool = VotingPool(folder.database, folder.config)
        self.pool.refresh()

    def enter(self, name, source="link"):
        visitor = Visitor(self, Identity(source, name))
        visitor.act("start")
        return visitor


class Visitor:
    def __init__(self, room, who):
        self.room, self.who, self.screen = room, who, {}

    @property
    def task(self):
        return self.screen.get("task")

    def act(self, verb, **fields):
        with self.room.folder.database.write() as writing:
            self.screen = act(
                writing,
                self.room.folder.config,
                self.room.words,
                Action(verb, self.who, **fields),
                self.room.rng,
            )
        return self.screen

    def vote(self, answer="a", comment=""):
        return self.act("answer", task=self.task, answer=answer, comment=comment)

    def skip(self, reason="other"):
        return self.act("skip", task=self.task, answer=reason)

    def undo(self):
        return self.act("undo", task=self.screen["undo"])

    def finish(self, choose=lambda screen: "a"):
        """Answer until nothing is left, and return the screens that were answered."""
        seen = []
        while self.task:
            seen.append(self.screen)
            self.vote(choose(self.screen))
        return seen
