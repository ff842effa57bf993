"""Which incoming rows are already there. These are DuckDB queries: nothing here touches a study.

A rater may give the same verdict or score twice, so rows are matched one for one, by content and never by
position. Thus the same file in another order adds nothing, and a grown file adds only its new rows.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from arena._core.errors import ArenaError
from arena._core.observations import Observations
from arena._core.records import (
    ANSWERS,
    CHECKS,
    CRITIQUES,
    ERRORS,
    HUMAN_JUDGEMENTS,
    JUDGEMENTS,
    PLANTINGS,
    REAL,
    REVISIONS,
    Table,
)
from arena._core.text import listed

#: Tables in which a key has one row. In the others, a further row for a key is a further repeat.
ONE_PER_KEY = (ERRORS, CRITIQUES, ANSWERS, PLANTINGS, JUDGEMENTS, HUMAN_JUDGEMENTS, REVISIONS, CHECKS)

_TEXTS = ("critique", "reason", "revision", "error", "point")


def spelling(name: str) -> str:
    """The same for "GPT 4" and "gpt4". A gap between digits counts: "qwen-1-5b" is not "qwen-15b"."""
    plain = unicodedata.normalize("NFKC", name).casefold().removesuffix(".")
    return re.sub(r"(?<!\d) | (?!\d)", "", re.sub(r"[\s_-]+", " ", plain))


def lookalikes(names: Iterable[tuple[str, str]]) -> list[str]:
    """Warn of (role, name) pairs that differ only in case or spacing."""
    alike = defaultdict(list)
    for role, name in sorted(names):
        alike["criteria" if role == "criterion" else f"{role}s", spelling(name)].append(f'"{name}"')
    return [
        f"The {role} {listed(group)} differ only in case or spacing, and count as different {role}. "
        "If they are one, spell the name one way."
        for (role, _), group in alike.items()
        if len(group) > 1
    ][:10]


def same_text(cell: str) -> str:
    """SQL for a text with its line ends, outer spaces and accents normalised."""
    lines = rf"regexp_replace({cell}, '\r\n?', chr(10), 'g')"
    return rf"nfc_normalize(regexp_replace({lines}, '^\s+|\s+$', '', 'g'))"


def comparable(name: str) -> str:
    """SQL for a column's value, in a form that ignores how a file was saved."""
    return f"nullif({same_text(name)}, '')" if name in _TEXTS else name


def subject(table: Table) -> str:
    """SQL for a hash of what a row is about. Joining on it is cheaper than on the key."""
    names = [name for name in table.key if name != "repeat" or table in ONE_PER_KEY]
    return f"md5_number(concat_ws(chr(0), {', '.join(names)}))"


def matched_columns(table: Table) -> list[str]:
    """All that the queries here read."""
    wanted = (*table.key, *_said(table), "status", "higher_is_better")
    return [name for name in table.columns if name in wanted]


def _said(table: Table) -> list[str]:
    return [*table.values, *(["reason"] if "reason" in table.columns and table not in ONE_PER_KEY else [])]


def check_directions(observations: Observations, scores: str, rater: str) -> None:
    """Refuse scores of one rater that disagree on whether higher is better."""
    for (name,) in observations.rows(
        f"SELECT {rater} FROM {scores} WHERE status = 'ok' "
        "GROUP BY 1 HAVING count(DISTINCT higher_is_better) > 1"
    ):
        raise ArenaError(f'The scores of "{name}" differ in higher_is_better. Give all of them one value.')


def content(table: Table) -> str:
    """SQL for a hash of what a row says, or NULL for a failure."""
    pieces = [
        # Numbers are rounded, since a spreadsheet keeps only 15 digits.
        f"printf('%.12g', {name} + 0.0)" if table.columns[name] == REAL else comparable(name)
        for name in _said(table)
    ]
    number = f"hash(concat_ws(chr(31), '', {', '.join(pieces)}))" if pieces else "1"
    return f"IF(status = 'ok', {number}, NULL)" if "status" in table.columns else number


def reading_content(rows: str, *keys: str) -> str:
    """SQL for each reading in these rows of `points`: its key, and as `content` what it says.

    That is NULL for a failure. The order of the points is no difference.
    """
    said = f"md5_number_lower(concat_ws(chr(31), '', {comparable('point')}, error_id))"
    key = ", ".join(("item_id", "critic", "reader", "repeat", *keys))
    return f"SELECT {key}, sum({said}) FILTER (status = 'ok') AS content FROM {rows} GROUP BY {key}"


def are_copies(observations: Observations, table: Table, old: str, new: str) -> bool:
    """Whether two DuckDB tables hold the very same rows. It is far cheaper than matching them one by one."""
    names = ", ".join(name for name in matched_columns(table) if name != "repeat" or table in ONE_PER_KEY)
    # The inner hash only mixes its columns linearly, so two rows that swapped a value could cancel out.
    first, second = (
        observations.rows(f"SELECT count(*), sum(hash(hash({names}))) FROM {name}") for name in (old, new)
    )
    return first == second


def unmatched(table: Table, old: str, new: str) -> str:
    """SQL for the rows of the DuckDB table `new` that the table `old` lacks.

    Its columns are `position` (a rowid of `new`), `replaces` (the rowid of the failure in `old` that this
    row replaces) and `differs` (`old` has another good row for the same thing, which `new` lacks).
    A failure is not new if `old` has an unmatched good row for the same thing.
    """
    repeat = "repeat" if "repeat" in table.columns else "0"

    def hashed(name: str) -> str:
        return f"""
            SELECT * EXCLUDE (content), content IS NOT NULL AS good, coalesce(content, 0) AS content FROM (
                SELECT rowid AS position, {repeat} AS repeat, {subject(table)} AS subject,
                       {content(table)} AS content FROM {name})"""

    def surplus(name: str, other: str) -> str:
        """The copies of a row that `name` has in excess of `other`."""
        return f"""
            SELECT position, subject, good,
                   row_number() OVER (PARTITION BY subject, good ORDER BY repeat, position) AS nth
            FROM (FROM {name} JOIN uneven USING (subject, good, content) WHERE in_{name} > in_{other}
                  QUALIFY row_number() OVER (PARTITION BY subject, good, content ORDER BY repeat, position)
                          > in_{other})"""

    return f"""
        WITH stored AS MATERIALIZED ({hashed(old)}), offered AS MATERIALIZED ({hashed(new)}),
             incoming AS (FROM offered SEMI JOIN stored USING (subject)),
             uneven AS MATERIALIZED (
                 SELECT subject, good, content, count(*) FILTER (is_stored) AS in_stored,
                        count(*) FILTER (NOT is_stored) AS in_incoming
                 FROM (SELECT *, true AS is_stored FROM stored UNION ALL SELECT *, false FROM incoming)
                 GROUP BY subject, good, content HAVING in_stored <> in_incoming),
             only_stored AS ({surplus("stored", "incoming")}),
             only_incoming AS ({surplus("incoming", "stored")})
        SELECT only_incoming.position, only_stored.position AS replaces,
               only_incoming.good AND only_stored.position IS NULL AND other.position IS NOT NULL AS differs
        FROM only_incoming
        LEFT JOIN only_stored ON only_incoming.subject = only_stored.subject
            AND only_incoming.nth = only_stored.nth AND only_incoming.good = NOT only_stored.good
        LEFT JOIN (FROM only_stored WHERE good AND nth = 1) other ON only_incoming.subject = other.subject
        WHERE only_incoming.good OR only_stored.position IS NULL
        UNION ALL
        SELECT position, NULL, false FROM offered ANTI JOIN stored USING (subject)
    """
