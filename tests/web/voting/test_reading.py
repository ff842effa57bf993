"""Every screen's words, and that axe finds no fault in any."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from arena._voting import people
from tests.voting.studies import add_item, make_study, stored
from tests.web.voting.pages import CRITERIA, PHONE, begin, button, read, texts

pytestmark = pytest.mark.slow

RICH = (
    "**Wrong:** a*b*c, List<String> and $4 plus $5.\n\n| step | value |\n|---|---|\n| 1 | $x^2$ |\n\n"
    f"```python\n{'print(1); ' * 30}\n```\n\n![chart](http://images.example/y.png)"
)
PAID = """
[voting]
render = "markdown"
votes_per_person = 2
max_skips = 0
completion_code = "DONE"
skipped_out_code = "SKIPS"
excluded_code = "OUT"
no_consent_code = "NO"
"""
PRACTICE = """
[[voting.practice]]
question = "2 + 2?"
answer = "5"
better = "It is 4."
worse = "Correct."
explanation = "Only one sees the error."
"""


def accessible(page):
    faults = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []


def test_practice_a_rich_task_and_the_endings_on_a_phone(tmp_path, host, visit):
    folder = make_study(tmp_path, PAID + PRACTICE, items=0)
    with folder.database.write() as writing:
        for number in range(3):
            add_item(writing, number, {1: RICH, 2: RICH})
    page = visit(host(folder), "PROLIFIC_PID=p1", PHONE)
    read(page, "a skip ends your session")
    accessible(page)

    def ends(title, code):
        read(page, title)
        expect(page.locator("#code")).to_have_text(code)
        assert page.get_by_text("Your completion code").is_visible() == (code == "DONE")
        assert (
            page.get_by_role("link", name="Return to Prolific").get_attribute("href").endswith(f"cc={code}")
        )

    button(page, "I do not agree").click()
    ends("You have not taken part", "NO")
    button(page, "Go back").click()
    button(page, "Start").click()
    read(page, "Practice 1 of 1")
    better, worse = "AB" if texts(page)[0] == "It is 4." else "BA"
    button(page, f"{worse} is better").click()
    read(page, f"Not quite: Critique {better} is better.")
    page.reload()
    expect(page.get_by_text("Only one sees the error.")).to_be_in_viewport()
    expect(page.get_by_text(f"You answered: {worse} is better.")).to_be_in_viewport()
    accessible(page)
    button(page, "Continue").click()

    read(page, "1 of 2")
    for tag in ("table", "pre", "math", "strong"):
        expect(page.locator(f"#texts {tag}").first).to_be_visible()
    assert "a*b*c, List<String> and $4 plus $5." in texts(page)[0]
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    accessible(page)
    button(page, "Exact text").click()
    assert texts(page) == [RICH, RICH]
    button(page, "Tie").click()
    read(page, "2 of 2")
    button(page, "Skip").click()
    expect(page.get_by_role("dialog")).to_contain_text("A skip now ends your session.")
    accessible(page)
    button(page, "The content is upsetting").click()
    ends("Too many tasks were skipped", "SKIPS")
    accessible(page)
    button(page, "Undo").click()
    read(page, "2 of 2")
    people.set_excluded(folder.database, ["p1"], True)
    page.reload()
    ends("The researcher has ended your session", "OUT")
    people.set_excluded(folder.database, ["p1"], False)
    page.reload()
    button(page, "A is better").click()
    ends("All done", "DONE")
    expect(page.get_by_text("What you have earned stands.")).to_be_visible()
    page.keyboard.type("thank you\n")
    ends("All done", "DONE")
    assert stored(folder, "SELECT winner, sent FROM verdicts ORDER BY created_at") == [
        ("tie", '{"render": "plain"}'),
        ("a", '{"render": "markdown"}'),
    ]


def test_a_failed_check_cannot_be_undone_and_is_not_counted_as_an_answer(tmp_path, host, visit):
    rules = "votes_per_person = 2\nvotes_per_comparison = 1\nattention_checks = 1\nattention_failures = 1"
    folder = make_study(tmp_path, f'[voting]\n{rules}\ncompletion_code = "DONE"', items=4)
    server = host(folder)
    page = begin(visit(server, "PROLIFIC_PID=p&STUDY_ID=first"))
    for position in (1, 2, 3):
        read(page, f"{position} of 3")
        request = texts(page)[0]
        button(page, "A is better" if "“Tie”" in request else "Tie").click()
        if "attention check" in request:
            read(page, f"{position + 1} of 3")
            button(page, "Undo").click()
            read(page, "that task was a check, so your first answer stands")
    read(page, "Attention checks were missed")
    expect(page.get_by_text("Your 2 answers are saved.")).to_be_visible()  # the check is no answer
    expect(page.get_by_text("DONE", exact=True)).to_be_hidden()


def test_imported_answers_are_scored_on_criteria_with_no_word_of_critiques(tmp_path, host, visit, cli):
    study = tmp_path / "study"
    assert cli("init", study, "--template", "answers").code == 0
    with (study / "arena.toml").open("a") as config:
        config.write(f'task = "likert"\nattention_checks = 1\nattention_failures = 1\n{PRACTICE}{CRITERIA}')
    (tmp_path / "a.csv").write_text(
        'question,model,answer\n2+2?,Llama,"I am Llama, and it is 4."\n2+2?,big,5\n'
    )
    assert cli("import", tmp_path / "a.csv", "--study", study).code == 0
    page = visit(host(make_study(study, (study / "arena.toml").read_text(), items=0, critics=())))
    page.emulate_media(color_scheme="dark")
    read(page, "Read each answer.")
    expect(page.get_by_text("gets one for each further question")).to_be_visible()
    button(page, "Start").click()
    read(page, "Practice 1 of 1")
    for row in page.get_by_role("radiogroup").all():
        row.get_by_label("4").click()
    button(page, "Submit scores").click()
    read(page, "You answered: A 4, B 4.")
    button(page, "Continue").click()
    seen = []
    for position in (1, 2):
        read(page, f"{position} of 2")
        seen += texts(page)
        for number, row in enumerate(page.get_by_role("radiogroup").all()):
            row.get_by_label(str(number + 1)).click()
        assert "critiq" not in page.locator("#arena").inner_html().lower()
        if position == 1:
            accessible(page)
        button(page, "Submit scores").click()
    read(page, "Attention checks were missed")
    assert any("under “Overall”" in text for text in seen)
    assert (
        "I am [model], and it is 4." in seen and "critiq" not in page.locator("#arena").inner_html().lower()
    )
