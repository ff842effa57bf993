"""Pages in other languages, and texts in other scripts, as Chromium draws them."""

import re

import pytest
from playwright.sync_api import expect

from tests.voting.studies import add_item, make_study, stored
from tests.web.voting.pages import PHONE, begin, button, read
from tests.web.voting.test_reading import accessible

pytestmark = pytest.mark.slow

ARABIC = """
[criteria]
clear = "Python أي النقدين أوضح في شرح؟"
[voting]
language = "ar"
votes_per_person = 1
attention_checks = 1
completion_code = "C0DE"
"""
#: The left edge of each character of the first text that holds these words.
EDGES = """(words) => {
  const walker = document.createTreeWalker(document.getElementById("work"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && !walker.currentNode.data.includes(words));
  const start = walker.currentNode.data.indexOf(words), range = new Range();
  return [...words].map((_, place) => {
    range.setStart(walker.currentNode, start + place);
    range.setEnd(walker.currentNode, start + place + 1);
    return range.getBoundingClientRect().left;
  });
}"""


def test_an_arabic_page_has_no_english_and_runs_from_the_right(tmp_path, host, visit):
    folder = make_study(tmp_path, ARABIC, items=0)
    with folder.database.write() as writing:
        add_item(writing, 0, {1: "خطأ.", 2: "صحيح."}, question="كم ٦ في ٧؟", answer="٤٨")
    page, seen = visit(host(folder)), []
    read(page, "المشاركة طوعية")
    seen.append(page.locator("#arena").inner_text())
    button(page, "ابدأ").click()
    for position in (1, 2):
        read(page, f"{position} من 2")
        accessible(page)
        first, second = (card.bounding_box()["x"] for card in page.locator("#texts .card").all())
        assert first > second and page.locator("#vote-a").bounding_box()["x"] > second + 500
        button(page, "تخطَّ").click()
        seen.append(page.locator("#arena").inner_text())
        button(page, "إلغاء").click()
        asked = re.search("«(.*?)»", page.locator("#texts").inner_text())
        page.get_by_role("radiogroup").get_by_label("تعادل").click()
        button(page, asked[1] if asked else "تعادل").click()
    read(page, "حُفظت إجابتك.")
    seen.append(page.locator("#arena").inner_text())
    assert set(re.findall("[A-Za-z]{3,}", re.sub(r"person-\w+", "", " ".join(seen)))) == {"Enter", "Python"}
    assert page.evaluate("document.documentElement.lang") == "ar"
    assert stored(folder, "SELECT passed FROM checks") == [(1,)]


def test_code_in_arabic_reads_forwards_and_a_long_sum_is_whole_on_a_phone(tmp_path, host, visit):
    folder = make_study(tmp_path, items=0)
    total = r"The total is \(120 + 135 + 150 + 165 + 180 + 195 + 210 + 225 + 240 = 1620\) dollars."
    with folder.database.write() as writing:
        add_item(writing, 0, {1: "Python لغة سهلة، اكتب i++ أو `k--` فيها.", 2: "x"}, answer=total)
    page = begin(visit(host(folder), size=PHONE))
    box = page.locator("#answer").bounding_box()
    for piece in page.locator("#answer math").all():
        assert piece.evaluate("math => math.scrollWidth <= math.clientWidth + 1")
        assert piece.bounding_box()["x"] + piece.bounding_box()["width"] <= box["x"] + box["width"] + 1
    for _ in ("laid out", "exact"):
        for code in ("i++", "k--"):
            edges = page.evaluate(EDGES, code)
            assert edges == sorted(edges)
        assert page.evaluate(EDGES, "Python")[0] > page.evaluate(EDGES, "لغة")[0]
        button(page, "Exact text").click()


def test_a_label_is_given_by_a_key_or_a_button(tmp_path, host, visit):
    question = "Is it polite? ${1 + 1} {{ x }}"
    folder = make_study(tmp_path, f'[voting]\ntask = "label"\nquestion = "{question}"', items=1)
    page = begin(visit(host(folder)))
    expect(page.locator("#asked")).to_have_text(question)
    accessible(page)
    first = page.locator("#texts .text").inner_text()
    page.keyboard.press("y")
    page.keyboard.press("Enter")
    read(page, "Saved: Yes.")
    second = page.locator("#texts .text").inner_text()
    button(page, "No").click()
    read(page, "Your 2 answers are saved.")
    labels = stored(folder, "SELECT critique, score FROM scores JOIN critiques USING (item_id, critic)")
    assert dict(labels) == {first: 1, second: 0}
