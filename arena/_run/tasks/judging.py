"""The judges' jobs: one for each pair in each order, or for each critique."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from arena._core.records import OVERALL
from arena._core.text import stable_hash
from arena._folder import StudyFolder
from arena._participants.case import Case
from arena._participants.judge import Judge
from arena._participants.model import StudyContext
from arena._run.job import THE_ANSWER, THE_CRITIQUES, Item, Job, JobTally, Row, Task, is_reviewable
from arena._run.participant_ids import ParticipantIds
from arena._run.tasks.pairing import pairing_for, voted_pairs

#: The critics of one call, in the order shown: two, or one for a judge that scores.
_Shown = tuple[int, ...]


def judging_task(
    folder: StudyFolder, ids: ParticipantIds, study: StudyContext, name: str, criteria: Mapping[str, str]
) -> Task:
    """`criteria` gives the name that each criterion has in the store."""
    section = folder.config.judges[name]
    judge = Judge.in_study(section, f"judges.{name}", study)
    rater = ids.enrol("rater", name, judge, "judge")
    only_voted = section.only == "voted"
    pairing = voted_pairs(ids.transaction) if only_voted else pairing_for(folder, ids.transaction, rater)

    def subjects(item: Item) -> Collection[_Shown]:
        if not is_reviewable(folder, item.row):
            return ()
        if judge.mode.compares_pairs:
            return pairing(item)
        critics = {critic for pair in pairing(item) for critic in pair} if only_voted else item.critiques
        return {(critic,) for critic in critics}

    warnings = []
    if criteria and section.function:
        warnings.append(f'The judge "{name}" is a function, so it answers only the overall question.')
    jobs = _Jobs(judge, rater, subjects, {OVERALL: OVERALL, **criteria})
    needs = [THE_ANSWER, THE_CRITIQUES]
    return Task("judge", name, judge.mode.table, [rater], judge, jobs.plan, needs, warnings, jobs.tally)


@dataclass(frozen=True)
class _Jobs:
    judge: Judge
    rater: int
    #: The pairs to compare, with the lower id first, or the single critics to score.
    subjects: Callable[[Item], Collection[_Shown]]
    #: By criterion, the name that the answers to its present wording have in the store.
    stored_names: Mapping[str, str]

    def plan(self, item: Item) -> Iterator[Job]:
        # In this order, calls that share their first critique follow each other, for prefix caches.
        for shown in sorted(order for subject in self.subjects(item) for order in _orders(subject)):
            yield from self._jobs(item, shown)

    def tally(self, item: Item) -> JobTally:
        """It takes time in proportion to the rows stored, however many pairs there are."""
        subjects = self.subjects(item)
        orders = 2 if self.judge.mode.compares_pairs else 1
        jobs_each = len(self._questions) * self.judge.repeats
        criteria = {self.stored_names[name] for names in self._questions for name in names}
        good: Counter[_Shown] = Counter()
        for key, (status, _) in item.stored.items():
            good[key[1:-3]] += status == "ok" and key[-2] in criteria and key[-1] < self.judge.repeats
        begun = {tuple(sorted(shown)) for shown in good}
        begun = {subject for subject in begun if subject in subjects}
        whole = len(criteria) * self.judge.repeats
        partly = [shown for subject in begun for shown in _orders(subject) if good[shown] < whole]

        def some_new(most: int) -> list[Job]:
            new = [subject for subject in subjects if subject not in begun] if begun else list(subjects)
            step = max(1, len(new) * orders * jobs_each // most)
            chosen = new[stable_hash(item.id) % min(step, len(new)) :: step]
            return [
                job for subject in chosen for shown in _orders(subject) for job in self._jobs(item, shown)
            ]

        return JobTally(
            begun=[job for shown in partly for job in self._jobs(item, shown)],
            done=(len(begun) * orders - len(partly)) * jobs_each,
            new=(len(subjects) - len(begun)) * orders * jobs_each,
            some_new=some_new,
        )

    @cached_property
    def _questions(self) -> Sequence[Sequence[str]]:
        return self.judge.questions

    def _jobs(self, item: Item, shown: _Shown) -> Iterator[Job]:
        row: Row = {"critic": shown[0], "higher_is_better": 1}
        if self.judge.mode.compares_pairs:
            row = {"critic_a": shown[0], "critic_b": shown[1], "ordering": "paired"}
        texts = [item.text(critic) for critic in shown]
        for repeat in range(self.judge.repeats):
            common = {"item_id": item.id, **row, "rater": self.rater, "repeat": repeat}
            for names in self._questions:
                keys = {
                    name: (item.id, *shown, self.rater, self.stored_names[name], repeat) for name in names
                }
                answered = [name for name, key in keys.items() if item.stored.get(key, ("",))[0] == "ok"]
                rows = [{**common, "criterion": self.stored_names[name]} for name in names]
                yield Job(self.judge, Case(item.variables, texts, names, answered), rows)


def _orders(subject: _Shown) -> set[_Shown]:
    return {subject, subject[::-1]}
