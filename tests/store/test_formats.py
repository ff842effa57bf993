import shutil
import sqlite3
from contextlib import closing

import pytest

import arena
from arena._store.migrate import MIGRATIONS
from tests.store.make_fixture import FORMATS

NEWEST = max(int(path.name.split("_")[0]) for path in MIGRATIONS.glob("*.sql"))


def restored(version, folder):
    shutil.copytree(FORMATS / str(version), folder)
    with closing(sqlite3.connect(folder / "study.db")) as connection:
        connection.executescript((folder / "study.sql").read_text(encoding="utf-8"))
    return arena.Study.open(folder)


def schema(study):
    with closing(sqlite3.connect(study.path / "study.db")) as connection:
        return sorted(connection.execute("SELECT name, sql FROM sqlite_master"))


@pytest.fixture(params=range(1, NEWEST + 1))
def study(request, tmp_path):
    """The judge prefers sharp on two items and fails on the third. A person prefers blunt on all three."""
    return restored(request.param, tmp_path / "study")


def test_a_study_in_any_format_opens_whole(study):
    report = study.report()
    sharp = report.head_to_head.query("critic == 'sharp' and rater != 'truth'").set_index("rater")
    assert sharp[["wins", "ties", "losses"]].T.to_dict("list") == {
        "judge": [2, 0, 0],
        "length": [0, 3, 0],
        "humans": [0, 0, 3],
    }
    assert report.raters.set_index("rater").invalid["judge"] == 2
    assert report.scores.set_index("rater")["mean"]["right"] == pytest.approx(1 / 3)
    assert report.annotators[["votes", "checks"]].values.tolist() == [[3, 1]]
    assert "position" in set(report.bias.probe)


@pytest.mark.parametrize("version", range(2, NEWEST + 1))
def test_judgements_revisions_and_criteria_open_too(version, tmp_path):
    """Of three answers, two are wrong. Sharp accuses all, and its revisions fix one and break one."""
    report = restored(version, tmp_path / "study").report()
    assert report.detection.set_index("critic").loc["sharp", ["caught", "accused"]].tolist() == [2, 1]
    assert report.utility.set_index("critic").loc["sharp", ["fixed", "broken"]].tolist() == [1, 1]
    assert report.criteria.query("criterion == 'brief'").critic.tolist() == ["blunt", "sharp"]


@pytest.mark.parametrize("version", range(3, NEWEST + 1))
def test_known_errors_and_points_open_too(version, tmp_path):
    """Sharp finds the one known error and makes a false point. Blunt makes none."""
    table = restored(version, tmp_path / "study").report().errors_found.query("reader == 'imported'")
    assert table.set_index("critic")[["found", "false_points"]].T.to_dict("list") == {
        "sharp": [1, 1],
        "blunt": [0, 0],
    }


@pytest.mark.slow
def test_a_study_in_any_format_pays_only_for_what_failed(study):
    assert study.run(dry_run=True).calls == 2


def test_a_study_in_any_format_ends_with_the_schema_of_a_new_one(study, tmp_path):
    study.status()
    assert schema(study) == schema(arena.Study.create(tmp_path / "new"))
