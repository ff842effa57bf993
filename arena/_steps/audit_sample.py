"""Which critiques an audit uses. The draw depends on ids and texts alone, so a resumed audit repeats it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from arena._folder import StudyFolder
from arena._prompts.blinding import blind
from arena._steps.planning import ITEMS_AT_ONCE
from arena._steps.roster import Roster
from arena._steps.writers import critics_in_play, is_reviewable
from arena._store import probed, work
from arena._text import lot

#: A critique of another item is chosen among this many.
_DONORS = 6


@dataclass(frozen=True)
class Sampled:
    item_id: str
    critic: int
    text: str  # blinded
    #: The item's question and answer.
    subject: tuple[str, str]
    #: Its place among its item's critiques.
    turn: int

    @property
    def lot(self) -> int:
        return lot(f"{self.item_id}\n{self.text}")


def draw_sample(folder: StudyFolder, roster: Roster, size: int) -> list[Sampled]:
    """What was probed before, then one critique of each item, then a second, and so on."""
    before = probed.probed_critiques(roster.transaction)
    old_items = {item_id for item_id, _ in before}
    ids = sorted(probed.critiqued_items(roster.transaction), key=lambda i: (i not in old_items, lot(i)))
    found: list[Sampled] = []
    for start in range(0, len(ids), ITEMS_AT_ONCE):
        found += _critiques(folder, roster, ids[start : start + ITEMS_AT_ONCE])
        if sum(critique.turn == 0 for critique in found) >= max(size, len(old_items)):
            break
    found.sort(key=lambda c: ((c.item_id, c.critic) not in before, c.turn, lot(c.item_id)))
    return sorted(found[:size], key=lambda critique: critique.lot)


def of_another_item(sample: Sequence[Sampled], index: int) -> str | None:
    """Of the next few critiques of other questions, the one with the fewest of this item's words."""
    own = sample[index]
    ring = [*sample[index + 1 :], *sample[:index]]
    donors = [c.text for c in ring if c.subject[0] != own.subject[0] and c.text != own.text][:_DONORS]
    subject = _words(" ".join(own.subject))
    return min(donors, key=lambda text: len(_words(text) & subject), default=None)


def _critiques(folder: StudyFolder, roster: Roster, ids: Sequence[str]) -> Iterator[Sampled]:
    names = critics_in_play(folder, roster)
    rows, texts = work.item_rows(roster.transaction, ids), work.critique_texts(roster.transaction, ids)
    for item_id, row in rows.items():
        if not is_reviewable(folder, row):
            continue
        # Two critics who wrote the same text would count one piece of evidence twice.
        authors = {
            blind(text, names[critic]).strip(): critic
            for critic, text in sorted(texts[item_id].items(), reverse=True)
            if critic in names and text and text.strip()
        }
        for turn, text in enumerate(sorted(authors, key=lambda text: lot(item_id + text))):
            yield Sampled(item_id, authors[text], text, (row["question"], row["answer"] or ""), turn)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
