"""The comparisons that failures kept from a rater, as games that go against a lead.

Work that was never asked for is no failure. Nor does a rival's failure to write count against the leader.
"""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from arena._analysis.claims.lead import Lead
from arena._analysis.comparisons import critics_of, find, item_of, key_of
from arena._analysis.correctness.truth import GRADED
from arena._analysis.rankings.fits import fits
from arena._analysis.rater_settings import COUNTED_SCORE
from arena._core.records import CRITIQUES, SCORES, TRUTH
from arena._core.text import counted, listed
from arena._stats.arrays import FloatArray, IntArray
from arena._stats.ratings.games import Games

_WRITTEN = "SELECT item_id, critic, bool_or(status = 'ok') AS done FROM critiques GROUP BY ALL"
_SCORED = f"""
    SELECT item_id, critic, count({COUNTED_SCORE}) > 0 AS done FROM scores
    WHERE status <> 'skipped' AND rater IN (SELECT unnest($members)) GROUP BY ALL"""
_READ = f"SELECT item_id, critic, merit IS NOT NULL AS done FROM {GRADED}"


@dataclass(frozen=True)
class Failures:
    games: Games
    #: Such as "x failed to write 200 critiques".
    what: str


def failures_against(lead: Lead) -> Failures | None:
    """None if nothing that bears on the lead failed."""
    evidence = lead.evidence
    found = [_failed_verdicts(lead)]
    if evidence.observations.has(CRITIQUES):
        found.append(_failed_texts(lead, _WRITTEN, "critique"))
    if lead.rater == TRUTH and not lead.is_by_model:
        found.append(_failed_texts(lead, _READ, "reading"))
    elif evidence.observations.has(SCORES):
        found.append(_failed_texts(lead, _SCORED, "score"))
    parts = [part for part in found if part]
    if not parts:
        return None
    return Failures(
        reduce(Games.followed_by, [part.games for part in parts]), listed([part.what for part in parts])
    )


def _failed_verdicts(lead: Lead) -> Failures | None:
    """Where only one order failed, the other still counts for its half."""
    evidence, pairs = lead.evidence, lead.evidence.judged_pairs
    pairs = pairs.take((pairs.failed > 0) & np.isnan(pairs.outcome))
    pairs = pairs.take(
        np.isin(list(evidence.kinds), lead.members)[pairs.rater] & (find(pairs.key, lead.rows.key) < 0)
    )
    critic, opponent = critics_of(pairs.key)
    against = _against(lead, critic, opponent)
    if np.isnan(against).all():
        return None
    side = np.subtract(pairs.forward, pairs.reverse, dtype=float)
    valid = 0.5 + side * (pairs.first - pairs.second) / np.maximum(2 * pairs.valid, 1)
    outcome = np.where(side == 0, against, (against + valid) / 2)
    _, once = np.unique(pairs.key, return_index=True)
    once = once[~np.isnan(against[once])]
    games = Games(len(evidence.critics), evidence.clusters(item_of(pairs.key)), critic, opponent, outcome)
    return Failures(games.take(once), f"the verdicts on {counted(len(once), 'comparison')} failed")


def _failed_texts(lead: Lead, work: str, noun: str) -> Failures | None:
    """`work` says of each item and critic whether it was `done`."""
    evidence, n = lead.evidence, len(lead.evidence.critics)
    parameters = {"members": lead.members} if "$members" in work else {}
    run = evidence.observations.db.execute
    if not run(f"FROM ({work}) WHERE NOT done LIMIT 1", parameters).fetchall():
        return None
    # An item on which all else failed has no code.
    found = run(
        f"""SELECT coalesce(i.code, {len(evidence.item_ids)} + rank() OVER (ORDER BY item_id)) AS item,
                   c.code AS critic, done
            FROM ({work}) JOIN critic_codes c USING (critic) LEFT JOIN item_codes i USING (item_id)""",
        parameters,
    ).fetchnumpy()
    items, item = np.unique(found["item"], return_inverse=True)
    done, failed = np.zeros((2, len(items), n), dtype=bool)
    done[item, found["critic"]], failed[item, found["critic"]] = found["done"], np.logical_not(found["done"])
    # A critic that is known only from verdicts is taken to have written on every item.
    done[:, ~(done | failed).any(axis=0)] = True
    if noun == "critique":
        failed[:, np.arange(n) != lead.critic] = False
    row, mine = np.nonzero(failed)
    played = replace(lead.games, weight=None).played
    which, theirs = np.nonzero(
        (done[row] | (failed[row] & (mine[:, None] < np.arange(n)))) & (played[mine] > 0)
    )
    code, critic, opponent = (
        items[row[which]],
        np.minimum(mine[which], theirs),
        np.maximum(mine[which], theirs),
    )
    outcome = _against(lead, critic, opponent)
    kept = ~np.isnan(outcome) & (find(key_of(code, critic, opponent), lead.rows.key) < 0)
    if not kept.any():
        return None
    # A rater that saw a tenth of the possible comparisons would have seen a tenth of these.
    share = np.minimum(played / np.maximum(done.T.astype(float) @ done, 1), 1)
    known = code < len(evidence.item_ids)
    cluster = np.where(known, evidence.clusters(np.where(known, code, 0)), code)
    games = Games(n, cluster, critic, opponent, outcome, share[critic, opponent]).take(kept)
    count = counted(len(np.unique(which[kept])), noun)
    return Failures(
        games, f"{lead.name} failed to write {count}" if noun == "critique" else f"{count} failed"
    )


def _against(lead: Lead, critic: IntArray, opponent: IntArray) -> FloatArray:
    """The outcome for `critic` that is worst for the lead, or NaN where the pair has no bearing on it.

    The leader loses, and a rival wins. Of two rivals, the one that is nearer to the leader wins.
    """
    threat = np.zeros(len(lead.evidence.critics))
    strength = fits(lead.evidence)[lead.rater].fit.strength[list(lead.rivals)]
    threat[list(lead.rivals)] = 1 + strength - strength.min()
    threat[lead.critic] = -1
    outcome = np.sign(threat[critic] - threat[opponent]) / 2 + 0.5
    if not lead.overall and all(map(lead.meets, lead.rivals)):
        return np.where(threat[critic] * threat[opponent] < 0, outcome, np.nan)
    return np.where((threat[critic] != 0) | (threat[opponent] != 0), outcome, np.nan)
