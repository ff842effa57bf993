"""The names that users' programs rely on. A release may add to these, and never drop or rename one."""

import json
from pathlib import Path

import pytest

import arena
from arena._analysis.options import Options
from arena._core.version import VERSION
from arena._report.report import Report
from tests.observed import observed

RECORDED = Path(__file__).parents[2] / "data" / "recorded"

COLUMNS = {
    "leaderboard": "rater critic rating low high se rank_best rank_worst win_rate comparisons",
    "style": "rater feature effect low high separable",
    "focus": "rater critic opponent category win_rate low high comparisons p_value",
    "head_to_head": "rater critic opponent wins ties losses win_rate low high p_value",
    "judges_worth": "voted comparisons effective_votes added_votes sampling",
    "close_ranks": "critic opponent gap more_votes more_items",
    "coverage": "critic critiques failed truncated coverage items_compared",
    "scores": "rater critic mean low high n skipped failed target higher_is_better band color description "
    "unread"
    " labels raw_rater raw_mean",
    "notes": "level note",
    "errors_found": "critic reader known found recall false_points precision f1 low high right cleared "
    "step_f1 "
    "failed recall_low recall_high precision_low precision_high origin",
    "score_distribution": "rater score n share",
    "likert": (
        "rater critiques mean human_mean inflation inflation_low inflation_high "
        "pairwise_rater comparisons agreement pairwise_agreement tie_rate pairwise_tie_rate"
    ),
    "classification": "rater target n accuracy low high precision recall f1"
    " true_positives false_negatives true_negatives false_positives "
    "true_positive_rate true_positive_rate_low true_positive_rate_high "
    "true_negative_rate true_negative_rate_low true_negative_rate_high "
    "informedness informedness_low informedness_high kappa p_value",
    "raters": "rater kind verdicts invalid first_position_rate swap_consistency scores comparisons",
    "annotators": (
        "rater votes median_seconds first_position_rate checks checks_passed "
        "agreement_with_others shared excluded human_alpha flags"
    ),
    "scorecard": (
        "rater mode comparisons agreement kappa swap_consistency first_position_rate biases "
        "audited cost_per_1000 adds truth_accuracy"
    ),
    "bias": "rater probe effect low high flagged n invalid note",
    "panel": (
        "pooled method chosen agreement human_labels differs_from_majority judges effective_judges adds_least"
    ),
    "error_correlation": "pooled rater other correlation shared against",
    "agreement": (
        "rater other comparisons items agreement agreement_low agreement_high "
        "agreement_no_ties kappa kappa_low kappa_high rank_correlation human_alpha overlap "
        "person_agreement human_agreement gap_low gap_high advantage_probability "
        "alt_test_people alt_test_winning_rate alt_test decided accuracy accuracy_low accuracy_high part "
        "failed"
    ),
    "confusion": "rater humans_said rater_said comparisons share",
    "disagreements": "rater item_id critic opponent outcome human_outcome votes reason shown_first",
    "judge_pairs": (
        "rater other comparisons difference low high p_value p_corrected only_rater only_other against part"
    ),
    "conclusions": "rater sentence",
    "detection": (
        "critic wrong caught right accused recall false_alarm_rate informedness low high "
        "recall_low recall_high false_alarm_low false_alarm_high failed unknown reader"
        " origin "
        "true_positive_rate true_positive_rate_low true_positive_rate_high "
        "true_negative_rate true_negative_rate_low true_negative_rate_high "
        "labels corrected raw_informedness"
    ),
    "utility": "critic wrong fixed right broken lift low high p_value paired gives_away failed reviser",
    "criteria": "rater criterion critic rating low high win_rate comparisons mean mean_low mean_high",
    "comparisons": "rater item_id critic opponent outcome",
}
DEFAULTS = {
    "method": "bt",
    "swap": "mean",
    "bootstrap": 0,
    "seed": 0,
    "style_control": False,
    "by": None,
    "focus": None,
    "anchor": None,
    "panel": "auto",
    "epsilon": 0.1,
    "fdr": 0.05,
    "min_shared": 30,
    "crowd": None,
    "anytime": False,
    "holdout": 0,
    "only_critics": [],
    "only_raters": [],
    "where": {},
}


@pytest.fixture(scope="module")
def reports():
    """One with nothing in it, and one with judges, people, scores and texts."""
    people = arena.analyze(RECORDED).comparisons.query("rater == 'flan-t5-large'")
    votes = people.rename(columns={"critic": "critic_a", "opponent": "critic_b", "outcome": "p_a"})[::2]
    scores = people[["item_id", "critic"]].drop_duplicates().assign(score=lambda rows: rows.index % 2)
    rows = [
        votes.assign(rater="p", rater_kind="human"),
        scores.assign(rater="q", rater_kind="human"),
        scores.assign(rater="yes-no"),
    ]
    return Report(observed(), Options()), arena.analyze(
        RECORDED, *rows, focus="smollm2-135m", panel="majority"
    )


@pytest.mark.parametrize("table", COLUMNS)
def test_a_table_has_its_columns_and_their_types_with_data_or_without(reports, table):
    empty, full = (getattr(report, table) for report in reports)
    assert list(full.columns) == list(empty.columns) == COLUMNS[table].split()
    assert dict(full.dtypes) == dict(empty.dtypes)


def test_json_has_its_keys_and_the_options_their_defaults(cli, tmp_path):
    cli("init", tmp_path)
    report = json.loads(cli("report", "--study", tmp_path, "--format", "json").out)
    assert set(report) == {"settings", "warnings", *COLUMNS} - {"comparisons", "style", "focus"}
    assert report["settings"] == {
        "version": VERSION,
        **DEFAULTS,
        "confidence": 0.95,
        "clustered_by": "item",
        "critics": {},
        "raters": {},
        "answerers": {},
    }
    assert arena.Study.open(tmp_path).report(**DEFAULTS).settings == report["settings"]


def test_every_option_is_a_flag(cli):
    flags = {"--format", "--table", "--output", "--figures", "--require"}
    assert flags | {f"--{name.replace('_', '-')}" for name in DEFAULTS} <= set(
        cli("report", "--help").out.split()
    )
