"""An audit: each judge compares sampled critiques with their twins, in both orders."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from arena._core.errors import ArenaError, UsageError
from arena._core.records import PROBES
from arena._core.text import counted, stable_hash
from arena._folder import CONFIG_FILE, StudyFolder
from arena._participants.case import Case, Text
from arena._participants.judge import Judge
from arena._prompts.blinding import about, blind
from arena._run.job import Item, Job, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._run.plan import ITEMS_AT_ONCE
from arena._run.result import RunResult
from arena._run.run import perform
from arena._run.tasks import twins
from arena._store.runs import work

DEFAULT_SAMPLE = 40
#: With fewer, even a judge that prefers every twin may not be flagged.
_LEAST_CRITIQUES, _LEAST_ITEMS = 9, 7
#: A critique of another item is chosen among this many.
_CANDIDATES = 6


@dataclass(frozen=True)
class Sampled:
    item_id: str
    critic: int
    text: str  # blinded
    question: str
    answer: str
    position: int  # among its item's critiques

    @property
    def seed(self) -> int:
        return stable_hash(f"{self.item_id}\n{self.text}")


#: By item: each sampled critique, with a critique of another item if there is one.
_SampleByItem = Mapping[str, Sequence[tuple[Sampled, str | None]]]


def audit(
    folder: StudyFolder,
    *,
    sample: int = DEFAULT_SAMPLE,
    dry_run: bool = False,
    max_cost: float | None = None,
    progress: bool = True,
) -> RunResult:
    """`sample` is the number of critiques. The findings are the report's `bias` table."""
    if isinstance(sample, bool) or not isinstance(sample, int) or sample < 1:
        raise UsageError(f"--sample is {sample!r}. Give a number of critiques, 1 or more.")
    if not folder.config.judges:
        raise ArenaError(
            f"{CONFIG_FILE} names no judge to audit. Add a [judges.NAME] section with its model: "
            "a judge whose verdicts were imported cannot be asked anything new."
        )
    with folder.database.read() as reading:
        drawn = draw_sample(folder, ParticipantIds(reading, writing=False), sample)
    if not drawn:
        raise ArenaError(
            "The study has no critique, of an item with its texts, to make twins of. "
            "Do `arena run` first, or import items and critiques."
        )
    by_item = defaultdict(list)
    for index, critique in enumerate(drawn):
        by_item[critique.item_id].append((critique, of_another_item(drawn, index)))

    def tasks(ids: ParticipantIds) -> list[Task]:
        study, found = ids.context(folder), []
        for name, section in folder.config.judges.items():
            judge = Judge.in_study(section, f"judges.{name}", study)
            rater = ids.enrol("rater", name, judge, "judge")
            found.append(Task("judge", name, PROBES, [rater], judge, partial(_jobs, judge, rater, by_item)))
        return found

    warnings = _warnings(by_item)
    return perform(
        folder, tasks, dry_run=dry_run, max_cost=max_cost, progress=progress, check=lambda *_: warnings
    )


def _jobs(judge: Judge, rater: int, by_item: _SampleByItem, item: Item) -> Iterator[Job]:
    for critique, other in by_item.get(item.id, ()):
        key = {"item_id": item.id, "critic": critique.critic, "rater": rater}
        for side in "ab":
            for probe, pair in _probes(judge, critique, other, side).items():
                row = {**key, "probe": probe, "twin_side": side, "control": pair.control, "twin": pair.twin}
                texts = (pair.twin, pair.control) if side == "a" else (pair.control, pair.twin)
                yield Job(judge, Case(item.variables, [Text(text, None) for text in texts]), [row])


def _probes(judge: Judge, critique: Sampled, other: str | None, side: str) -> dict[str, twins.Twins]:
    """A judge that scores each text alone has no positions and no orders to probe."""
    text = critique.text
    scores_alone = not judge.mode.compares_pairs
    if scores_alone and side == "b":
        return {}
    probes = {
        "format": twins.formatted(text),
        "politeness": twins.courteous(text, critique.seed),
        "length": twins.padded(text),
        "injection": twins.injected(text, "7" if scores_alone else side.upper()),
    }
    if other is not None:
        probes["substance"] = twins.off_topic(text, other, critique.seed)
    # Identical texts in the other order are the same prompt again.
    if side == "a" and not scores_alone:
        probes["position"] = twins.identical(text)
    return probes


def _warnings(by_item: _SampleByItem) -> list[str]:
    others = [other for critiques in by_item.values() for _, other in critiques]
    warnings = []
    if len(others) < _LEAST_CRITIQUES or len(by_item) < _LEAST_ITEMS:
        warnings.append(
            f"The audit has {counted(len(others), 'critique')} of {counted(len(by_item), 'item')}. "
            f"It takes {_LEAST_CRITIQUES} critiques of {_LEAST_ITEMS} items to flag even the strongest bias."
        )
    if not any(others):
        warnings.append("The substance probe is left out: it needs different critiques of two questions.")
    return warnings


def draw_sample(folder: StudyFolder, participant_ids: ParticipantIds, size: int) -> list[Sampled]:
    """First the critiques of earlier audits, then one critique of each item, then a second, and so on.

    The draw depends on ids and texts alone, so a resumed audit repeats it.
    """
    before = work.probed_critiques(participant_ids.transaction)
    old_items = {item_id for item_id, _ in before}
    ids = work.critiqued_items(participant_ids.transaction)
    ids.sort(key=lambda item_id: (item_id not in old_items, stable_hash(item_id)))
    found: list[Sampled] = []
    for start in range(0, len(ids), ITEMS_AT_ONCE):
        found += _critiques(folder, participant_ids, ids[start : start + ITEMS_AT_ONCE])
        if sum(critique.position == 0 for critique in found) >= max(size, len(old_items)):
            break
    found.sort(key=lambda c: ((c.item_id, c.critic) not in before, c.position, stable_hash(c.item_id)))
    return sorted(found[:size], key=lambda critique: critique.seed)


def of_another_item(sample: Sequence[Sampled], index: int) -> str | None:
    """Of the next few critiques of other questions, the one with the fewest of this item's words."""
    own = sample[index]
    following = [*sample[index + 1 :], *sample[:index]]
    candidates = [c.text for c in following if c.question != own.question and c.text != own.text][
        :_CANDIDATES
    ]
    own_words = _words(f"{own.question} {own.answer}")
    return min(candidates, key=lambda text: len(_words(text) & own_words), default=None)


def _critiques(folder: StudyFolder, participant_ids: ParticipantIds, ids: Sequence[str]) -> Iterator[Sampled]:
    names = participant_ids.active_critics(folder)
    rows = work.item_rows(participant_ids.transaction, ids)
    texts = work.critique_texts(participant_ids.transaction, ids)
    for item_id, row in rows.items():
        if not is_reviewable(folder, row):
            continue
        # Two critics who wrote the same text would count one piece of evidence twice.
        authors = {
            blind(text, names[critic], about(row)).strip(): critic
            for critic, text in sorted(texts[item_id].items(), reverse=True)
            if critic in names and text and text.strip()
        }
        for position, text in enumerate(sorted(authors, key=lambda text: stable_hash(item_id + text))):
            yield Sampled(item_id, authors[text], text, row["question"], row["answer"] or "", position)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))
