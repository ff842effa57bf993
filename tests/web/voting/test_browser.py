"""The voting page in Chromium."""

import sqlite3
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.voting.studies import add_item, make_study, stored
from tests.web.voting.pages import button, read, texts

pytestmark = pytest.mark.slow

AWKWARD = (
    "\n\n  Use \\[x<y\\]; $4 plus $5; a*b*c; <b>; {{ answer }}\r\n${1 + 1} &amp;\t`x`   __init__ $$a$$\n"
    '<img src="http://images.example/x.png"> ![i](http://images.example/y.png) <script>alert(1)</script>\n'
    "الإجابة خاطئة 😀 " + "long" * 80 + "\n"
)


def test_texts_are_shown_character_for_character_but_for_a_self_introduction(tmp_path, host, visit):
    folder = make_study(
        tmp_path, '[voting]\nshow_reference = true\nrender = "plain"', items=0, critics=["Heron", "small"]
    )
    item = dict.fromkeys(("question", "context", "answer", "reference_answer"), AWKWARD)
    with folder.database.write() as writing:
        add_item(writing, 0, {1: "Speaking as Heron, step 2 is wrong.", 2: f"A small slip.{AWKWARD}"}, **item)
    page = visit(host(folder))
    page.set_viewport_size({"width": 360, "height": 700})
    with page.expect_response(lambda response: "start" in (response.request.post_data or "")) as sent:
        button(page, "Start").click()
    assert sorted(texts(page)) == [f"A small slip.{AWKWARD}", "Speaking as [critic], step 2 is wrong."]
    for field in ("question", "context", "answer", "reference"):
        assert page.locator(f"#{field}").inner_text() == AWKWARD
    assert "Heron" not in page.content() + sent.value.text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_whole_path_from_a_prolific_link_to_the_code(tmp_path, host, visit):
    toml = '[voting]\nvotes_per_person = 3\ncompletion_code = "C0DE"\npublic_url = "https://votes.example"'
    folder = make_study(tmp_path, toml, items=9)
    (tmp_path / "prompts").mkdir()
    (tmp_path / "prompts" / "voting_consent.md").write_text("We pay **$4 plus $5**.")
    server = host(folder)
    page = visit(server, f"token={server.found('token=(.*)')}&PROLIFIC_PID=5f3a&SESSION_ID=s1")
    expect(page.get_by_text("We pay $4 plus $5.")).to_be_visible()
    button(page, "I do not agree").click()
    read(page, "You have not taken part")
    assert stored(folder, "SELECT * FROM people") == []
    button(page, "Go back").click()
    read(page, "We pay")
    button(page, "Start").click()

    first = texts(page)
    page.get_by_label("Comment (optional)").press_sequentially("a bit")  # these letters are shortcuts too
    button(page, "B is better").click()
    read(page, "2 of 3")
    expect(page.get_by_label("Comment (optional)")).to_have_value("")
    button(page, "Undo").click()
    read(page, "1 of 3")
    assert texts(page) == first and stored(folder, "SELECT * FROM verdicts") == []
    button(page, "Both are bad").click()
    read(page, "2 of 3")

    button(page, "Instructions").click()
    expect(page.get_by_role("dialog")).to_contain_text("You may skip up to 10 tasks.")
    button(page, "Back to the task").click()
    skipped = texts(page)
    button(page, "Skip").click()
    button(page, "The question is unclear").click()
    expect(page.get_by_text(skipped[0])).to_be_hidden()
    read(page, "2 of 3")

    server.kill()
    button(page, "Tie").click()
    read(page, "could not be reached")
    host(folder, port=server.port)
    button(page, "Tie").click()
    read(page, "3 of 3")
    with closing(sqlite3.connect(tmp_path / "study.db", isolation_level=None)) as other_writer:
        other_writer.execute("BEGIN IMMEDIATE")
        button(page, "A is better").click()
        read(page, "not saved")
    button(page, "A is better").click()

    expect(page.get_by_text("C0DE")).to_be_visible()
    link = page.get_by_role("link", name="Return to Prolific").get_attribute("href")
    assert link == "https://app.prolific.com/submissions/complete?cc=C0DE"
    votes = stored(folder, "SELECT winner, reason FROM verdicts ORDER BY created_at")
    assert votes == [("both_bad", "a bit"), ("tie", None), ("a", None)]
    assert stored(
        folder,
        "SELECT outside_id, s.session_id, s.code FROM people JOIN submissions s USING (rater)",
    ) == [("5f3a", "s1", "C0DE")]


def test_a_second_press_within_half_a_second_never_votes_on_the_next_pair(tmp_path, host, visit):
    folder = make_study(tmp_path, items=9)
    page = visit(host(folder))
    button(page, "Start").click()
    for votes, delay in enumerate((0, 100, 300, 490), start=1):
        read(page, f"{votes} of 9")
        # The second click is stamped with its time, and lands once the next pair is up, however slow that is.
        button(page, "A is better").evaluate(
            """async (button, delay) => {
                const position = document.getElementById("position"), before = position.textContent;
                const [first, second] = [0, 1].map(() => new MouseEvent("click", { bubbles: true }));
                Object.defineProperty(second, "timeStamp", { value: first.timeStamp + delay });
                button.dispatchEvent(first);
                while (position.textContent === before) await new Promise((go) => setTimeout(go, 5));
                button.dispatchEvent(second);
            }""",
            delay,
        )
    read(page, "5 of 9")
    page.keyboard.press("b")
    page.keyboard.down("Enter")
    read(page, "6 of 9")
    page.keyboard.press("b")
    page.keyboard.down("Enter")  # still held, so it repeats
    page.reload()  # with no name in the link, the browser remembers who this is
    read(page, "6 of 9")
    assert stored(folder, "SELECT winner FROM verdicts ORDER BY created_at") == [("a",)] * 4 + [("b",)]


def test_answers_can_be_scored_by_keyboard_alone(tmp_path, host, visit):
    folder = make_study(tmp_path, 'compare = "answers"\n[voting]\ntask = "likert"', items=1, critics="xyz")
    page = visit(host(folder))
    read(page, "Read each answer.")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    shown = texts(page)
    expect(page.get_by_text("It is right and complete.")).to_be_visible()
    visible = page.locator("body").inner_text()
    assert "critique" not in visible.lower() and "answer 0" not in visible
    for key in ("7", "2", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Answer C has no score yet.")).to_be_visible()
    for key in ("ArrowRight",) * 4:  # the focus is on the missing score's 1
        page.keyboard.press(key)
    expect(page.get_by_role("radiogroup", name="Score for Answer C").get_by_label("5")).to_be_checked()
    page.keyboard.press("Enter")
    read(page, "Your answer is saved.")
    scores = stored(folder, "SELECT critique, score FROM scores JOIN critiques USING (item_id, critic)")
    assert dict(scores) == dict(zip(shown, (7, 2, 5), strict=True))
    page.keyboard.press("u")
    page.keyboard.press("Enter")
    assert texts(page) == shown


def test_a_visitor_with_nothing_to_do_sees_that_the_page_checked_again(tmp_path, host, visit):
    server = host(make_study(tmp_path, items=0))
    page = visit(server, "PROLIFIC_PID=p1")
    expect(page.get_by_role("alert")).to_contain_text("No task is open")
    button(page, "Start").click()
    expect(page.get_by_text("write to the researcher through Prolific")).to_be_visible()
    expect(page.get_by_role("link", name="Return to Prolific")).to_be_visible()
    button(page, "Check again").click()
    expect(page.get_by_text("Last checked at")).to_be_visible()
    server.kill()
    button(page, "Check again").click()
    expect(page.get_by_role("alert")).to_have_text("The study could not be reached. Please try again.")
