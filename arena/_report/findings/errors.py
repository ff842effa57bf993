"""Findings on whether critiques find the known errors."""

from typing import Any

import pandas as pd

from arena._analysis.claims.claim import all_of
from arena._analysis.claims.errors import finds_more
from arena._analysis.errors.readings import PLANTED, current_readers
from arena._analysis.tables import Tables
from arena._core.text import counted, listed, percent
from arena._stats.agreement import rank_correlation

#: A critic blames the wrong thing if it finds the real error in under this share of the answers that it
#: catches.
_SELDOM = 0.25
_LEAST_CAUGHT = 8


def errors_findings(tables: Tables) -> list[str]:
    """Empty if no critique was read for known errors."""
    table, readers = (
        tables.get("errors_found", overall=True).dropna(subset="f1"),
        current_readers(tables.evidence),
    )
    sentences = []
    for origin, rows in table[table["reader"].isin(readers)].groupby("origin"):
        by_reader = {reader: own for reader in readers if len(own := rows[rows["reader"] == reader])}
        main = next(iter(by_reader.values()))
        sentences += [_lead(tables, main, str(origin)), *_other_readers(by_reader)]
    if sentences and table["origin"].nunique() == 1:
        sentences += _wrong_reasons(tables, main)
    return sentences


def _lead(tables: Tables, rows: pd.DataFrame, origin: str) -> str:
    errors, focus = "planted errors" if origin == PLANTED else "known errors", tables.options.focus
    if not rows["found"].any():
        who = "No critic finds any" if len(rows) > 1 else f"{rows['critic'].iloc[0]} finds none"
        return f"{who} of the {rows['known'].max():,} {errors}: a recall of 0%."
    in_focus = rows[rows["critic"] == focus]
    row = (in_focus if len(in_focus) else rows).iloc[0]
    critic, figures = row["critic"], _figures(row, errors)
    claims = {
        rival: finds_more(tables.evidence, critic, rival, origin)[0]
        for rival in rows["critic"]
        if rival != critic
    }
    if not claims:
        return f"{critic} {figures}."
    claim, critics = all_of(list(claims.values())), counted(len(rows), "critic")
    if claim.is_supported:
        return f"At finding the {errors}, {critic} is clearly the best of {critics}: it {figures}."
    results = {
        status: [rival for rival, own in claims.items() if own.status == status]
        for status in ("supported", "unsettled", "contested")
    }
    place = 1 + int((rows["f1"] > row["f1"] + 1e-12).sum())
    # Each F1 is on that critic's own items, which may be easier.
    lower = rows["critic"][rows["f1"] < row["f1"]]
    better = [rival for rival in lower if finds_more(tables.evidence, rival, critic, origin)[0].is_supported]
    if better:
        return (
            f"At finding the {errors}, {critic} {figures}. But the critics had different items, and on those "
            f"that they share it loses to {listed(better, 4)}."
        )
    said = (
        f"At finding the {errors}, {critic} {'leads' if place == 1 else f'is number {place} of'} {critics}: "
        f"it {figures}."
    )
    if not results["supported"]:
        said += " It is not shown to beat any of the others."
    else:
        unsettled = f", but not {listed(results['unsettled'], 8)}" if results["unsettled"] else ""
        said += f" It is shown to beat {listed(results['supported'], 8)}{unsettled}."
    for rival in results["contested"][:1]:
        said += f" The test puts it ahead of {listed(results['contested'], 3)}{claims[rival].objections}"
    return said


def _figures(row: Any, errors: str) -> str:
    steps = "" if pd.isna(row["step_f1"]) else f"; step F1 {percent(row['step_f1'])}"
    return (
        f"finds {row['found']:,} of {row['known']:,} {errors} (recall {percent(row['recall'], 0)}), with "
        f"{counted(row['false_points'], 'point')} that match{'es' * int(row['false_points'] == 1)} none "
        f"(F1 {percent(row['f1'])}, {percent(row['low'], 0)} to {percent(row['high'], 0)}{steps})"
    )


def _other_readers(by_reader: dict[str, pd.DataFrame]) -> list[str]:
    """Whether they agree with the first on the order of the critics."""
    (first, rows), *others = by_reader.items()
    views = []
    for reader, own in others:
        both = rows.merge(own, on="critic")
        if len(both) < 2:
            continue
        leader = both["critic"].iloc[int(both["f1_y"].argmax())]
        if both["f1_x"].rank().equals(both["f1_y"].rank()):
            views.append(f"{reader} agrees on the order of the critics")
            continue
        top = (
            "agrees on the leader, but not on the whole order"
            if leader == both["critic"][0]
            else f"disagrees on the order, and puts {leader} first"
        )
        correlation = rank_correlation(both["f1_x"].to_numpy(), both["f1_y"].to_numpy())
        views.append(
            f"{reader} {top}" + (f" (rank correlation {correlation:.2f})" if pd.notna(correlation) else "")
        )
    return [f"Those figures are by the reader {first}. The reader {listed(views, 4)}."] if views else []


def _wrong_reasons(tables: Tables, rows: pd.DataFrame) -> list[str]:
    """Critics whose verdicts look far better than their reasons."""
    both = rows.merge(
        tables.get("detection", overall=True), on=["critic", "origin"], suffixes=("", "_called")
    )
    guessing = both[(both["caught"] >= _LEAST_CAUGHT) & (both["recall"] < _SELDOM * both["recall_called"])]
    return [
        f"{row['critic']} calls {percent(row['recall_called'], 0)} of wrong answers wrong, but finds "
        f"{percent(row['recall'], 0)} of the real errors."
        for row in guessing.sort_values("recall", kind="stable").head(2).to_dict("records")
    ]
