"""Findings on whether critiques are right, whether they help, and on what they win."""

import pandas as pd

from arena._analysis.claims.critics import best
from arena._analysis.correctness.utility import helps
from arena._analysis.errors.readings import PLANTED
from arena._analysis.groups import only_criteria
from arena._analysis.layout import points
from arena._analysis.selection.labels import KNOWN_ANSWERS
from arena._analysis.tables import Tables
from arena._core.records import HUMANS, IMPORTED, NO_CRITIQUE, TRUTH
from arena._core.text import counted, listed, percent
from arena._report.findings.errors import errors_findings
from arena._report.findings.ranking import leaders, who_else
from arena._report.leaderboards import rater_order
from arena._stats.intervals import ALPHA, holm

#: "Nearly every" is this share of the wrong answers, and of the right ones too.
_NEARLY_ALL = 0.85
#: Fewer judgements than this show no habit.
_LEAST_JUDGEMENTS = 8
_OFTEN = 0.25


def correctness_findings(tables: Tables, by_truth: pd.DataFrame | None) -> list[str]:
    """`by_truth` is the ranking by `truth`, if there is one."""
    every = tables.get("detection", overall=True)
    detection = every[every["origin"] == every["origin"].min()]  # natural errors, if there are any
    utility = tables.get("utility", overall=True)
    helpful = _by_reviser(tables, utility)
    # Where the real errors are known, to call an answer wrong is not to catch its error.
    found = errors_findings(tables) or [
        *_detection(tables, detection, by_truth),
        *_planted(every),
        *_source(detection),
    ]
    return [*found, *_habits(detection), *helpful, *_criteria(tables)]


def _detection(tables: Tables, table: pd.DataFrame, by_truth: pd.DataFrame | None) -> list[str]:
    focus, measured = tables.options.focus, table.dropna(subset="informedness")
    if measured.empty:
        if table["wrong"].any():
            return ["Every judged answer is wrong, so false alarms cannot be measured."]
        return ["Every judged answer is right, so recall cannot be measured."] if table["right"].any() else []
    if not (measured["low"] > 0).any() and focus not in set(measured["critic"]):
        return ["No critic is shown to tell wrong answers from right ones better than chance."]
    in_focus = measured[measured["critic"] == focus]
    on_top = measured[measured["critic"].isin([] if by_truth is None else leaders(by_truth))]
    row = next(rows for rows in (in_focus, on_top, measured) if len(rows)).iloc[0]
    figures = (
        f"catches {percent(row['recall'], 0)} of wrong answers and accuses "
        f"{percent(row['false_alarm_rate'], 0)} of right ones "
        f"(informedness {row['informedness']:z.2f}, {row['low']:z.2f} to {row['high']:z.2f})"
    )
    if len(in_focus) or len(measured) == 1:
        return [f"{row['critic']} {figures}."]
    critic = row["critic"]
    if by_truth is None or on_top.empty:
        return [f"{critic} {figures}. Nothing compares it with the other critics on the same answers."]
    claim, critics = best(tables.evidence, TRUTH, critic), counted(len(by_truth), "critic")
    if claim.is_supported:
        return [f"At finding errors, {critic} is clearly the best of {critics}: it {figures}."]
    doubt = claim.objections if claim.doubts else f", but {who_else(by_truth)}."
    return [f"At finding errors, {critic} leads {critics}{doubt} It {figures}."]


def _planted(table: pd.DataFrame) -> list[str]:
    rows = table[table["origin"] == PLANTED].dropna(subset="recall")
    if rows.empty or (table["origin"] == PLANTED).all():
        return ["Those errors were planted, and natural ones may be harder to find."] * (not rows.empty)
    caught = [
        f"{row['critic']} catches {percent(row['recall'], 0)}" for row in rows.head(4).to_dict("records")
    ]
    return [f"Those are natural errors. Of the planted ones, {listed(caught)}."]


def _source(table: pd.DataFrame) -> list[str]:
    """Whose reading of the critiques the figures rest on. An imported one may be the critic's own word."""
    table = table.dropna(subset="informedness")
    readers = sorted({name for names in table["reader"] for name in names.split(", ")} - {HUMANS})
    corrected = table[table["corrected"]]
    if len(corrected):
        first = corrected.iloc[0]
        some = "" if len(corrected) == len(table) else f" for {listed(list(corrected['critic']), 3)} only"
        raw = f" Uncorrected, {first['critic']} has {first['raw_informedness']:z.2f}."
        whose = "the imported judgements" if readers == [IMPORTED] else f"the reader {listed(readers)}"
        labels = counted(int(corrected["labels"].sum()), "critique")
        return [f"People's labels on {labels} correct {whose}{some}.{raw}"]
    readers = [name for name in readers if name != IMPORTED]
    if not readers:
        return []
    names = listed([f'"{name}"' for name in readers])
    return [
        f"That is as the reader {names} reads the critiques. No labels by people correct it, and a "
        "reader's errors usually lower informedness."
    ]


def _habits(table: pd.DataFrame) -> list[str]:
    """With only wrong answers, to accuse them all is no habit, but to praise them all is."""
    table = table[table["wrong"] + table["right"] >= _LEAST_JUDGEMENTS]
    rates = table[["recall", "false_alarm_rate"]]
    accusing = (rates.min(axis=1) >= _NEARLY_ALL) & (table["right"] > 0)
    praising = (rates.max(axis=1) <= 1 - _NEARLY_ALL) & (table["wrong"] > 0)
    sentences = []
    for has_habit, verb, even in ((accusing, "accuse", "right"), (praising, "praise", "wrong")):
        names = list(table["critic"][has_habit])
        if names:
            ending = "s" if len(names) == 1 else ""
            sentences.append(f"{listed(names)} {verb}{ending} nearly everything, even {even} answers.")
    return sentences


def _by_reviser(tables: Tables, table: pd.DataFrame) -> list[str]:
    """A lift holds for one reviser. An older version is used only when there is no current one."""
    current = table[~table["reviser"].isin(tables.evidence.earlier_versions)]
    revisers = list((current if len(current) else table).groupby("reviser"))
    if len(revisers) == 1:
        return _utility(tables, revisers[0][1])
    return [f"With the reviser {name}: {' '.join(_utility(tables, rows))}" for name, rows in revisers]


def _utility(tables: Tables, table: pd.DataFrame) -> list[str]:
    focus, tested = tables.options.focus, table[table["critic"] != NO_CRITIQUE].dropna(subset="p_value")
    if tested.empty:
        return ["The revisions have no graded control, so no critique is shown to help."]
    claims = helps(tables.evidence, tested["reviser"].iloc[0])
    tested = tested.assign(status=[claims[critic].status for critic in tested["critic"]])
    helping, contested = (tested[tested["status"] == status] for status in ("supported", "contested"))
    harming = tested[(holm(tested["p_value"].to_numpy()) < ALPHA) & (tested["lift"] < 0)]
    in_focus = tested[tested["critic"] == focus]
    answers = (
        "answers right" if table["right"].any() or not table["wrong"].any() else "of the wrong answers fixed"
    )
    if len(in_focus):
        row = in_focus.iloc[0]
        is_settled = row["status"] == "supported" or focus in set(harming["critic"])
        claim = claims[row["critic"]]
        doubt = claim.objections if claim.doubts else "." if is_settled else ", which could be chance."
        sentences = [
            f"Against a second try with no critique, {focus} has a lift of {_lift(tables, row)}{doubt}"
        ]
    elif helping.empty:
        sentences = [f"No critic is shown to get more {answers} than a second try with no critique."]
    else:
        names, top = list(helping["critic"]), helping.iloc[0]
        amount = f": the largest lift is that of {top['critic']}," if len(names) > 1 else ", by"
        sentences = [
            f"Critiques by {listed(names, 5)} get more {answers} than a second try with none{amount} "
            f"{_lift(tables, top)}."
        ]
    if len(contested) and in_focus.empty:
        row = contested.iloc[0]
        sentences.append(
            f"{row['critic']} has a lift of {_lift(tables, row)}{claims[row['critic']].objections}"
        )
    if len(harming):
        sentences.append(
            f"Critiques by {listed(list(harming['critic'].unique()), 4)} do more harm than good."
        )
    telling = list(tested["critic"][(tested["gives_away"] >= _OFTEN) & (tested["lift"] > 0)].unique())
    if telling:
        sentences.append(f"Critiques by {listed(telling, 4)} often give the answer away.")
    return sentences


def _lift(tables: Tables, row: "pd.Series[float]") -> str:
    """Where only wrong answers were revised, a lift is a share of those, not of all answers."""
    interval = f"({points(row['low'])} to {points(row['high'])})"
    if row["right"] or not row["wrong"]:
        return f"{points(row['lift'])} points {interval}"
    query = f"SELECT avg((NOT correct)::INTEGER) FROM {KNOWN_ANSWERS} SEMI JOIN items USING (item_id)"
    ((wrong,),) = tables.evidence.observations.rows(query)
    overall = (
        f", or {points(row['lift'] * wrong)} over all answers if no right one is broken" if wrong < 1 else ""
    )
    return f"{points(row['lift'])} points of wrong answers {interval}{overall}"


def _criteria(tables: Tables) -> list[str]:
    """Who is on top, as observed. The table has the intervals."""
    table = tables.get("criteria").dropna(subset="rating")
    if table.empty or (table["criterion"].nunique() < 2 and not only_criteria(tables.evidence)):
        return []
    most = table.groupby("rater")["criterion"].nunique()
    rater = min(most.index[most == most.max()], key=rater_order(tables))
    tops: dict[str, list[str]] = {}
    for criterion, rows in table[table["rater"] == rater].groupby("criterion", sort=False):
        values = rows["mean"] if rows["mean"].notna().all() and _higher_is_better(rows) else rows["rating"]
        names = listed(sorted(rows["critic"][values > values.max() - 1e-6]), 3)
        tops.setdefault(names, []).append(str(criterion))
    places = "; ".join(f"{names} on {listed(criteria, 4)}" for names, criteria in list(tops.items())[:4])
    return [f"On top by {rater}, though not always beyond chance: {places}."]


def _higher_is_better(rows: pd.DataFrame) -> bool:
    return bool(rows["mean"].iloc[0] >= rows["mean"].iloc[-1])  # the rows are best first
