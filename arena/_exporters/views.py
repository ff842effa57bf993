"""Queries over the exported tables: the views of a DuckDB export, and battles."""

from arena._core.records import SHOWN_CRITIQUES, TABLES

#: Works on observations and on an export alike.
BATTLES = """
    SELECT item_id AS question_id, critic_a AS model_a, critic_b AS model_b,
           CASE winner WHEN 'a' THEN 'model_a' WHEN 'b' THEN 'model_b' WHEN 'tie' THEN 'tie'
                       ELSE 'tie (bothbad)' END AS winner,
           rater AS judge, participants.kind AS rater_kind
    FROM verdicts JOIN participants ON role = 'rater' AND name = rater
    WHERE status = 'ok' AND coalesce(excluded, 0) = 0 AND coalesce(criterion, '') = ''
    ORDER BY rater, item_id, critic_a, critic_b, repeat"""

_CALLS = " UNION ALL ".join(
    f"SELECT '{table.name}' AS work, {table.owner} AS participant, status, prompt_tokens, "
    f"completion_tokens, cost FROM {table.name} WHERE {table.one_per_call}"
    for table in TABLES
    if "cost" in table.columns
)

VIEWS = {
    "comparisons": (
        "One outcome from 0 to 1 for each rater or pool, item and pair of critics, on the overall question.",
        "SELECT * FROM derived.comparisons",
    ),
    "battles": (
        "Good verdicts on the overall question by raters who are not excluded, in LMArena's columns.",
        BATTLES,
    ),
    "verdicts_with_texts": (
        "Each verdict, with its question, answer and two critiques.",
        f"""WITH shown AS ({SHOWN_CRITIQUES})
            SELECT v.item_id, question, answer, critic_a, a.critique AS critique_a, critic_b,
                   b.critique AS critique_b, rater, rater_kind, winner, p_a, reason, status, criterion
            FROM verdicts v LEFT JOIN items ON items.item_id = v.item_id
            LEFT JOIN shown a ON a.item_id = v.item_id AND a.critic = critic_a
            LEFT JOIN shown b ON b.item_id = v.item_id AND b.critic = critic_b""",
    ),
    "spending": (
        "Rows, failures, tokens and dollars for each kind of work and whoever did it.",
        f"""SELECT work, participant, count(*) AS total, count(*) FILTER (status <> 'ok') AS failed,
                   sum(prompt_tokens) AS prompt_tokens, sum(completion_tokens) AS completion_tokens,
                   sum(cost) AS cost
            FROM ({_CALLS}) GROUP BY work, participant""",
    ),
}
