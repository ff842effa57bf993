"""A person who clicks, types, scrolls, undoes and reloads at random. After every step, the store must hold
exactly what their screen showed at each press that saved. The page's own variables are never read."""

import json
import random
from collections import Counter

from tests.voting.studies import stored
from tests.web.voting.pages import begin, button

_LOOK = """() => {
  const element = (id) => document.getElementById(id);
  const uncovered = (part) => {
    const box = part.getBoundingClientRect();
    return part.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
  };
  const chips = [...element("jumps").children].filter(uncovered).map((chip) => chip.textContent);
  return {
    position: parseInt(element("position").textContent),
    texts: [...element("texts").querySelectorAll(".text")].map((text) => text.innerText.split("\\n")[0]),
    rows: [...document.querySelectorAll(":is(#texts, #criteria) .choices")].map((row) => ({
      asks: row.querySelector(".asks").textContent,
      value: row.querySelector(":checked")?.value ?? "",
      marked: row.classList.contains("marked"),
      seen: uncovered(row.querySelector("label")),
    })),
    chips,
    comment: document.querySelector("#comment textarea").value,
    status: element("status").textContent,
    exact: Boolean(element("texts").querySelector(".exact")),
    canUndo: !element("undo").hidden,
  };
}"""
_STORED = """
    SELECT item_id, critic_a || ' ' || critic_b, criterion, winner, reason, sent FROM verdicts
    UNION ALL
    SELECT item_id, '' || critic, criterion, '' || CAST(score AS INTEGER), reason, sent FROM scores"""
_WINNERS = {"A is better": "a", "Tie": "tie", "Both are bad": "both_bad", "B is better": "b"}
_SENTENCES = ("a bad answer but so useful", "this is 2 steps short", "sure, both are bad", "u miss a bit")
_KEYS = (*"1234567abtxu", "Enter", "Escape", "Tab", "Shift+Tab", "ArrowDown", "ArrowUp", "ArrowRight", " ")


class Restless:
    def __init__(self, page, folder, seed):
        self.page, self.folder, self.luck = begin(page), folder, random.Random(seed)
        self.likert = folder.config.voting.task == "likert"
        self.saved = []  # for each vote that stands: the screen as it was, and its rows
        self.counts = Counter()

    def go(self, steps):
        moves = {
            self.click_choice: 5,
            self.press_key: 8,
            self.answer_by_keys: 3,
            self.tab_about: 3,
            self.scroll: 2,
            self.type_sentence: 1,
            self.switch_text: 1,
            self.finish_task: 3,
            self.undo: 1.5,
            self.reload: 0.7,
        }
        drawn = self.luck.choices(list(moves), list(moves.values()), k=steps - len(moves))
        for step, move in enumerate([*moves, *drawn]):  # each at least once
            move()
            expected = [row for _, rows in self.saved for row in rows]
            assert Counter(stored(self.folder, _STORED)) == Counter(expected), (step, move.__name__)
        return self.counts

    def look(self):
        self.page.wait_for_selector('#arena[data-busy="false"][data-screen]')
        self.page.evaluate("new Promise(requestAnimationFrame)")  # a scroll is drawn at the next frame
        return self.page.evaluate(_LOOK)

    def doing(self, deed, winner=None):
        """Do it, and note what it saved or undid. Returns the screens before and after."""
        before = self.look()
        deed()
        after = self.look()
        if after["position"] > before["position"]:
            offered = [name for label, name in _WINNERS.items() if f"confirm “{label}”" in before["status"]]
            self.saved.append((before, self.rows_of(before, winner or next(iter(offered), None))))
            self.counts["votes"] += 1
            assert after["status"].startswith("Saved")
        elif after["position"] < before["position"]:
            assert work(after) == work(self.saved.pop()[0])
            self.counts["undos"] += 1
        if after["position"] != before["position"]:
            self.page.wait_for_timeout(520)
        return before, after

    def rows_of(self, screen, winner):
        item = f"item-{screen['texts'][0].split()[-1]}"
        critics = [str(int(text.split()[1]) + 1) for text in screen["texts"]]
        answers = [] if self.likert else [(" ".join(critics), "", winner)]
        for row in screen["rows"]:
            named = [
                name for name, question in self.folder.config.criteria.items() if question in row["asks"]
            ]
            whose = critics["ABC".index(row["asks"].split()[3][0])] if self.likert else " ".join(critics)
            answers.append((whose, "".join(named), row["value"]))
        sent = json.dumps({"render": "plain" if screen["exact"] else "markdown"})
        comment = screen["comment"].strip() or None
        return [(item, whose, name, value, None if name else comment, sent) for whose, name, value in answers]

    def click_choice(self, row=None):
        rows = self.page.locator(":is(#texts, #criteria) .choices")
        if rows.count():
            inputs = rows.nth(self.luck.randrange(rows.count()) if row is None else row).locator("input")
            self.doing(inputs.nth(self.luck.randrange(inputs.count())).click)

    def answer_by_keys(self):
        for _ in range(self.luck.randint(2, 5)):
            self.press_key(self.luck.choice("1234567" if self.likert else "abtx"))
        self.press_key("Enter")

    def tab_about(self):
        for _ in range(self.luck.randint(1, 3)):
            self.press_key(self.luck.choice(("Tab", "Tab", "Shift+Tab")))
        self.press_key(self.luck.choice((" ", "ArrowRight", "3" if self.likert else "t")))
        self.counts["tabs"] += 1

    def press_key(self, key=None):
        key = key or self.luck.choice(_KEYS)
        focus = self.page.evaluate("document.activeElement.closest('button')?.textContent.trim()")
        presses_button = focus and key in ("Enter", " ")
        if presses_button and focus in ("Skip", "Instructions", "Scale"):
            return
        pressed = None if "confirm" in self.look()["status"] and key == "Enter" else _WINNERS.get(focus)
        before, after = self.doing(lambda: self.page.keyboard.press(key), pressed)
        self.counts["keys"] += 1
        if after["position"] != before["position"]:
            assert key == "Enter" or presses_button
            return
        for old, new in zip(before["rows"], after["rows"], strict=True):
            if old["value"] != new["value"]:
                in_bar = self.likert and f"{old['asks'].split()[3][0]} –" in before["chips"]
                assert old["seen"] or (in_bar and not old["value"]), (key, old, new)
                # Only an arrow changes a choice. Any other key fills the marked row, which is empty.
                assert key == "ArrowRight" or (key in "1234567abtx" and old["marked"] and not old["value"])
                self.counts["choices by key"] += 1

    def scroll(self):
        self.page.evaluate("y => scrollBy(0, y)", self.luck.randint(-1500, 1500))

    def type_sentence(self):
        self.page.keyboard.press("Escape")
        self.page.evaluate("document.activeElement.blur()")
        sentence = self.luck.choice(_SENTENCES)
        before, after = self.doing(lambda: self.page.keyboard.type(f"{sentence}\n"))
        assert after["comment"].endswith(sentence[-5:]) and after["texts"] == before["texts"]
        assert all(old in ("", new) for old, new in zip(work(before)[1], work(after)[1], strict=True))
        self.page.keyboard.press("Escape")

    def switch_text(self):
        before, after = self.doing(button(self.page, "Exact text").click)
        assert after["exact"] != before["exact"] and work(after) == work(before)

    def finish_task(self):
        for number, row in enumerate(self.look()["rows"]):
            if not row["value"]:
                self.click_choice(number)
        label = "Submit scores" if self.likert else self.luck.choice(list(_WINNERS))
        before, after = self.doing(button(self.page, label).click, _WINNERS.get(label))
        assert after["position"] == before["position"] + 1

    def undo(self):
        if self.look()["canUndo"]:
            before, after = self.doing(button(self.page, "Undo").click)
            assert after["position"] == before["position"] - 1

    def reload(self):
        before, after = self.doing(self.page.reload)
        assert work(after) == work(before)
        self.counts["reloads"] += 1


def work(screen):
    return screen["texts"], [row["value"] for row in screen["rows"]], screen["comment"].strip()
