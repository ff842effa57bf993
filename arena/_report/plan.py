"""`arena.plan`: the items, votes and dollars that a study needs."""

from dataclasses import replace

import pandas as pd

from arena._analysis.claims.critics import deciding_tests
from arena._analysis.claims.errors import finds_more
from arena._analysis.claims.parsing import parse_claim
from arena._analysis.claims.scores import deciding, score_raters
from arena._analysis.claims.standing import standing
from arena._analysis.errors.readings import current_readers
from arena._analysis.evidence import Evidence
from arena._analysis.groups import only_criteria
from arena._analysis.layout import number, text
from arena._analysis.planning.assumptions import Assumptions
from arena._analysis.planning.costs import cost_per_item, costed
from arena._analysis.planning.scores import gap_from_pilot, rates_from_pilot
from arena._analysis.planning.sizes import (
    Size,
    claim_as_stated,
    claim_from_pilot,
    f1_from_pilot,
    judge_as_stated,
    judges_from_pilot,
)
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.pair_tests import PairTest
from arena._analysis.scores.calibrated import calibrated_scores
from arena._analysis.tables import Tables
from arena._core.errors import ArenaError, UsageError
from arena._core.keywords import checks_keywords
from arena._core.records import HUMANS, TRUTH
from arena._core.text import dollars, percent
from arena._core.version import VERSION
from arena._report.document import Document
from arena._report.formats.data import as_csv, as_json, records
from arena._report.formats.render import render_document
from arena._report.grid import make_grid
from arena._report.leaderboards import leaderboards
from arena._report.report import Report

_MOST_RIVALS = 10
_LEAST_SHARED = 30


@checks_keywords
def plan(
    pilot: Report | None = None,
    claim: str | None = None,
    *,
    win_rate: float | None = None,
    ties: float = 0.0,
    rivals: int = 1,
    agreement: float | None = None,
    power: float = 0.8,
    vote_cost: float | None = None,
    item_cost: float | None = None,
    anytime: bool = False,
) -> pd.DataFrame:
    """As `arena plan`: a row for each goal, with the size and cost of a new study that reaches it.

    With a `pilot`, the `claim` reads "new>old". It defaults to the critic in focus against each rival, or
    else the first against the second. With no pilot, state a `win_rate` or a judge's `agreement`.
    """
    assumed = Assumptions(
        win_rate=win_rate,
        ties=ties,
        rivals=rivals,
        agreement=agreement,
        power=power,
        vote_cost=vote_cost,
        item_cost=item_cost,
    )
    if pilot is None:
        if claim is not None or (win_rate is None and agreement is None):
            raise UsageError("A plan needs a pilot, or else an assumed win rate or agreement, with no claim.")
        sizes = [] if win_rate is None else [claim_as_stated(assumed, win_rate, anytime=anytime)]
        sizes += judge_as_stated(assumed, _LEAST_SHARED, anytime=anytime)
    else:
        if not isinstance(pilot, Report) or not isinstance(claim, str | None):
            raise UsageError(
                'Give a report as the pilot, and a text as the claim: plan(study.report(), "a>b").'
            )
        if ties or rivals != 1:
            raise UsageError(
                "The pilot gives the ties and the rivals. Choose rivals with --focus or --only-critics."
            )
        tables = pilot._tables
        anytime = anytime or tables.options.anytime
        if tables.options.anytime:
            tables = Tables(tables.evidence.source, replace(tables.options, anytime=False))
        evidence = tables.evidence
        if deciding(evidence):
            sizes = _of_scores(evidence, claim, assumed, anytime=anytime)
            main = deciding(evidence)[0]
            measured = rates_from_pilot(main, anytime=anytime) if agreement is None else []
        else:
            tests = _tests(tables, claim)
            sizes = [size for test in tests for size in _of_pair(evidence, test, assumed, anytime=anytime)]
            measured = judges_from_pilot(evidence, assumed, anytime=anytime) if agreement is None else []
        sizes += measured or judge_as_stated(assumed, tables.options.min_shared, anytime=anytime)
        item_cost = cost_per_item(evidence) if item_cost is None else item_cost
    table = costed(sizes, vote_cost, item_cost)
    settings = {**vars(assumed), "item_cost": item_cost, "anytime": anytime, "pilot": pilot is not None}
    table.attrs["settings"] = {"version": VERSION, **settings}
    return table


def _of_pair(evidence: Evidence, test: PairTest, assumed: Assumptions, *, anytime: bool) -> list[Size]:
    """By F1 where the gate goes by it, unless a win rate is assumed."""
    if test.rater == TRUTH and assumed.win_rate is None and current_readers(evidence):
        gaps = finds_more(evidence, test.critic, test.opponent)[1]
        if gaps:
            return [f1_from_pilot(evidence, gap, assumed, anytime=anytime) for gap in gaps]
    return [claim_from_pilot(evidence, test, assumed, anytime=anytime)]


def _of_scores(evidence: Evidence, claim: str | None, assumed: Assumptions, *, anytime: bool) -> list[Size]:
    main, focus, rater = deciding(evidence)[0], evidence.options.focus, None
    calibrated = calibrated_scores(evidence).get(main.sheet.target)
    if main.rater == HUMANS and calibrated and calibrated.correction:
        unlike = calibrated.correction.unlike
        raise ArenaError(f"The pilot gives no plan, because {unlike}. Label a random sample.")
    names = [main.sheet.authors[code] for code in main.order]
    pairs = [(names[0], rival) for rival in names[1:2]]
    if claim is not None:
        rater, critic, rival = parse_claim(claim, main.sheet.authors, score_raters(evidence))
        pairs = [(critic, rival)]
    elif focus is not None:
        pairs = [(focus, rival) for rival in names if rival != focus][:_MOST_RIVALS]
    sizes = []
    for pair in pairs:
        found = deciding(evidence, *pair) if rater is None else [standing(evidence, rater)]
        scoring = [own for own in found if own and own.has(*pair)]
        if not scoring:
            raise ArenaError(
                f"The pilot has no means for both {pair[0]} and {pair[1]}, so it gives no plan for them."
            )
        sizes += [gap_from_pilot(own, *pair, assumed, anytime=anytime) for own in scoring]
    return sizes


def _tests(tables: Tables, claim: str | None) -> list[PairTest]:
    evidence = tables.evidence
    ranking = next(iter(leaderboards(tables).values()), None)
    if ranking is None:
        no_pilot = "The pilot has no ranking yet. With no pilot, state a win rate: --win-rate 0.6."
        raise ArenaError(only_criteria(evidence) or no_pilot)
    if claim is not None:
        rater, critic, opponent = parse_claim(claim, evidence.critics, list(fits(evidence)))
        return _linked(evidence, critic, opponent, rater)
    if tables.options.focus is None:
        return _linked(evidence, ranking.index[0], ranking.index[1], None)
    tables.get("focus")  # it checks the name
    others = [critic for critic in ranking.index if critic != tables.options.focus][:_MOST_RIVALS]
    return [test for other in others for test in _linked(evidence, tables.options.focus, other, None)]


def _linked(evidence: Evidence, critic: str, opponent: str, rater: str | None) -> list[PairTest]:
    tests = deciding_tests(evidence, critic, opponent, rater)
    if not tests:
        raise ArenaError(
            f"No comparisons in the pilot link {critic} and {opponent}, so it gives no plan for them."
        )
    return tests


def render_plan(table: pd.DataFrame, format: str) -> str:
    settings = table.attrs["settings"]
    if format == "csv":
        return as_csv(table)
    if format == "json":
        return as_json(settings, [], {"plan": table})
    columns = [
        *map(text, ("goal", "rater", "assumes")),
        *map(number, ("items", "votes", "people")),
        number("dollars", dollars),
    ]
    notes = [f"Each row is a new study. It gives a clear answer {percent(settings['power'], 0)} of the time."]
    if settings["pilot"] and settings["win_rate"] is None:
        notes.append(
            "It has the pilot's design, and allows for the pilot's own error, so the answer may go either "
            "way. To plan for the smallest lead that matters to you, add --win-rate."
        )
    if table["people"].notna().any():
        notes.append("Its people cast as many votes each as the pilot's did, since tastes may differ.")
    if table["items"].isna().any():
        notes.append("A goal with no figures needs a larger pilot, or is out of reach.")
    for name, what in (("vote_cost", "people's votes"), ("item_cost", "model calls")):
        if settings[name] is None:
            notes.append(f"For the price of {what}, add --{name.replace('_', '-')}.")
    grid = make_grid("plan", "Plan", " ".join(notes), columns, records(table))
    signature = f"Critique Arena {VERSION}, two-sided tests at 5%" + ", anytime" * settings["anytime"]
    return render_document(Document(grids=[grid], warnings=[], signature=signature), format, "Plan")
