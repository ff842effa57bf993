import pandas as pd
import pytest

from arena._analysis.data_warnings import warn_of_data
from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._analysis.rankings.coverage import coverage
from arena._analysis.rankings.leaderboard import leaderboard
from arena._core import records as _records
from arena._core.observations import Observations
from tests.analysis.rows import remarks, row, series, verdict, warned
from tests.observed import evidence

pytestmark = pytest.mark.filterwarnings("error")


def with_warnings(**tables):
    found = evidence(**tables)
    warn_of_data(found)
    return found


def test_a_sound_study_gets_no_warning():
    found = with_warnings(
        verdicts=series("x", "y", 12, 8) + series("y", "x", 0, 12) + series("y", "x", 8, start=12)
    )
    leaderboard(found)
    assert remarks(found) == []


def test_failures_and_what_waits_on_them_are_counted():
    found = with_warnings(
        verdicts=[*series("x", "y", 3), *series("y", "x", 0, 2), verdict(2, "y", "x", "invalid")]
    )
    assert warned(found, "judge has 1 invalid verdict out of 6")
    assert warned(found, "judge has 1 comparison left out", "other order")


def test_a_judge_run_in_one_order_is_named_and_a_person_is_not():
    found = with_warnings(
        verdicts=series("x", "y", 2, 2) + series("x", "y", 2, 2, rater="p", rater_kind="human")
    )
    assert len(remarks(found)) == 1
    assert warned(found, "judge was run in one order only on 4 of 4")


def test_a_strong_critic_that_is_mostly_shown_first_is_not_position_bias():
    rows = series("x", "y", 180, 20) + series("y", "x", 2, 18, start=200)
    assert not warned(with_warnings(verdicts=rows), "position bias")


def test_people_who_favour_a_side_are_named_as_one():
    rows = series("x", "y", 10, 40) + series("y", "x", 10, 40, start=50)
    votes = [{**vote, "rater": f"p{index}", "rater_kind": "human"} for index, vote in enumerate(rows)]
    assert warned(with_warnings(verdicts=votes), "humans", "position bias", "80%", "second")


def test_hundreds_of_raters_give_a_few_warnings():
    found = with_warnings(
        verdicts=[verdict(1, "x", "y", "invalid", rater=f"j{index}") for index in range(300)]
    )
    assert len(remarks(found)) <= 2
    assert warned(found, "296 more")


def test_uneven_coverage_is_shown_for_each_critic():
    critiques = [
        {"item_id": str(item), "critic": critic, "truncated": int(item == 0 and critic == "x")}
        | ({"status": "error"} if critic == "y" and item >= 2 else {"critique": "Wrong."})
        for critic in "xy"
        for item in range(4)
    ]
    found = with_warnings(critiques=critiques, verdicts=series("x", "y", 1, 1))
    assert tuple(row(coverage(found), critic="x")) == ("x", 4, 0, 1, 1.0, 2)
    assert tuple(row(coverage(found), critic="y")) == ("y", 2, 2, 0, 0.5, 2)
    assert warned(found, "coverage", "4 items", "y has 2 (2 failed)")
    assert warned(found, "x hit its token cap on 1 of 4")


def test_excluded_people_and_earlier_versions_are_kept_apart_and_named():
    everyone = [
        ("critic", "x", "", None, 0),
        ("critic", "y", "", None, 0),
        ("rater", "j", "b" * 10, "judge", 0),
        ("rater", f"j@{'a' * 10}", "a" * 10, "judge", 0),
        ("rater", "kept@example.org", "", "human", 0),
        ("rater", "careless", "", "human", 1),
    ]
    rows = [vote for _, name, *_ in everyone[2:] for vote in series("x", "y", 2, 1, rater=name)]
    observations = Observations()
    observations.add_frame(_records.VERDICTS, pd.DataFrame(rows).assign(status="ok", ordering="shown"))
    columns = ["role", "name", "version", "kind", "excluded"]
    observations.add_frame(_records.PARTICIPANTS, pd.DataFrame(everyone, columns=columns))
    found = Evidence(observations, Options())
    warn_of_data(found)
    assert list(found.comparisons) == ["j", f"j@{'a' * 10}", "kept@example.org"]
    assert warned(found, "3 votes by 1 excluded person: careless")
    assert warned(found, f"earlier versions: j@{'a' * 10}.")
