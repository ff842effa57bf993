"""The comparisons that meet some conditions, each seen from one critic's side."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from arena._analysis.browse.catalog import Catalog
from arena._analysis.browse.index import Index
from arena._analysis.browse.search import Search
from arena._analysis.comparisons import critics_of, item_of
from arena._core.records import HUMANS
from arena._stats.arrays import BoolArray, FloatArray, IntArray

Outcome = Literal["win", "tie", "loss"]
Truth = Literal["right", "wrong", "unknown"]
Length = Literal["longer", "similar", "shorter"]
Mark = Literal[
    "disagree", "agree", "split", "flipped", "first", "second", "failed", "own", "other-decided", "other-tied"
]

RESULTS: dict[float, Outcome] = {1: "win", 0.5: "tie", 0: "loss"}
LENGTHS: dict[Length, int] = {"longer": 1, "similar": 0, "shorter": -1}


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """`outcome` and `length` are the critic's. With no critic named, they are the winner's."""

    rater: str
    critic: str | None = None
    opponent: str | None = None
    outcome: Outcome | None = None
    item: str | None = None
    category: str | None = None
    truth: Truth | None = None
    length: Length | None = None
    #: Keeps what this rater compared too. The marks on agreement are then about it, and not about people.
    other: str | None = None
    only: tuple[Mark, ...] = ()
    find: str = ""


@dataclass(frozen=True)
class Chosen:
    """In the catalog's order of items."""

    key: IntArray
    critic: IntArray
    opponent: IntArray
    #: For `critic`. NaN where the rater has no verdict that counts.
    outcome: FloatArray
    label: FloatArray

    def __len__(self) -> int:
        return len(self.key)

    def take(self, rows: BoolArray | IntArray | slice) -> "Chosen":
        return Chosen(*(column[rows] for column in vars(self).values()))

    def from_its_side(self, values: FloatArray) -> FloatArray:
        """Outcomes or labels that go with `key`, turned to be those of `critic`."""
        return np.where(self.critic < self.opponent, values, 1 - values)


def choose(index: Index, search: Search, wanted: Conditions) -> Chosen:
    """The critics and raters that `wanted` names must exist."""
    rated = index.rated(wanted.rater)
    lower, higher = critics_of(rated.key)
    if wanted.critic:
        turned = higher == index.critic_code(wanted.critic)
    elif wanted.opponent:
        turned = lower == index.critic_code(wanted.opponent)
    else:
        turned = rated.label == 0
    rows = Chosen(
        rated.key,
        np.where(turned, higher, lower),
        np.where(turned, lower, higher),
        np.where(turned, 1 - rated.outcome, rated.outcome),
        np.where(turned, 1 - rated.label, rated.label),
    )
    keep = _meets(index, wanted, rows)
    for mark in wanted.only:
        keep &= _marked(index, wanted, rows, mark)
    if wanted.find:
        keep[keep] = search.comparisons(index, wanted.find, rows.key[keep])
    rows = rows.take(keep)
    return rows.take(np.argsort(index.catalog_rows[item_of(rows.key)], kind="stable"))


def items_meeting(catalog: Catalog, category: str | None, truth: Truth | None) -> BoolArray:
    keep = np.ones(len(catalog.item_ids), dtype=bool)
    if category:
        keep &= catalog.category == category
    if truth:
        keep &= catalog.truth == truth
    return keep


def _meets(index: Index, wanted: Conditions, rows: Chosen) -> BoolArray:
    catalog, item = index.catalog, item_of(rows.key)
    keep = items_meeting(catalog, wanted.category, wanted.truth)[index.catalog_rows[item]]
    if "failed" not in wanted.only:
        keep &= ~np.isnan(rows.label)
    if wanted.item:
        keep &= item == index.item_code(wanted.item)
    for name, side in ((wanted.critic, rows.critic), (wanted.opponent, rows.opponent)):
        if name:
            keep &= side == index.critic_code(name)
    if wanted.outcome == "tie":
        keep &= rows.label == 0.5
    elif wanted.outcome:
        # With no critic named, each win is the other critic's loss.
        is_loss = wanted.outcome == "loss" and bool(wanted.critic or wanted.opponent)
        keep &= rows.label == (0 if is_loss else 1)
    if wanted.length:
        keep &= index.lengths(item, rows.critic, rows.opponent) == LENGTHS[wanted.length]
    if wanted.other:
        keep &= ~np.isnan(index.labels(wanted.other, rows.key))
    return keep


def _marked(index: Index, wanted: Conditions, rows: Chosen, mark: Mark) -> BoolArray:
    rated = index.rated(wanted.rater)
    if mark in ("first", "second", "failed"):
        return {"first": rated.first, "second": rated.second, "failed": rated.failures > 0}[mark]
    if mark == "flipped":
        return index.flipped(wanted.rater, rows.key)
    if mark == "disagree" and not wanted.other:
        return index.disputed(wanted.rater, rows.key)
    if mark == "own":
        own = index.in_family(wanted.rater)
        mine, theirs = own[rows.critic], own[rows.opponent]
        return np.asarray((mine != theirs) & (rows.label != theirs))
    other = index.labels(wanted.other or HUMANS, rows.key)
    if mark == "split":
        right = index.reference_labels(rows.key)
        return np.asarray((rated.label == right) != (other == right))
    found: dict[Mark, BoolArray] = {
        "agree": other == rated.label,
        "disagree": np.abs(other - rated.label) > 0,
        "other-decided": np.abs(other - 0.5) > 0,
        "other-tied": other == 0.5,
    }
    return found[mark]
