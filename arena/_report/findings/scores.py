"""Findings on single scores: each system's mean, how the judge errs, and whether that changes."""

from typing import Any

import numpy as np

from arena._analysis.claims.claim import all_of
from arena._analysis.claims.critics import better
from arena._analysis.claims.requirement import p_is
from arena._analysis.claims.scores import deciding
from arena._analysis.claims.standing import Standing, leading_sheet
from arena._analysis.scores.calibrated import calibrated_scores, raw_means
from arena._analysis.scores.correction import REMEDY, Correction
from arena._analysis.scores.sheets import Sheet
from arena._analysis.tables import Tables
from arena._core.records import HUMANS, PANEL
from arena._core.text import counted, listed, percent
from arena._stats.intervals import ALPHA, holm

_MOST_NAMED = 4


def scores_findings(tables: Tables) -> list[str]:
    """Empty unless mean scores decide the claims."""
    evidence, focus = tables.evidence, tables.options.focus
    sheet = leading_sheet(evidence)
    found = (focus and deciding(evidence, focus)) or deciding(evidence)
    if sheet is None or not found:
        return []
    main, calibrated = found[0], calibrated_scores(evidence).get(sheet.target)
    correction = calibrated.correction if calibrated else None
    if correction and correction.means is None:
        rates = f"Among the labelled {sheet.target}s, by {_means(main)}"
        sentences = [f"There is no corrected {main.figure}, because {correction.unlike}. {rates} {REMEDY}"]
    else:
        sentences = [f"By {_means(main)}"]
    sentences += _lead(tables, main, is_sample=not correction or correction.means is not None)
    if correction:
        sentences += _correction(main, correction)
        sentences += _judge(tables, sheet, correction)
    elif calibrated:
        sentences.append(
            f"People labelled no {sheet.target} that {listed(list(sheet.models), 3)} scored, so no judge is "
            "checked and nothing is corrected."
        )
    elif not sheet.people:
        sentences.append("There are no labels by people, so nothing here shows that people would agree.")
    return sentences


def drift_findings(tables: Tables) -> list[str]:
    """Under `by`, whether each judge errs alike in every group."""
    by = tables.options.by
    if by is None:
        return []
    tested = tables.get("classification", overall=True).dropna(subset="p_value")
    tested = tested[tested["rater"] != PANEL]
    if tested.empty:
        return []
    tested = tested.assign(p_value=holm(tested["p_value"].to_numpy())).sort_values("p_value", kind="stable")
    drifting, first = tested[tested["p_value"] < ALPHA], tested.iloc[0]
    p_value = p_is(first["p_value"]) + f" after Holm's correction for {len(tested)} judges" * (
        len(tested) > 1
    )
    if drifting.empty:
        who = f"{first['rater']} errs" if len(tested) == 1 else "each judge errs"
        return [f"As far as the labels show, {who} alike in every group of {by} ({p_value})."]
    groups = tables.get("classification")
    groups = groups[(groups["rater"] == first["rater"]) & (groups["target"] == first["target"])]
    rates = ["true_positive_rate", "true_negative_rate"]
    # The rate that is most surely apart in two groups.
    rate = max(
        rates, key=lambda one: np.nan_to_num(groups[f"{one}_low"].max() - groups[f"{one}_high"].min(), nan=-1)
    )
    ends = groups.loc[[groups[f"{rate}_low"].idxmax(), groups[f"{rate}_high"].idxmin()]]
    figures = " and ".join(f'{percent(row[rate], 0)} in "{row.iloc[0]}"' for _, row in ends.iterrows())
    others = list(drifting["rater"][1:])
    also = f" So {'does' if len(others) == 1 else 'do'} {listed(others, 3)}." if others else ""
    return [
        f"{first['rater']} drifts: its errors differ by {by} ({p_value}). Its {rate.replace('_', ' ')} is "
        f"{figures}.{also} Labels from one group cannot correct another."
    ]


def _means(main: Standing) -> str:
    means, authors, focus = main.means, main.sheet.authors, main.evidence.options.focus
    shown = [code for place, code in enumerate(main.order) if place < _MOST_NAMED or authors[code] == focus]
    figures = []
    for code in shown:
        ends = (
            ""
            if np.isnan(means.low[code])
            else f" ({main.show(means.low[code])} to {main.show(means.high[code])})"
        )
        figures.append(f"{main.show(means.mean[code])}{ends} for {authors[code]}")
    rest = len(main.order) - len(shown)
    more = f", with {rest:,} more in the scores table" if rest else ""
    return f"{main.whose(*main.order)}, the {main.figure} is {listed(figures, len(figures))}{more}."


def _lead(tables: Tables, main: Standing, *, is_sample: bool) -> list[str]:
    """Labels that are no sample of the texts show no lead, so only a contested one is worth a sentence."""
    evidence, names = tables.evidence, [main.sheet.authors[code] for code in main.order]
    if len(names) < 2:
        return []
    leader, *rivals = names
    if np.ptp(main.means.mean[main.order[:2]]) <= 1e-12:
        return [f"{listed(names[:2])} have the same {main.figure}."] * is_sample
    claims = {rival: better(evidence, leader, rival).claim for rival in rivals}
    claim, test = all_of(list(claims.values())), main.test(*main.order[:2])
    gap = f"{main.show_gap(test.difference)} over {test.opponent}"
    gap += (
        ""
        if np.isnan(test.low)
        else f" ({main.show_gap(test.low)} to {main.show_gap(test.high)})".replace(" points", "")
    )
    unsettled = [rival for rival, own in claims.items() if own.status == "unsettled"]
    scored = [main.sheet.authors[code] for code in np.flatnonzero(np.bincount(main.sheet.author))]
    absent = [name for name in scored if name not in names]
    left_out = f" That leaves out {listed(absent, 4)}." if absent else ""
    if claim.is_supported:
        return [f"{leader} is clearly the best of {len(names):,}: {gap}.{left_out}"]
    if unsettled:
        return [
            f"{leader} leads, by {gap}, but {listed(unsettled, 4)} could also be first.{left_out}"
        ] * is_sample
    return [f"{leader} leads, by {gap}{claim.objections}{left_out}"]


def _correction(main: Standing, found: Correction) -> list[str]:
    """The best judge's own figures, or why the judges add nothing."""
    sheet, judge, labels = main.sheet, found.judges[0], found.labels
    unlabelled = np.flatnonzero((labels.count == 0) & (labels.size > 0)).tolist()
    marks, shown = sheet.models[judge], [*main.order, *unlabelled][:_MOST_NAMED]
    shown = list(dict.fromkeys(shown))
    raw = raw_means(sheet, marks)
    show = percent if marks.is_yes_or_no else lambda value: f"{value:z.3g}"
    figures = [f"{show(raw[code])} for {sheet.authors[code]}" for code in shown if not np.isnan(raw[code])]
    best = (
        f", which follows people best of {len(found.judges)},"
        if len(found.judges) > 1 and found.is_followed
        else ""
    )
    sentences = [f"Uncorrected, {judge}{best} gives {listed(figures)}."] if figures else []
    if unlabelled:
        names = listed([sheet.authors[code] for code in unlabelled], _MOST_NAMED)
        sentences.append(f"There is no corrected {main.figure} for {names}, which nobody labelled.")
    if main.rater == HUMANS or (labels.count == labels.size).all():
        return sentences
    alone = "so the figures are the labels' own"
    if np.ptp(labels.value) == 0:
        what = f"is {labels.value[0]:g}"
        if labels.is_yes_or_no:
            what = f"is a {'pass' if labels.value[0] else 'fail'}"
        sentences.append(f"Every label {what}. One class alone cannot check a judge, {alone}.")
    elif not found.is_followed:
        who = f"{judge} is not" if len(found.judges) == 1 else "No judge is"
        sentences.append(
            f"{who} shown to do better than chance on {counted(len(labels.row), 'label')}, {alone}."
        )
    if found.is_widened:
        sentences.append(
            "The labels may not be a random sample. If they were chosen by people's own answer, go by the "
            "intervals, which allow for that, and not by the estimates."
        )
    return sentences


def _judge(tables: Tables, sheet: Sheet, found: Correction) -> list[str]:
    """How the best judge errs, on every label."""
    judge, table = found.judges[0], tables.get("classification", overall=True)
    rows = table[(table["rater"] == judge) & (table["target"] == sheet.target)]
    if rows.empty:
        assert sheet.humans is not None
        pairs = np.array(
            [sheet.spread(sheet.models[judge])[sheet.humans.marks.text], sheet.humans.marks.score]
        )
        pairs = pairs[:, ~np.isnan(pairs[0])]
        if not np.ptp(pairs, axis=1).all():
            return []
        correlation = np.corrcoef(pairs)[0, 1]
        return [f"On {counted(pairs.shape[1], 'label')}, its correlation with people is {correlation:z.2f}."]
    row = rows.iloc[0]
    clauses = [
        f"{does} {_rate(row, field)} of what people {do}, which is its {field.replace('_', ' ')}"
        for does, do, field in (
            ("passes", "pass", "true_positive_rate"),
            ("fails", "fail", "true_negative_rate"),
        )
        if not np.isnan(row[field])
    ]
    return [f"On {counted(row['n'], 'label')}, {judge} {'; and '.join(clauses)}."] if clauses else []


def _rate(row: Any, field: str) -> str:
    return (
        f"{percent(row[field], 0)} ({percent(row[f'{field}_low'], 0)} to {percent(row[f'{field}_high'], 0)})"
    )
