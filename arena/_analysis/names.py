"""The names of the report's tables, in the order shown. Light to import, for the command line's help."""

#: Each table's `module:function` in this package. The function is named as the module, unless given.
TABLE_SOURCES = {
    "leaderboard": "leaderboard",
    "style": "style",
    "focus": "focus",
    "head_to_head": "head_to_head",
    "judges_worth": "judges_worth",
    "close_ranks": "close_ranks",
    "coverage": "coverage",
    "scores": "scores",
    "score_distribution": "likert:score_distribution",
    "likert": "likert",
    "classification": "classification",
    "raters": "raters",
    "annotators": "annotators",
    "scorecard": "scorecard",
    "bias": "bias",
    "panel": "panel_tables:panel_table",
    "error_correlation": "panel_tables:error_correlation",
    "agreement": "agreement",
    "confusion": "confusion",
    "disagreements": "disagreements",
    "conclusions": "conclusions",
    "comparisons": "comparisons_table",
}
