"""What the pages say. They are made in this process, with no server."""

import csv
import html
import io
import re
from urllib.parse import urlencode

import pandas as pd
import pytest

import arena
from arena._analysis.browse.search import matches_in
from arena._voting.people import set_excluded
from arena._web.results import snapshots
from arena._web.results.pages import Pages
from tests.analysis.rows import series, verdict
from tests.voting.studies import make_study
from tests.web.results.studies import (
    FAIR,
    HASTY,
    HERON,
    IBIS,
    IDS,
    LLAMA,
    ODD_ID,
    UPSETS,
    crowd_votes,
    rich_study,
)

pytestmark = pytest.mark.slow


class Reader:
    def __init__(self, study):
        self.pages = Pages(study)

    def html(self, link="", status=200, **parameters):
        answer = self.pages.answer(link.removeprefix("?") or urlencode(parameters, doseq=True))
        assert answer.status == status, (link, parameters)
        return answer.body.decode().partition("<main>")[2].partition("</main>")[0]

    def text(self, link="", **parameters):
        shown = self.html(link, **parameters).replace("<wbr>", "")
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", shown)).split())

    def total(self, link="", **parameters):
        return int(re.search(r'class="tally">([\d,]+)', self.html(link, **parameters))[1].replace(",", ""))

    def links(self, **parameters):
        found = re.findall(r'<a [^>]*?href="(\?[^"#]*)[^>]*>(.*?)</a>', self.html(**parameters), re.DOTALL)
        return [(html.unescape(link), re.sub("<[^>]+>", "", words)) for link, words in found]

    def counts(self, **parameters):
        """Each link that reads as a count of comparisons or items. "4 to 3" is seven."""
        found = []
        for link, words in self.links(**parameters):
            count = re.fullmatch(r"(\d+)(?: to (\d+)| [a-z].*)?|\d+%of (\d+)", words)
            is_rating = not parameters and "criterion=" in link  # in the table of criteria
            if count and not is_rating and re.search("view=explore|items=", link):
                found.append((link, sum(int(part) for part in count.groups() if part)))
        return found

    def items(self, **parameters):
        found = re.findall(r'<a class="id"[^>]*>(.*?)</a>', self.html(items=1, **parameters))
        return list(map(html.unescape, found))

    def csv(self, **parameters):
        answer = self.pages.answer(urlencode({"view": "csv", **parameters}, doseq=True))
        return list(csv.DictReader(io.StringIO(answer.body.decode("utf-8-sig"))))


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return Reader(rich_study(tmp_path_factory.mktemp("results") / "study").path)


@pytest.mark.parametrize(
    "page",
    [{}, {"view": "critic", "critic": IBIS, "rater": FAIR}, {"view": "judges"}],
    ids=["overview", "critic", "judges"],
)
def test_every_count_leads_to_just_that_many(site, page):
    counts = site.counts(**page)
    assert len(counts) >= 15
    assert [(link, count) for link, count in counts if site.total(link) != count] == []


def test_a_count_of_something_else_never_leads_to_another_number(tmp_path):
    """Few comparisons have two votes, one person repeats, two revisers differ, and an item is unrated."""
    study, person = arena.Study.create(tmp_path / "study"), {"rater_kind": "human"}
    verdicts = [
        *series("x", "y", 8, 2, 2, rater="ana", **person),
        *series("x", "y", 3, rater="bo", **person),
        *series("y", "x", 0, 3, rater="bo", **person),
        *series("x", "y", 10, 0, 4, rater="kind", rater_kind="judge"),
        *series("x", "y", 5, 9, rater="stern", rater_kind="judge"),
        *(verdict(14, a, b, "invalid", rater="stern", rater_kind="judge") for a, b in ("xy", "yx")),
    ]
    revisions = [
        {"item_id": str(item), "critic": "x", "reviser": reviser, "revision_correct": item < fixed}
        for reviser, fixed in (("weak", 2), ("strong", 7))
        for item in range(10)
    ]
    items = pd.DataFrame({"item_id": list(map(str, range(20))), "answer_correct": False})
    study.import_files(items, pd.DataFrame(verdicts), pd.DataFrame(revisions))
    site = Reader(study.path)
    counts = [each for view in ("overview", "judges", "live") for each in site.counts(view=view)]
    wrong = [(link, count) for link, count in counts if site.total(link) != count]
    failed = "?view=explore&rater=stern&only=failed"
    assert wrong == [(failed, 2)] and "1 comparison with 2 failed verdicts" in site.text(failed)
    assert sorted(count for link, count in counts if "reviser=" in link) == [2, 7]
    assert "Can it stand in" in site.text(view="judges") and any("=split" in link for link, _ in counts)


@pytest.mark.parametrize(
    ("conditions", "expected"),
    [
        ({"rater": FAIR}, 90),
        ({"rater": FAIR, "critic": HERON, "outcome": "loss"}, 6),
        ({"rater": FAIR, "opponent": HERON, "outcome": "win"}, 6),
        ({"rater": FAIR, "critic": IBIS, "opponent": LLAMA, "outcome": "win"}, 30),
        ({"rater": FAIR, "critic": HERON, "outcome": "loss", "category": "math"}, 4),
        ({"rater": FAIR, "critic": HERON, "outcome": "loss", "truth": "wrong"}, 3),
        ({"rater": FAIR, "critic": IBIS, "outcome": "win", "criterion": "polite"}, 60),
        ({"rater": FAIR, "critic": IBIS, "length": "shorter"}, 60),
        ({"rater": FAIR, "only": "disagree"}, 2),
        ({"rater": FAIR, "only": "flipped"}, 0),
        ({"rater": HASTY, "only": "flipped"}, 30),
        ({"rater": HASTY, "only": ["flipped", "disagree"]}, 12),
        ({"rater": HASTY, "only": "failed"}, 1),
        ({"rater": HASTY, "only": "own"}, 20),
        ({"rater": FAIR, "other": HASTY, "only": "split"}, 11),
        ({"rater": "humans", "only": "disagree"}, 13),
        ({"rater": "truth", "critic": HERON, "outcome": "win"}, 30),
        ({"rater": "ana", "item": "pl-3"}, 3),
        ({"rater": FAIR, "find": "CURT"}, 1),
        ({"rater": FAIR, "find": "équation again"}, 2),
        ({"rater": FAIR, "find": '"the post"'}, 0),
    ],
)
def test_a_filter_keeps_the_comparisons_that_the_data_were_made_to_have(site, conditions, expected):
    assert site.total(view="explore", **conditions) == expected


def test_a_comparison_shows_both_orders_comments_judgements_and_revisions(site):
    shown = site.text(view="explore", rater=FAIR, at="pl-1", a=HERON, b=IBIS)
    for part in (
        "With heron first, I find that A locates the slip.",
        "With <ibis> first, I find that B locates the slip.",
        "=Too curt for me.",
        "rightly says wrong",
        "Revision right answer It is four, on reflection.",
        "polite <ibis> wins",
    ):
        assert part in shown
    assert "the order changed it" not in shown
    assert "the order changed it" in site.text(view="explore", at="pl-3", a=HERON, b=IBIS)


def test_the_two_raters_that_are_set_against_each_other_come_first(site):
    shown = site.text(view="explore", rater=FAIR, other=HASTY, only="split").partition("Item ")[2]
    assert shown.index(FAIR) < shown.index(HASTY) < shown.index("humans")


def test_a_link_to_a_comparison_outlasts_the_selection(site):
    shown = site.text(view="explore", rater=FAIR, critic=HERON, outcome="loss", at="pl-1", a=HERON, b=IBIS)
    assert "Item pl-1" in shown and "Not in this selection" in shown


def test_a_selection_is_saved_from_the_critics_side_with_its_texts(site):
    rows = site.csv(rater=FAIR, critic=HERON, outcome="loss")
    assert [row["item_id"] for row in rows] == UPSETS
    assert {(row["result"], row["outcome"], row["opponent_critique"]) for row in rows} == {
        ("loss", "0.0", "It is wrong.")
    }
    assert [row["human_outcome"] for row in rows] == ["1.0", "1.0", "", "", "", ""]
    assert "With heron first" in rows[0]["reasons"] and "With <ibis> first" in rows[0]["reasons"]
    assert site.csv(find="absent") == []


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("summarize post", ["pl-0"]),
        ("équation", ["pl-1"]),
        ("EQUATION", ["pl-1"]),
        ("post_summary", IDS[:10]),
        (" pl-2 ", ["pl-2"]),
        ("pl-2*", ["pl-2", *IDS[20:29]]),
        ("summar", []),
        ("“following post”", ["pl-0"]),
        ("“post following”", []),
        ("l’équation", ["pl-1"]),
        ("%", [ODD_ID]),
        ("'; DROP TABLE items --", []),
    ],
)
def test_search_finds_words_in_any_order_case_or_accent(site, words, expected):
    assert site.items(find=words) == expected


def test_matches_are_marked_as_whole_words_and_stay_text(site):
    assert re.findall("<mark>(.*?)</mark>", site.html(item="pl-1", find="equation its")) == ["Équation"]
    assert set(re.findall("<mark>(.*?)</mark>", site.html(view="explore", find="it <b>"))) == {
        "It",
        "&lt;b&gt;",
    }
    assert "<mark>" not in site.html(view="explore")
    assert matches_in("为什么天空是蓝色的，the rate和Python", "天空 rate python rat") == [
        (3, 5),
        (14, 18),
        (19, 25),
    ]


def test_a_chosen_criterion_goes_along_to_the_other_tabs(site):
    page = site.pages.answer("criterion=polite").body.decode()
    tabs = dict(re.findall(r'<a href="([^"]*)"[^>]*>(\w+)</a>', page.partition("<main>")[0]))
    assert [name for link, name in tabs.items() if "criterion=polite" not in link] == ["Live"]


def test_a_judge_that_seldom_picks_the_first_leads_to_where_it_picked_the_second(tmp_path):
    study = arena.Study.create(tmp_path / "study")
    rows = [
        verdict(n, a, b, "a" if n < 3 else "b", rater="j", rater_kind="judge")
        for n in range(10)
        for a, b in ("xy", "yx")
    ]
    study.import_files(pd.DataFrame(rows))
    site = Reader(study.path)
    links = {link for link, words in site.links(view="judges") if words.startswith("30") and "%" in words}
    assert links == {"?view=explore&rater=j&only=second"} and site.total(*links) == 7


def test_the_sites_claims_hold_at_any_look(tmp_path):
    """16 wins to 5 pass a test that is made once, and not one that is made after every vote."""
    study = arena.Study.create(tmp_path / "study")
    rows = [
        *series("x", "y", 8, 2, rater="j"),
        *(verdict(n, "y", "x", "b" if n < 18 else "a", rater="j") for n in range(10, 21)),
    ]
    study.import_files(pd.DataFrame(rows))
    assert "clearly" in study.report().render()
    page = Reader(study.path).pages.answer("").body.decode()
    assert "clearly" not in page.partition("<main>")[2] and "however often you look" in page


def test_items_are_in_natural_order_and_step_within_their_selection(site):
    assert site.items() == [ODD_ID, *IDS[:29]]
    assert site.items(critic=IBIS, says="wrong", truth="right") == IDS[::2]
    steps = {words: link for link, words in site.links(item="pl-8", truth="right")}
    assert "item=pl-10" in steps["Next →"] and "item=pl-6" in steps["← Previous"]


def test_an_item_shows_its_reasons_and_the_replies_that_could_not_be_read(site):
    assert "With heron first, I find" in site.text(item=ODD_ID)
    assert "Both, I guess." in site.text(item="pl-2")
    assert "&lt;img src=x" in site.html(item=ODD_ID) and "<img" not in site.html(item=ODD_ID)


def test_the_best_judge_is_first_and_a_bias_leads_to_its_twins(site):
    shown = site.text(view="judges")
    assert shown.index(FAIR) < shown.index(HASTY)
    link = next(link for link, words in site.links(view="judges") if "format +50.0, flagged" in words)
    assert "12 pairs" in site.text(link) and "## It is **off**." in site.text(link)


def test_a_judge_that_goes_by_position_is_marked_without_an_audit(site):
    marks = [link for link, words in site.links(view="judges") if words == "position bias ›"]
    assert marks == [f"?view=explore&rater={HASTY}&only=first"] and site.total(marks[0]) == 30


@pytest.mark.parametrize(
    ("link", "status", "words"),
    [
        ("items=abc", 400, 'items cannot be "abc"'),
        ("view=explore&outcome=draw", 400, 'outcome cannot be "draw"'),
        ("item=absent", 404, 'nothing under the id "absent"'),
        ("view=explore&critic=herron", 404, 'Did you mean "heron"?'),
        ("view=critic&criterion=rude", 404, 'no criterion "rude"'),
        ("view=%00", 404, "There is no view"),
    ],
)
def test_a_bad_address_gets_a_page_that_says_why(site, link, status, words):
    assert words in site.text(link, status=status)


def test_an_empty_study_has_every_page(tmp_path):
    site = Reader(arena.Study.create(tmp_path / "study").path)
    for view in ("overview", "explore", "critic", "judges", "items", "live", "twins"):
        assert "<h" in site.html(view=view)


def test_a_page_is_made_again_only_when_the_study_has_changed(tmp_path, database_url):
    folder = make_study(tmp_path, database=database_url)
    study, site = arena.Study.open(tmp_path), Reader(tmp_path)
    vote = {"item_id": ["item-0"], "critic_a": "heron", "critic_b": "ibis", "winner": "a", "rater": "ana"}
    study.import_files(human=pd.DataFrame(vote))
    first = site.pages.answer("")
    assert site.pages.answer("") is first
    set_excluded(folder.database, ["ana"], True)  # which changes a row, and adds none
    assert "no comparisons yet" in site.text()
    assert "laid-out" in site.html(item="item-0")
    with (tmp_path / "arena.toml").open("a") as settings:
        settings.write('[voting]\nrender = "plain"\n')
    assert "laid-out" not in site.html(item="item-0")


def test_a_large_study_is_browsed_as_it_was_but_a_new_item_is_never_missing(tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGE", -1)
    monkeypatch.setattr(snapshots, "_BACKGROUND_SHARE", 1e-9)
    make_study(tmp_path)
    site = Reader(tmp_path)
    assert site.total(items=1) == 3
    arena.Study.open(tmp_path).import_files(
        pd.DataFrame({"item_id": ["new"], "question": "?", "answer": "!"})
    )
    assert site.total(items=1) == 3
    assert "Item new" in site.text(item="new")
    assert site.total(items=1) == 4


def test_live_counts_votes_people_and_skips_and_marks_who_stands_out(tmp_path, database_url):
    toml = "[voting]\nvotes_per_comparison = 3\nvotes_per_person = 14\n"
    crowd_votes(make_study(tmp_path, toml, items=10, critics=(HERON, IBIS, LLAMA), database=database_url))
    site = Reader(tmp_path)
    shown = site.text(view="live")
    for part in (
        "Votes 56 of 90",
        "4 finished 1 unfinished",
        "1 person stands out Without them, people's votes keep heron on top",
        "No finding would be new.",
        "side: picked the first in 14 of 14",
        "The question is unclear What <i>is</i> asked here?",
    ):
        assert part in shown
    assert "presser" not in shown, "an outside id must stay in the payment list"
    assert "4 human raters" in site.text() and "1 person stands out" in site.text()
