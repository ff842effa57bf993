"""Several raters' votes on the same questions, and what each way of pooling them decides."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from arena._analysis.evidence import Evidence
from arena._analysis.options import Options
from arena._core.records import HUMANS
from arena._core.text import counted
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.panel.anchored import ANCHORED, Anchored, Choice, anchored, choose, item_folds
from arena._stats.panel.dawid_skene import dawid_skene
from arena._stats.panel.vote_matrix import VoteMatrix, Votes, tally

LEAST_RATERS = 3
UNLABELLED = ("majority", "weighted", "ising", "ising-class")
#: Choosing a method takes at least this many labels, on this many items.
LEAST_LABELS, MIN_ITEMS = 10, 3
#: About this many labels settle the choice.
ENOUGH_LABELS = 50
#: From this many labels, errors are measured against people and not against a fit.
LABELS_FOR_ERRORS = 30


@dataclass
class Pooling:
    """Decisions and labels are 1, -1, or 0 for a tie. Nothing is fitted until it is asked for."""

    options: Options
    raters: list[str]
    votes: Votes
    #: Whether the rater voted on the row. A tie is a vote.
    has_vote: BoolArray
    item: IntArray
    #: People's label for each row, or NaN.
    truth: FloatArray
    #: None for yes/no scores. For comparisons, whose sign depends on the critics' names, it gives each
    #: row the sign that puts the longer critique first, or 0 if neither is known to be longer.
    find_orientation: Callable[[], Votes] | None
    _margins: dict[str, FloatArray] = field(default_factory=dict)

    @property
    def symmetric(self) -> bool:
        return self.find_orientation is not None

    @cached_property
    def orientation(self) -> Votes:
        return self.find_orientation() if self.find_orientation else np.ones(len(self.votes), dtype=np.int8)

    @cached_property
    def labelled(self) -> IntArray:
        return np.flatnonzero(~np.isnan(self.truth))

    @cached_property
    def can_choose(self) -> bool:
        return len(self.labelled) >= LEAST_LABELS and len(np.unique(self.item[self.labelled])) >= MIN_ITEMS

    @cached_property
    def method(self) -> str:
        if self.options.panel != "auto":
            return self.options.panel
        return self.choice.method if self.can_choose else "majority"

    @cached_property
    def decisions(self) -> FloatArray:
        """The panel's decision on each row, made without people's labels for that row's item."""
        decisions = self.decided_by(self.method)
        if self.options.panel == "auto" and self.can_choose:
            decisions[self.labelled] = self.choice.out_of_fold
        return decisions

    def decided_by(self, method: str) -> FloatArray:
        if method == ANCHORED:
            return self._anchored_on(self.labelled).decide(self.votes, self._tied)
        return np.sign(self.margins(method))

    @cached_property
    def choice(self) -> Choice:
        rows = self.labelled
        votes, tied = self.votes[rows], self._tied[rows]
        return choose(
            {method: self.decided_by(method)[rows] for method in UNLABELLED},
            lambda training: self._anchored_on(rows[training]).decide(votes, tied),
            self.truth[rows],
            item_folds(self.item[rows], self.options.seed),
        )

    def margins(self, method: str) -> FloatArray:
        if method not in self._margins:
            self._margins[method] = self._fit(method)
        return self._margins[method]

    @cached_property
    def reference(self) -> tuple[str, IntArray | slice, FloatArray]:
        """What errors are measured against: its name, its rows, and their expected labels."""
        decisive = self.labelled[self.truth[self.labelled] != 0]
        if len(decisive) >= LABELS_FOR_ERRORS:
            return HUMANS, decisive, self.truth[decisive]
        return "ising", slice(None), np.tanh(self.margins("ising") / 2)

    def warn_of_limits(self, evidence: Evidence, what: str) -> None:
        """Warn of the limits of the method in use. `what` names the rows."""
        labels = len(self.labelled)
        if self.options.panel == "auto" and not self.can_choose:
            items = counted(len(np.unique(self.item[self.labelled])), "item")
            voted = f"only {labels:,} of them, on {items}" if labels else "none of them"
            evidence.note(
                f"The panel pools {what} by a majority of {len(self.raters)} raters, because people voted on "
                f"{voted}. A majority gives a shared mistake several votes: the panel table "
                f"shows how far other methods disagree with it. About {ENOUGH_LABELS} human votes, spread "
                "over the items, would settle which method is best."
            )
        elif self.options.panel == "auto" and labels < ENOUGH_LABELS:
            evidence.note(
                f"The panel's method for {what} was chosen on only {labels} that people voted on. "
                f"About {ENOUGH_LABELS} would settle it."
            )
        elif self.method == "ising-class" and not self.orientation.all():
            unoriented = int((self.orientation == 0).sum())
            evidence.note(
                f"ising-class puts the longer critique first. For {unoriented:,} of the panel's "
                f"{counted(len(self.votes), 'comparison')} the texts are missing or equally long, "
                "so ising decides those."
            )

    def _fit(self, method: str) -> FloatArray:
        if method == "majority":
            return np.asarray(self.votes.sum(axis=1), dtype=float)
        if method == "weighted":
            return self._matrix.for_rows(dawid_skene(self._matrix))
        # Loaded late: most reports never fit it, and its optimiser is slow to import.
        from arena._stats.panel.ising import ising

        if method == "ising":
            return self._matrix.for_rows(ising(self._matrix))
        margins = np.zeros(len(self.votes)) if self.orientation.all() else self.margins("ising").copy()
        rows = np.flatnonzero(self.orientation)
        if rows.size:
            matrix = tally(self.votes[rows] * self.orientation[rows, None], symmetric=False)
            margins[rows] = matrix.for_rows(ising(matrix, by_label=True)) * self.orientation[rows]
        return margins

    @cached_property
    def _matrix(self) -> VoteMatrix:
        return tally(self.votes, symmetric=self.symmetric)

    @cached_property
    def _tied(self) -> FloatArray:
        tied: FloatArray = 1 - np.count_nonzero(self.votes, axis=1) / self.has_vote.sum(axis=1)
        return tied

    def _anchored_on(self, rows: IntArray) -> Anchored:
        return anchored(self.votes[rows], self._tied[rows], self.truth[rows], symmetric=self.symmetric)
