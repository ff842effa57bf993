"""Decides "this critic finds the known errors better than that one", by F1 on the items that they share."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from arena._analysis.claims.claim import Claim, Doubt, Gap, all_of, decide
from arena._analysis.errors.readings import NATURAL, PLANTED, current_readers, readings
from arena._analysis.evidence import Evidence, cached
from arena._core.records import IMPORTED, TRUTH
from arena._core.text import counted, percent
from arena._stats.arrays import BoolArray, FloatArray, IntArray
from arena._stats.intervals import ALPHA, holm_by_pair
from arena._stats.ratios import RatioGaps, ratio_gaps


@dataclass(frozen=True)
class _Readings:
    """One reader's, as items by critics, with the tests of each critic against the others."""

    item: IntArray
    cluster: IntArray
    listed: FloatArray
    part: FloatArray
    whole: FloatArray
    has: BoolArray
    failed: BoolArray
    gaps: list[RatioGaps]
    #: With Holm's correction, over `pairs` pairs.
    p_value: FloatArray
    pairs: IntArray


def main_origin(evidence: Evidence) -> str:
    """Natural errors decide, where there are any."""
    rows = readings(evidence)
    return NATURAL if rows.empty or rows["listed"][rows["origin"] == NATURAL].any() else PLANTED


def finds_more(
    evidence: Evidence, critic: str, rival: str, origin: str | None = None
) -> tuple[Claim, list[Gap]]:
    """Every current reader that read both must show it. There are no tests if none did."""
    origin = origin or main_origin(evidence)
    mine, theirs = evidence.critics.index(critic), evidence.critics.index(rival)
    tested = {
        reader: found
        for reader in current_readers(evidence)
        if (found := _by_reader(evidence).get((origin, reader)))
        and not np.isnan(found.gaps[mine].p_value[theirs])
    }
    tests = {reader: _gap(evidence, found, reader, origin, mine, theirs) for reader, found in tested.items()}
    against = [
        Doubt(
            f"by the reader {reader}, {rival} is the better",
            "People's reading of some critiques would settle it.",
        )
        for reader, test in tests.items()
        if test.difference < 0 and test.p_value < ALPHA
    ]
    claims = [
        decide(
            test.passes, [*against, _failures(evidence, tested[reader], mine, theirs)] if test.passes else []
        )
        for reader, test in tests.items()
    ]
    return all_of(claims), list(tests.values())


def _gap(evidence: Evidence, found: _Readings, reader: str, origin: str, mine: int, theirs: int) -> Gap:
    rate, other, half, _, items = (column[theirs] for column in found.gaps[mine])
    critic, rival = evidence.critics[mine], evidence.critics[theirs]
    errors = (
        f"the {'planted' if origin == PLANTED else 'known'} "
        f"errors{'' if reader == IMPORTED else f', as {reader} reads them'}"
    )
    finding = (
        f"On {errors}, {critic} has {_figure(evidence)} of {percent(rate)} against {percent(other)} for "
        f"{rival}, "
        f"on {counted(int(items), 'item')}"
    )
    low, high = max(rate - other - half, -1), min(rate - other + half, 1)
    return Gap(
        TRUTH,
        critic,
        rival,
        rate - other,
        low,
        high,
        found.p_value[mine, theirs],
        int(found.pairs[mine, theirs]),
        finding,
    )


def _figure(evidence: Evidence) -> str:
    return "an F1" if evidence.severity is None else "a recall"


def _failures(evidence: Evidence, found: _Readings, mine: int, theirs: int) -> Doubt | None:
    """The critic's failed critiques and readings find nothing, and the rival's failed readings all."""
    query = """SELECT i.code FROM critiques JOIN item_codes i USING (item_id) WHERE critic = ?
               GROUP BY ALL HAVING bool_and(status <> 'ok')"""
    unwritten = np.isin(
        found.item, [code for (code,) in evidence.observations.rows(query, [evidence.critics[mine]])]
    )
    # A file in which every critique makes a point may have no rows for those that made none.
    is_absent = ~(found.has | found.failed)[:, mine] & found.has[:, theirs] & ~unwritten
    is_absent &= evidence.severity is None and (found.whole > found.listed[:, None])[found.has].all()
    unwritten |= is_absent
    pair = [mine, theirs]
    failed = found.failed[:, pair] | np.column_stack(
        [unwritten & ~found.has[:, mine], np.zeros(len(unwritten), bool)]
    )
    failed &= (failed | found.has[:, pair]).all(axis=1, keepdims=True)
    if not failed.any():
        return None
    nothing = found.listed * (1 if evidence.severity is None else 2)
    part = np.where(failed, np.outer(found.listed, [0, 2]), found.part[:, pair])
    # On a right answer, the worst that one can be sure of is one false point.
    whole = np.where(
        failed, np.column_stack([np.maximum(nothing, 1), 2 * found.listed]), found.whole[:, pair]
    )
    worst = ratio_gaps(
        part, whole, found.has[:, pair] | failed, found.cluster, 0, anytime=evidence.options.anytime
    )
    if worst.mine[1] > worst.theirs[1] and worst.p_value[1] < ALPHA:
        return None
    name = evidence.critics[mine]
    cause = f"{counted(int(failed.sum()), 'critique or reading', 'critiques or readings')} failed"
    remedy = "Running the failed work again would settle it."
    if is_absent.any():
        items = counted(int(is_absent.sum()), "item")
        cause = f"{name} has no row on {items}, where it may have made no point"
        remedy = "Give such critiques a row with an empty point, or report only on the items that it saw."
    return Doubt(
        f"{cause}, and with those counted against it {name} has {_figure(evidence)} of "
        f"{percent(worst.mine[1])} against {percent(worst.theirs[1])} for {evidence.critics[theirs]}",
        remedy,
    )


@cached
def _by_reader(evidence: Evidence) -> dict[tuple[str, str], _Readings]:
    """By origin and reader."""
    rows = readings(evidence)
    if rows.empty:
        return {}
    groups = rows.groupby(["origin", "reader"])
    return {
        (str(origin), str(reader)): _tested(evidence, own)
        for (origin, reader), own in groups
        if own["listed"].any()
    }


def _tested(evidence: Evidence, rows: pd.DataFrame) -> _Readings:
    n, span = len(evidence.critics), len(evidence.item_ids)
    keys, row = np.unique(rows["cluster"].to_numpy() * span + rows["item"].to_numpy(), return_inverse=True)
    cluster, item = np.divmod(keys, span)
    cells = row, rows["critic"].to_numpy()
    part, whole = np.zeros((2, len(keys), n))
    has, failed = np.zeros((2, len(keys), n), dtype=bool)
    listed = np.zeros(len(keys))
    made = rows["found"] + rows["false_points"] if evidence.severity is None else rows["known"]
    part[cells], whole[cells], listed[row] = 2 * rows["found"], rows["known"] + made, rows["listed"]
    has[cells], failed[cells] = ~rows["failed"], rows["failed"]

    gaps = [
        ratio_gaps(part, whole, has, cluster, code, anytime=evidence.options.anytime) for code in range(n)
    ]
    focus = next((code for code, name in enumerate(evidence.critics) if name == evidence.options.focus), None)
    corrected = holm_by_pair(np.array([own.p_value for own in gaps]), focus)
    return _Readings(item, cluster, listed, part, whole, has, failed, gaps, *corrected)
