"""Why a critic wins: its record against each rival, and in each slice of the data."""

from arena._analysis.browse.catalog import natural
from arena._analysis.browse.slices import slices
from arena._analysis.claims.claim import Claim
from arena._analysis.claims.critics import beats
from arena._analysis.layout import Row
from arena._analysis.rankings.pair_tests import pair_test
from arena._analysis.tables import Tables
from arena._report.arrange import grids
from arena._report.formats.data import records
from arena._report.leaderboards import leaderboards
from arena._web.results.messages import Answer
from arena._web.results.snapshots import counted_by
from arena._web.results.visit import Visit

_OWN_TABLES = ("errors_found", "detection", "utility")


def show(visit: Visit) -> Answer:
    """With no critic named, the leader."""
    tables, query = visit.tables, visit.query
    pairs, board = tables.get("head_to_head"), tables.get("leaderboard")
    saw_it = set(pairs["rater"][pairs["critic"] == query.critic])
    raters = [rater for rater in visit.question.raters if rater in saw_it] or visit.question.raters
    rater = counted_by(query.rater or "")
    rater = rater if rater in raters else raters[0]
    ranked = list(leaderboards(tables)[rater].index) if rater in leaderboards(tables) else []
    critics = list(dict.fromkeys([*ranked, *visit.catalog.critics]))
    if not critics:
        return visit.page("problem", heading="No critics yet", sentence="Add some, with their critiques.")
    critic = query.critic or critics[0]
    questions = {
        label: (each.tables.evidence, each.index) for label, each in visit.snapshot.questions.items()
    }
    found = slices(questions, visit.question.label, rater, critic)
    rivals = pairs[(pairs["rater"] == rater) & (pairs["critic"] == critic)]
    own_grids = []
    for grid in (grid for name in _OWN_TABLES for grid in grids(visit.snapshot.tables, name)):
        own = grid.take([row for row, cells in enumerate(grid.rows) if cells["critic"] == critic])
        if own.rows:
            own_grids.append(own)
    parts = sorted(found[1:], key=lambda part: (not part.stands_out, -part.win_rate, natural(part.value)))
    return visit.page(
        "critic",
        critic=critic,
        critics=critics,
        rater=rater,
        raters=raters,
        links=visit.links(rater),
        standing=next(iter(records(board[(board["rater"] == rater) & (board["critic"] == critic)])), None),
        whole=found[0] if found else None,
        slices=parts,
        standing_out=sorted((part for part in parts if part.stands_out), key=lambda part: part.p_value),
        rivals=[
            row | {"claim": _claim(tables, row)}
            for row in records(rivals.sort_values("win_rate", kind="stable"))
        ],
        grids=own_grids,
    )


def _claim(tables: Tables, row: Row) -> Claim | None:
    """That the rater prefers whichever of the two won more."""
    sides = (row["critic"], row["opponent"]) if row["win_rate"] > 0.5 else (row["opponent"], row["critic"])
    test = pair_test(tables.evidence, row["rater"], *sides)
    return beats(tables.evidence, test, preference_only=True) if test else None
