"""The study in memory, read again only when it has changed."""

import gc
import threading
import time
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from arena._analysis.browse.catalog import Catalog
from arena._analysis.browse.errors import Findings
from arena._analysis.browse.index import Index
from arena._analysis.browse.search import Search
from arena._analysis.errors.readings import current_readers
from arena._analysis.evidence import INATTENTIVE
from arena._analysis.options import Options
from arena._analysis.selection.criteria import CRITERION, chosen_criteria
from arena._analysis.tables import Tables
from arena._core.errors import ArenaError
from arena._core.records import CALIBRATED, HUMANS
from arena._folder import CONFIG_FILE, StudyFolder
from arena._report.leaderboards import rater_order
from arena._run.configured import study_observations
from arena._store.browse import Watch

T = TypeVar("T")

#: People look at the site again and again while votes come in, so its claims must hold at any look.
LIVE = Options(anytime=True)
#: With more verdicts, scores, judgements and points than this, reading the study takes too long to wait for.
LARGE = 20_000
#: A quick page of a large study is at most this many seconds behind.
_MOST_LAG = 300
#: Reading in the background takes at most about this share of the time.
_BACKGROUND_SHARE = 0.1


@dataclass(frozen=True)
class Question:
    """The overall question, or a criterion. Quick views must not use `tables`, which is not thread-safe."""

    #: "" in a study with no criteria.
    label: str
    tables: Tables
    index: Index
    #: Judges, scorers and pools, the most trusted first. There is always one.
    raters: list[str]


class Snapshot:
    def __init__(self, study: Path) -> None:
        self.read_at = time.time()
        self.folder = StudyFolder(study)
        try:
            observations = study_observations(self.folder)
        finally:
            self.folder.database.close()
        #: What `arena report --anytime` would show.
        self.tables = Tables(observations, LIVE)
        inattentive = self.tables.evidence.observations.rows(f"FROM {INATTENTIVE}")
        self.catalog = Catalog(observations, [name for (name,) in inattentive])
        self.search = Search(self.catalog)
        self.findings = Findings(self.catalog, current_readers(self.tables.evidence))
        self.questions: dict[str, Question] = {}
        for label, criterion in (chosen_criteria(observations, LIVE) or {"": ""}).items():
            tables = (
                Tables(observations, replace(LIVE, where={CRITERION: [label]})) if criterion else self.tables
            )
            index = Index(self.catalog, tables.evidence)
            raters = sorted(index.reported or index.kinds, key=rater_order(tables))
            self.questions[label] = Question(label, tables, index, raters or [HUMANS])
        counts = " + ".join(
            f"(SELECT count(*) FROM {name})" for name in ("verdicts", "scores", "judgements", "points")
        )
        self.is_large = bool(observations.rows(f"SELECT {counts}")[0][0] > LARGE)
        self.seconds_to_read = time.time() - self.read_at
        self._results: dict[Hashable, Any] = {}

    def once(self, compute: Callable[..., T], *arguments: Hashable) -> T:
        """`compute(self, *arguments)`, remembered."""
        if (compute, arguments) not in self._results:
            self._results[compute, arguments] = compute(self, *arguments)
        result: T = self._results[compute, arguments]
        return result


def counted_by(rater: str) -> str:
    """The rater whose comparisons are behind this one's counts. `calibrated` has none of its own."""
    return HUMANS if rater == CALIBRATED else rater


class Snapshots:
    """Safe to share between threads."""

    def __init__(self, study: Path) -> None:
        self._study = study
        self._watch: Watch | None = None
        self._reading = threading.Lock()
        self._held: Snapshot | None = None
        self._stamp: Hashable = None
        #: When the snapshot held was last known to be current.
        self._checked_at = 0.0

    def current(self) -> Snapshot:
        with self._reading:
            self._watch = self._watch or Watch(StudyFolder(self._study).database)
            settings = [self._study / CONFIG_FILE, *sorted(self._study.glob("prompts/*"))]
            # Taken first, so that a change made while reading is noticed the next time.
            stamp = self._watch.stamp(), *(path.stat().st_mtime_ns for path in settings if path.exists())
            if self._held is None or stamp != self._stamp:
                self._held, self._stamp = Snapshot(self._study), stamp
                gc.collect()  # a snapshot has cycles, and the collector cannot see how much DuckDB holds
            self._checked_at = time.monotonic()
            return self._held

    def recent(self) -> Snapshot:
        """The current one, unless that may mean a wait. Then it is the one held, while a newer is made."""
        held, lag = self._held, time.monotonic() - self._checked_at
        if held is None or not held.is_large or lag > _MOST_LAG:
            return self.current()
        if lag > held.seconds_to_read / _BACKGROUND_SHARE and not self._reading.locked():
            threading.Thread(target=self._catch_up, daemon=True).start()
        return held

    def _catch_up(self) -> None:
        with suppress(ArenaError):  # the next page that waits for the study will say why
            self.current()
