"""The pages behind known errors and pass-or-fail grades."""

import re

import pandas as pd
import pytest

import arena
from tests.web.results.test_pages import Reader

pytestmark = pytest.mark.slow


def site_of(path, *tables, **named):
    arena.Study.create(path).import_files(*tables, **named)
    return Reader(path)


@pytest.mark.parametrize("name", ["code_review", "agent_steps"])
def test_every_count_of_errors_and_points_leads_to_just_that_many(tmp_path, shared_data, name):
    site = site_of(tmp_path / "study", shared_data / name)
    links = [(link, words) for link, words in site.links() if "view=errors" in link]
    assert {re.search(r"finding=(\w+)", link)[1] for link, _ in links} >= {"found", "false"}
    for link, words in links:
        assert site.total(link) == int(words.split()[0].replace(",", "")), link


def test_an_item_shows_who_found_each_known_error_and_each_false_point(tmp_path):
    items = pd.DataFrame({"item_id": ["sum"], "question": "6 x 7?", "answer": "48 apples"})
    errors = pd.DataFrame(
        {"item_id": "sum", "error_id": ["e1", "e2"], "error": ["It is 42.", "No <b>unit</b>."]}
    )
    rows = [
        ("x", "Wrong product", "e1"),
        ("x", "Too short", None),
        ("y", "Which unit?", "e2"),
        ("y", "It is 42", "e1"),
    ]
    points = pd.DataFrame(rows, columns=["critic", "point", "error_id"]).assign(item_id="sum")
    site = site_of(tmp_path / "study", items, errors, points)
    shown = site.text(item="sum")
    assert "2 known errors It is 42. found by x found by y No <b>unit</b>. found by y missed by x" in shown
    assert "x Points that find a known error Wrong product False points Too short y" in shown
    missed = site.text(view="errors", critic="x", finding="missed")
    assert "1 known error missed" in missed and "No <b>unit</b>." in missed and "It is 42." not in missed
    assert site.items(find='"too short"') == ["sum"]


def test_a_first_wrong_step_is_a_known_error_and_steps_are_numbered(tmp_path):
    items = pd.DataFrame({"item_id": ["sum"], "question": "?", "steps": [["6 x 7", "= 48"]], "error_step": 2})
    named = pd.DataFrame({"item_id": "sum", "critic": ["x", "y"], "finds_error": True, "found_step": [2, 1]})
    shown = site_of(tmp_path / "study", items, named).text(item="sum")
    assert "Step 1: 6 x 7 Step 2: = 48" in shown and "Step 2: = 48 found by x missed by y" in shown
    assert "False points It names step 1." in shown


def test_each_miss_of_a_pass_or_fail_judge_leads_to_its_text(tmp_path):
    """People pass the first 20 of 40 texts. The judge fails 2 of those, and passes 7 of the others."""
    texts = pd.DataFrame({"item_id": [f"q{n}" for n in range(60)], "critic": "new"})
    texts = texts.assign(question=texts.item_id + "?", critique=[f"Reply number {n}." for n in range(60)])
    keys = texts[["item_id", "critic"]]
    judge = keys.assign(
        rater="owl", rater_kind="judge", score=[int(2 <= n < 27) for n in range(60)], reason="Hm."
    )
    people = keys[:40].assign(rater="ana", rater_kind="human", score=[int(n < 20) for n in range(40)])
    site = site_of(tmp_path / "study", texts, judge, people)
    page = site.text(view="judges")
    assert "90% of people's passes passed" in page and "65% of people's failures failed" in page
    assert "No judge has given a verdict" not in page
    links = {words: link for link, words in site.links(view="judges")}
    lenient = site.text(links["7 failures that it did not fail"])
    assert re.findall(r"Reply number (\d+)", lenient) == [str(n) for n in range(20, 27)] and "Hm." in lenient
    assert site.total(links["2 passes that it did not pass"]) == 2
