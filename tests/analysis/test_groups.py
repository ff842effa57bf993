import json

import pandas as pd
import pytest

from arena import ArenaError
from arena._analysis.evidence import Evidence
from arena._analysis.groups import grouped
from arena._analysis.judges.raters import raters
from arena._analysis.options import Options
from arena._analysis.rankings.focus import focus
from arena._analysis.rankings.head_to_head import head_to_head
from arena._analysis.rankings.leaderboard import leaderboard
from benchmarks.simulate import World
from tests.analysis.rows import row, series, warned
from tests.observed import evidence, observed

pytestmark = pytest.mark.filterwarnings("error")

#: x wins 9 of the 10 sums and 12 of the 30 facts.
VERDICTS = series("x", "y", 9, 1) + series("x", "y", 12, 18, start=10)
ITEMS = [
    {
        "item_id": str(item),
        "category": "sums" if item < 10 else "facts",
        "answer_model": "m",
        "metadata": json.dumps({"a/b 'level'": 2 if item < 10 else 10, "critic": "any"} if item else {}),
    }
    for item in range(40)
]


def rates_by(by, **tables):
    table = grouped(evidence({"by": by}, items=ITEMS, verdicts=VERDICTS, **tables), head_to_head)
    return list(table[table.critic == "x"].iloc[:, [0, -4]].itertuples(index=False, name=None))


def test_a_groups_table_is_the_table_of_its_items_alone():
    found = evidence({"by": "category"}, items=ITEMS, verdicts=VERDICTS)
    for table in (leaderboard, head_to_head, raters):
        rows = grouped(found, table)
        sums = rows[rows.category == "sums"].drop(columns="category").reset_index(drop=True)
        pd.testing.assert_frame_equal(sums, table(evidence(verdicts=VERDICTS[:10])))


def test_queries_see_only_the_groups_items():
    found = evidence({"by": "category"}, items=ITEMS, verdicts=VERDICTS)
    table = grouped(found, lambda part: part.observations.frame("SELECT count(*) AS n FROM verdicts"))
    assert table.to_dict("list") == {"category": ["facts", "sums"], "n": [30, 10]}


def test_metadata_groups_are_in_numeric_order_with_the_unlabelled_last():
    assert rates_by("a/b 'level'") == [("2", pytest.approx(8 / 9)), ("10", 0.4), ("(none)", 1)]


def test_a_key_named_like_a_column_gets_a_column_of_its_own():
    table = grouped(evidence({"by": "critic"}, items=ITEMS, verdicts=VERDICTS), leaderboard)
    assert list(table.columns[:3]) == ["item_critic", "rater", "critic"]


def graded(score, answerer="m"):
    return [
        {"item_id": str(i), "answerer": answerer, "rater": "exact", "rater_kind": "scorer", "score": score(i)}
        for i in range(40)
    ]


def test_right_and_wrong_answers_are_shown_apart():
    scores = graded(lambda item: int(item < 10)) + graded(lambda item: 1, answerer="another model")
    assert rates_by("exact", answer_scores=scores) == [("right", 0.9), ("wrong", 0.4)]


@pytest.mark.parametrize(
    ("settings", "names"),
    [
        ({"metric": "aspect"}, ["yes", "no"]),
        ({"bands": [{"name": "poor"}, {"name": "good", "min": 0.5}]}, ["good", "poor"]),
    ],
)
def test_a_scorers_question_or_bands_name_its_groups(settings, names):
    observations = observed(items=ITEMS, verdicts=VERDICTS, answer_scores=graded(lambda item: int(item < 10)))
    everyone = observations.frame("FROM participants").assign(settings=json.dumps(settings))
    observations.db.from_df(everyone).create("configured")
    observations.db.execute("CREATE OR REPLACE VIEW participants AS FROM configured")
    table = grouped(Evidence(observations, Options(by="exact")), head_to_head).query("critic == 'x'")
    assert (list(table.exact), list(table.win_rate)) == (names, [0.9, 0.4])


def test_continuous_scores_are_split_at_their_median():
    assert rates_by("exact", answer_scores=graded(lambda item: item / 100)) == [
        ("above 0.19", 0.1),
        ("up to 0.19", 0.95),
    ]


@pytest.mark.parametrize(
    ("by", "message"), [("catgory", 'Did you mean "category"'), ("context", "No rated item has a value")]
)
def test_nothing_to_group_by_is_an_error(by, message):
    with pytest.raises(ArenaError, match=message):
        rates_by(by)


def test_a_warning_about_one_group_names_it():
    found = evidence({"by": "a/b 'level'"}, items=ITEMS, verdicts=VERDICTS)
    grouped(found, leaderboard)
    assert warned(found, "Where a/b 'level' is \"2\"", "thin")


def test_the_panel_is_pooled_once_and_then_split():
    world = World(3, 30)
    verdicts = pd.concat([world.verdicts(name) for name in ("j1", "j2", "j3")], ignore_index=True)
    items = [{"item_id": name, "category": str(code % 2)} for code, name in enumerate(world.item_ids)]
    found = evidence({"by": "category"}, items=items, verdicts=verdicts)
    parts, whole = (t[t.rater == "panel"] for t in (grouped(found, head_to_head), head_to_head(found)))
    assert list(parts.groupby(["critic", "opponent"]).wins.sum()) == list(whole.wins)


def test_focus_pools_the_categories_and_names_their_mean_for_judge_and_people():
    votes = series("y", "x", 4, rater="p", rater_kind="human")
    table = focus(evidence({"focus": "y"}, items=ITEMS, verdicts=VERDICTS + votes))
    assert list(
        table[["rater", "category", "win_rate", "comparisons"]].itertuples(index=False, name=None)
    ) == [
        ("judge", "facts", pytest.approx(0.6), 30),
        ("judge", "sums", pytest.approx(0.1), 10),
        ("judge", "average", pytest.approx(0.475), 40),
        ("judge", "mean of categories", pytest.approx(0.35), 40),
        ("humans", "sums", 1, 4),
        ("humans", "average", 1, 4),
        ("humans", "mean of categories", 1, 4),
    ]
    alone = row(head_to_head(evidence(verdicts=VERDICTS[:10])), critic="y")
    assert row(table, rater="judge", category="sums").high == pytest.approx(alone.high)


def test_focus_with_no_categories_gives_the_average_alone():
    table = focus(evidence({"focus": "x"}, verdicts=VERDICTS))
    assert (list(table.category), list(table.win_rate)) == (["average"], [pytest.approx(21 / 40)])


def test_focus_on_an_unknown_critic_offers_the_known_ones():
    with pytest.raises(ArenaError, match="x, y"):
        focus(evidence({"focus": "nobody"}, verdicts=VERDICTS))
