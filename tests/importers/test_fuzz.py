import pytest

from tests.importers.fuzzing import try_file


@pytest.mark.slow
def test_damaged_files_are_read_or_cleanly_refused(tmp_path):
    assert {try_file(seed, tmp_path / str(seed)) for seed in range(40)} == {True, False}
