"""study.db holds voters' ids, so other users of the machine may not read it."""

import os
import stat

import pytest

from arena import Study
from tests.store.test_formats import restored
from tests.voting.studies import Room, make_study


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def modes(folder):
    files = [file for file in folder.glob("study.db*") if file.suffix != ".lock"]
    return {file.name.removeprefix("study.db"): stat.S_IMODE(file.stat().st_mode) for file in files}


def test_a_new_study_and_its_log_are_private(tmp_path):
    room = Room(make_study(tmp_path / "study"))
    room.enter("ann@example.org").vote()
    assert modes(tmp_path / "study") == {"": 0o600, "-wal": 0o600, "-shm": 0o600}


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o664, 0o660), (0o640, 0o640)])
def test_an_earlier_study_becomes_private_unless_it_is_shared_with_a_group(tmp_path, before, after):
    path = restored(1, tmp_path / "old").path
    (path / "study.db").chmod(before)
    Study.open(path).status()
    found = modes(path)
    assert (found[""], found[".format-1.backup"]) == (after, 0o600)
