"""The function behind each table.

Each is imported on first use: the leaderboard of a large file should not wait for what other tables import.
"""

from collections.abc import Callable

import pandas as pd

from arena._analysis.data_warnings import notes
from arena._analysis.evidence import Evidence


def table_function(name: str, *, abridged: bool) -> Callable[[Evidence], pd.DataFrame]:
    match name:
        case "disagreements" if abridged:
            from arena._analysis.agreement.disagreements import largest_disagreements as function
        case "agreement":
            from arena._analysis.agreement.agreement import agreement as function
        case "judge_pairs":
            from arena._analysis.agreement.judge_pairs import judge_pairs as function
        case "confusion":
            from arena._analysis.agreement.confusion import confusion as function
        case "annotators":
            from arena._analysis.agreement.annotators import annotators as function
        case "disagreements":
            from arena._analysis.agreement.disagreements import disagreements as function
        case "conclusions":
            from arena._analysis.agreement.conclusions import conclusions as function
        case "judges_worth":
            from arena._analysis.calibrated.judges_worth import judges_worth as function
        case "close_ranks":
            from arena._analysis.calibrated.close_ranks import close_ranks as function
        case "detection":
            from arena._analysis.correctness.detection import detection as function
        case "utility":
            from arena._analysis.correctness.utility import utility as function
        case "criteria":
            from arena._analysis.correctness.criteria import criteria as function
        case "errors_found":
            from arena._analysis.errors.errors_found import errors_found as function
        case "score_distribution":
            from arena._analysis.judges.likert import score_distribution as function
        case "likert":
            from arena._analysis.judges.likert import likert as function
        case "raters":
            from arena._analysis.judges.raters import raters as function
        case "scorecard":
            from arena._analysis.judges.scorecard import scorecard as function
        case "bias":
            from arena._analysis.judges.bias import bias as function
        case "panel":
            from arena._analysis.panel.tables import panel_table as function
        case "error_correlation":
            from arena._analysis.panel.tables import error_correlation as function
        case "leaderboard":
            from arena._analysis.rankings.leaderboard import leaderboard as function
        case "style":
            from arena._analysis.rankings.style import style as function
        case "focus":
            from arena._analysis.rankings.focus import focus as function
        case "head_to_head":
            from arena._analysis.rankings.head_to_head import head_to_head as function
        case "coverage":
            from arena._analysis.rankings.coverage import coverage as function
        case "comparisons":
            from arena._analysis.comparisons_table import comparisons_table as function
        case "scores":
            from arena._analysis.scores.scores import scores as function
        case "classification":
            from arena._analysis.scores.classification import classification as function
        case _:
            assert name == "notes", name
            return notes
    return function
