"""The columns that sort items into kinds, such as category and source."""

from arena._analysis.evidence import Evidence, cached_on_whole
from arena._stats.arrays import IntArray

_MOST_LEVELS = 200
#: A column of the user's that many items lack may only record who was asked, so it names no kind.
_LEAST_FILLED = 0.9
_OWN_COLUMNS = ("category", "answer_model", "answer_correct")


@cached_on_whole
def item_features(evidence: Evidence) -> dict[str, IntArray]:
    """For each column with a few values: a code from 0 for each item code. No value is a value too."""
    observations = evidence.observations
    if not observations.rows("FROM items LIMIT 1"):
        return {}
    keys = observations.rows("SELECT DISTINCT unnest(json_keys(metadata)) AS key FROM items ORDER BY key")
    values = {column: f"{column}::TEXT" for column in _OWN_COLUMNS}
    for (key,) in keys:
        pointer = key.replace("~", "~0").replace("/", "~1").replace("'", "''")
        values.setdefault(key, f"json_extract_string(metadata, '/{pointer}')")
    found = {}
    for name, value in values.items():
        labelled = f"(SELECT code, {value} AS label FROM item_codes LEFT JOIN items USING (item_id))"
        ((levels, filled, items),) = observations.rows(
            f"SELECT count(DISTINCT coalesce(label, '')), count(label), count(*) FROM {labelled}"
        )
        is_filled = name in (*_OWN_COLUMNS, "source") or filled >= _LEAST_FILLED * items
        if is_filled and 1 < levels <= min(_MOST_LEVELS, items / 2):
            query = f"SELECT dense_rank() OVER (ORDER BY label) - 1 FROM {labelled} ORDER BY code"
            (found[name],) = observations.arrays(query)
    return found
