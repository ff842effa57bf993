"""Saves a small study in the newest format: `python -m tests.store.make_fixture`.

Its models and its voter are scripted. Run it once for each new format, and never change a saved one.
"""

import re
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pandas as pd

import arena
from tests.provider import Provider
from tests.voters import Voter, served

FORMATS = Path(__file__).parent / "formats"


def reply(call):
    if call.model == "reader":
        return "[[YES]]" if "A sharp" in call.prompt else "[[NO]]"
    if call.model == "reviser":
        return "2" if "A sharp" in call.prompt else "4"
    if call.model != "judge":
        return f"A {call.model} critique."
    if "3 + 3" in call.prompt:
        return "Unable to say."
    return "[[A]]" if "A: A sharp" in call.prompt else "[[B]]"


def main():
    with tempfile.TemporaryDirectory() as scratch, Provider(reply) as provider:
        path = Path(scratch)
        (path / "prompts").mkdir()
        (path / "prompts" / "write.md").write_text("Review: {{ question }} {{ answer }}\n")
        (path / "prompts" / "judge.md").write_text(
            "{{ question }}\nA: {{ critique_a }}\nB: {{ critique_b }}\n"
        )
        config = "".join(
            [
                'truth = "right"\n',
                provider.section("reviser"),
                provider.section("scorers.reader", metric="finds_error"),
                provider.section("critics.sharp", prompt="write"),
                provider.section("critics.blunt", prompt="write"),
                provider.section("judges.judge", prompt="judge"),
                '[scorers.length]\nmetric = "length"\n',
                '[scorers.right]\nmetric = "exact_match"\ntarget = "answer"\n',
                "[voting]\nvotes_per_person = 3\nattention_checks = 1\n",
            ]
        )
        (path / "arena.toml").write_text(config)
        study = arena.Study.open(path)
        items = {"item_id": ["007", "NA", "é"], "question": ["1 + 1?", "2 + 2?", "3 + 3?"], "answer": "4"}
        study.import_files(pd.DataFrame({**items, "reference_answer": ["2", "4", "6"], "level": "easy"}))
        study.run()
        pair = {"item_id": items["item_id"], "critic_a": "sharp", "critic_b": "blunt", "winner": "b"}
        study.import_files(pd.DataFrame({**pair, "judge": "outside", "criterion": "brief"}))
        known = pd.DataFrame([{"item_id": "007", "error_id": "e1", "error": "It is 2", "severity": "high"}])
        made = {
            "critic": ["sharp", "sharp", "blunt"],
            "point": ["Not 4", "Curt", None],
            "error_id": ["e1", None, None],
        }
        study.import_files(known, pd.DataFrame({"item_id": "007", **made}))
        study.audit(sample=1)
        with served(path) as url:
            voter = Voter(url, "scripted")
            voter.start()
            while voter.task:
                voter.vote("a" if voter.screen["texts"][0] == "A blunt critique." else "b")
        connection = sqlite3.connect(path / "study.db")
        (version,) = connection.execute("SELECT value FROM meta WHERE name = 'format_version'").fetchone()
        saved = FORMATS / version
        shutil.copytree(path / "prompts", saved / "prompts")
        (saved / "arena.toml").write_text(re.sub(r"127\.0\.0\.1:\d+", "127.0.0.1:8000", config))
        (saved / "study.sql").write_text("\n".join(connection.iterdump()) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
