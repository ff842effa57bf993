"""A released study's critics, judges and scorers keep their versions, so that nothing is paid for again.

`released/` has the settings and the participants of such a study, which has no prompts of its own.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd

import arena

RELEASED = Path(__file__).parent / "released"


def test_every_kind_of_participant_keeps_its_version(tmp_path):
    shutil.copy(RELEASED / "arena.toml", tmp_path)
    study = arena.Study.open(tmp_path)
    study.status()
    with closing(sqlite3.connect(tmp_path / "study.db")) as connection:
        connection.executescript((RELEASED / "participants.sql").read_text(encoding="utf-8"))
    study.import_files(pd.DataFrame({"question": ["1 + 1?"], "answer": ["3"]}))
    estimate = study.run(dry_run=True)
    assert set(estimate.work.role) >= {"answerer", "critic", "judge", "scorer", "reader", "reviser"}
    assert [warning for warning in estimate.warnings if "settings" in warning] == []

    config = tmp_path / "arena.toml"
    config.write_text(config.read_text().replace("0.5", "0.6"))
    assert any("other settings" in warning for warning in study.run(dry_run=True).warnings)
