"""Clicks and keys store what the person meant and saw, and the page says what became of each."""

import re

import pytest
from playwright.sync_api import expect

from arena._voting import people
from tests.voting.studies import make_study, stored
from tests.web.hosting import Host
from tests.web.voting.pages import CRITERIA, LAPTOP, PHONE, begin, button, long_study, read, scores, texts
from tests.web.voting.restless import Restless

pytestmark = pytest.mark.slow


def site(tmp_path_factory, toml):
    folder = long_study(tmp_path_factory.mktemp("study"), f'[voting]\nrender = "markdown"\n{toml}')
    server = Host(folder.path)
    server.folder = folder
    yield server
    server.kill()


@pytest.fixture(scope="module")
def scoring(tmp_path_factory):
    yield from site(tmp_path_factory, 'task = "likert"')


@pytest.fixture(scope="module")
def voting(tmp_path_factory):
    yield from site(tmp_path_factory, "")


def of(server, name, columns, table="verdicts"):
    query = f"SELECT {columns} FROM {table} JOIN people USING (rater) WHERE outside_id = '{name}'"
    return stored(server.folder, f"{query} ORDER BY created_at")


def row(page, letter):
    return page.get_by_role("radiogroup", name=f"Score for Critique {letter}")


def strike(page, key, code):
    """A key of another layout than the browser's own."""
    page.locator(":focus").dispatch_event("keydown", {"key": key, "code": code})


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_digits_go_on_from_a_click_and_scrolling_keys_change_no_score(scoring, visit):
    page = begin(visit(scoring, "annotator=digits", LAPTOP))
    press(page, "3")  # only the question is in sight
    assert scores(page) == ["", "", ""]
    expect(page.get_by_role("alert")).to_contain_text("chose nothing")
    row(page, "A").get_by_label("7").click()
    press(page, "2")
    expect(page.get_by_role("heading", name="Critique C")).to_be_in_viewport()
    press(page, "4", "5")
    assert scores(page) == ["7", "2", "4"]
    row(page, "A").get_by_label("6").click()
    at = page.evaluate("scrollY")
    press(page, "ArrowDown", " ", "ArrowRight", "1")
    page.wait_for_function(f"scrollY > {at}")
    assert scores(page) == ["6", "2", "4"]
    expect(page.get_by_text("It misjudges the answer.")).to_be_in_viewport()

    page.get_by_label("Comment (optional)").fill("Kept.")
    page.reload()
    shown = texts(page)
    assert scores(page) == ["6", "2", "4"]
    press(page, "Enter")
    read(page, "Saved: A 6, B 2, C 4.")
    expected = {(int(text[5]) + 1, score, "Kept.") for text, score in zip(shown, (6, 2, 4), strict=True)}
    assert set(of(scoring, "digits", "critic, score, reason", "scores")) == expected
    button(page, "Undo").click()
    read(page, "Undone")
    assert scores(page) == ["6", "2", "4"]
    expect(page.get_by_label("Comment (optional)")).to_have_value("Kept.")


def test_after_two_clicks_tab_and_a_digit_fill_the_next_empty_row_which_is_marked(tmp_path, host, visit):
    page = begin(visit(host(make_study(tmp_path, f'[voting]\ntask = "likert"\n{CRITERIA}')), size=LAPTOP))
    groups = page.get_by_role("radiogroup")
    groups.nth(0).get_by_label("7").click()
    groups.nth(1).get_by_label("6").click()
    press(page, "Tab")
    expect(groups.nth(2)).to_have_class(re.compile("marked"))
    press(page, "2")
    assert scores(page) == ["7", "6", "2", "", "", ""]
    # The keys of 5 and 4 on a French keyboard, and of 3 on a Persian one.
    for key, code in ("(", "Digit5"), ("'", "Digit4"), ("۳", "Digit3"):
        strike(page, key, code)
    assert scores(page) == ["7", "6", "2", "5", "4", "3"]


def test_no_key_takes_a_choice_away_on_any_keyboard(tmp_path, host, visit):
    folder = make_study(tmp_path, CRITERIA)
    page = begin(visit(host(folder), size=LAPTOP))
    strike(page, "ф", "KeyA")  # Russian
    strike(page, "لا", "KeyB")  # Arabic
    press(page, " ", *"abtabt")
    assert scores(page) == ["a", "b"]
    expect(page.get_by_label("Comment (optional)")).to_have_value("")
    strike(page, "ं", "KeyX")  # Hindi
    press(page, "Enter")
    read(page, "Saved: Both are bad.")
    assert sorted(stored(folder, "SELECT criterion, winner, reason FROM verdicts")) == [
        ("", "both_bad", None),
        ("fixes", "b", None),
        ("locates", "a", None),
    ]


def test_a_phone_shows_the_place_and_keeps_it_under_the_instructions(scoring, visit):
    page = begin(visit(scoring, "annotator=phone", PHONE))
    here = page.locator('#jumps [aria-current="true"]')
    expect(here).to_have_text("Question")
    button(page, "B –").click()
    expect(page.get_by_role("heading", name="Critique B")).to_be_in_viewport()
    expect(here).to_have_text("B –")
    expect(row(page, "B").get_by_text("1 is worst")).to_be_in_viewport()
    heading = page.get_by_role("heading", name="Critique C")
    heading.evaluate("heading => scrollBy(0, heading.getBoundingClientRect().bottom + 40 - innerHeight)")
    assert row(page, "C").bounding_box()["y"] > PHONE["height"] - 40  # it does not cover the heading
    at = page.evaluate("scrollY")
    for name, words in ("Instructions", "Read each"), ("Scale", "It misjudges"), ("Skip", "Why are you"):
        expect(button(page, name)).to_be_in_viewport()
        button(page, name).focus()
        press(page, "Enter")
        expect(page.get_by_role("dialog")).to_contain_text(words)
        press(page, "Escape")
        assert page.evaluate("scrollY") == at
    place = here.inner_text()  # A's, if B is short
    button(page, "Exact text").click()
    expect(here).to_have_text(place)
    assert "**second step**" in texts(page)[0]
    page.evaluate("scrollTo(0, 500)")
    expect(here).to_have_text("Answer")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_a_sentence_typed_outside_the_box_is_a_comment_and_a_long_one_is_not_cut(voting, visit):
    page = begin(visit(voting, "annotator=typist"))
    sentence = "a bad start, but so is the other"
    page.keyboard.type(f"{sentence}\n", delay=20)
    box = page.get_by_label("Comment (optional)")
    expect(box).to_have_value(sentence)
    box.fill("é" * 2003)
    button(page, "Tie").click()
    expect(page.get_by_role("alert")).to_contain_text("shorten it by 3 characters")
    assert of(voting, "typist", "winner") == []
    box.fill("😀" * 2000)
    press(page, "Escape", "b", "Enter")
    read(page, "Saved: B is better.")
    assert of(voting, "typist", "winner, reason") == [("b", "😀" * 2000)]


def test_a_hung_vote_a_lost_reply_a_stale_tab_and_an_erasure_are_all_told(voting, visit):
    page = begin(visit(voting, "annotator=unlucky"))
    stale = visit(voting, "annotator=unlucky")
    read(stale, "1 of ")
    button(page, "Tie").click()
    read(page, "Saved: Tie.")
    stale.get_by_label("Comment (optional)").fill("Second thoughts")
    button(stale, "A is better").click()
    expect(stale.get_by_role("alert")).to_contain_text(
        "comment from this page was not saved: “Second thoughts”"
    )

    held = []
    page.route("**/act?*", lambda route: held.append(route))
    button(page, "B is better").click()
    expect(page.get_by_text("Saving…")).to_be_visible()
    expect(page.get_by_text("Still trying")).to_be_visible()
    held[0].fetch()  # it is stored, and the reply is lost
    held[0].fulfill(status=502, body="Bad gateway")
    page.unroute("**/act?*")
    read(page, "may not be saved")
    button(page, "Undo").click()
    read(page, "Nothing was undone")
    expect(page.get_by_text("Saved: B is better.")).to_be_visible()
    assert of(voting, "unlucky", "winner") == [("tie",), ("b",)]

    people.erase(voting.folder.database, ["unlucky"])
    page.reload()
    expect(page.get_by_role("heading", name="Your data has been erased")).to_be_visible()
    expect(button(page, "Start")).to_be_hidden()
    button(stale, "Tie").click()
    expect(stale.get_by_role("alert")).to_contain_text("That action was not saved")


def test_time_with_the_page_closed_is_not_counted_and_time_before_it_is(voting, visit):
    page = begin(visit(voting, "annotator=away"))
    page.wait_for_timeout(1000)
    page.goto("about:blank")
    with voting.folder.database.write() as writing:  # ten minutes pass
        writing.execute("UPDATE tasks SET drawn_at = drawn_at - 600, shown_at = shown_at - 600")
    page.goto(f"{voting.url}/?annotator=away")
    button(page, "Tie").click()
    read(page, "Saved")
    [(seconds,)] = of(voting, "away", "seconds")
    assert 1.5 < seconds < 120


@pytest.mark.parametrize(
    ("toml", "size"),
    [(CRITERIA, LAPTOP), (f'task = "likert"\n{CRITERIA}', PHONE)],
    ids=["votes on criteria", "scores on criteria"],
)
def test_random_clicks_keys_undos_and_reloads_store_what_the_screen_showed(tmp_path, host, visit, toml, size):
    folder = long_study(tmp_path, f'[voting]\nrender = "markdown"\n{toml}')
    counts = Restless(visit(host(folder), size=size), folder, seed=1).go(35)
    assert min(counts[kind] for kind in ("votes", "undos", "reloads", "keys", "tabs")) >= 1
