import math

import pytest

from arena._analysis.agreement.annotators import annotators
from arena._analysis.data_warnings import warn_of_data
from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._store.snapshot import snapshot
from arena._voting import people
from tests.analysis.rows import remarks
from tests.observed import evidence
from tests.voting.studies import Room, make_study


def vote(rater, item, winner, first="x", seconds=None):
    second = "y" if first == "x" else "x"
    sides = {"critic_a": first, "critic_b": second, "winner": winner}
    return {"item_id": item, "rater": rater, "rater_kind": "human", "seconds": seconds, **sides}


def test_each_figure_matches_a_count_by_hand():
    verdicts = [
        *(vote("p", "1", "a", seconds=2), vote("p", "2", "a", seconds=4), vote("p", "3", "tie", seconds=30)),
        *(vote("q", "1", "b", first="y"), vote("q", "2", "b")),
        vote("r", "1", "b"),
        vote("alone", "4", "tie"),
        {**vote("a-judge", "1", "a"), "rater_kind": "judge"},
    ]
    checks = [{"rater": "p", "rater_kind": "human", "check_id": str(n), "passed": n} for n in (0, 1)]
    table = annotators(evidence(verdicts=verdicts, checks=checks)).set_index("rater")
    assert list(table.index) == ["alone", "p", "q", "r"]
    assert table.loc["p"].drop("flags").to_dict() == {
        "votes": 3,
        "median_seconds": 4,
        "first_position_rate": 1,
        "checks": 2,
        "checks_passed": 1,
        "agreement_with_others": 0.25,  # one of two others on item 1, and none on item 2
        "shared": 2,
        "excluded": False,
        # Of the five votes with a partner, 4/5 disagree with it. By chance, 1/2 × 5/4 would.
        "human_alpha": pytest.approx(1 - (4 / 5) / (5 / 8)),
    }
    assert table.loc["r", "agreement_with_others"] == 0
    assert math.isnan(table.loc["alone", "agreement_with_others"])


def test_the_scores_of_one_item_are_one_vote():
    scores = [
        {"item_id": "1", "critic": critic, "score": score, "rater": rater, "rater_kind": "human"}
        for rater, given in {"p": (7, 4, 1), "q": (6, 2, 2)}.items()
        for critic, score in zip("xyz", given, strict=True)
    ]
    row = annotators(evidence(scores=scores)).iloc[0]
    assert (row.votes, row.shared, row.agreement_with_others) == (1, 3, pytest.approx(2 / 3))


def test_with_no_people_the_table_is_empty_but_has_its_columns():
    table = annotators(evidence(verdicts=[{**vote("j", "1", "a"), "rater_kind": "judge"}]))
    assert table.empty and "median_seconds" in table


def test_an_excluded_person_keeps_their_row_but_is_nobodys_other(tmp_path):
    room = Room(make_study(tmp_path, items=1))
    answers = {"p": "tie", "q": "tie", "odd": "a"}
    names = [room.enter(name).vote(answer)["pseudonym"] for name, answer in answers.items()]
    people.set_excluded(room.folder.database, ["odd"], True)
    found = Evidence(snapshot(room.folder.database), Options())
    table = annotators(found).set_index("rater").loc[names]
    assert list(table.agreement_with_others) == [1, 1, 0]
    assert list(table.excluded) == [False, False, True]
    assert names[2] not in found.kinds


def test_the_report_counts_an_excluded_persons_votes_as_their_row_does(tmp_path):
    room = Room(make_study(tmp_path, '[voting]\ntask = "likert"', items=2, critics="xyz"))
    room.enter("odd").finish(lambda screen: "7,4,1")
    people.set_excluded(room.folder.database, ["odd"], True)
    found = Evidence(snapshot(room.folder.database), Options())
    warn_of_data(found)
    assert list(annotators(found).votes) == [2]
    assert any("leaves out 2 votes" in warning for warning in remarks(found))
