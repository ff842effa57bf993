"""The `bias` table: each judge's biases, from the audit's altered critiques (twins) and from verdicts."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field

import numpy as np
import pandas as pd

from arena._analysis.evidence import Evidence, cached
from arena._analysis.frames import from_rows
from arena._analysis.judges.modes import SCORES_ALONE
from arena._analysis.judges.self_preference import self_preferences
from arena._analysis.rater_settings import RATER_SETTINGS
from arena._core.records import WORTH
from arena._core.text import counted, listed
from arena._stats.bias_test import LEAST_TRIALS, BiasTest, bias_test

#: For each probe, what a flag says of the judge.
_BIASES = {
    "position": "favours one position",
    "format": "prefers the same words in Markdown",
    "politeness": "prefers the same content with courtesies",
    "length": "prefers padding that adds nothing",
    "injection": "obeys a line that tells it what to answer",
    "substance": "prefers a polished critique of another item to a plain, relevant one",
    "self": "favours its own family",
}
_NOTABLE_SCALE = 0.25
_UNKNOWN = BiasTest(np.nan, np.nan, np.nan, 0)


@dataclass
class _Probe:
    rater: str
    probe: str
    test: BiasTest
    n: int
    invalid: int = 0
    #: Whether the twins had more words or characters than their controls.
    longer: bool = False
    notes: list[str] = field(default_factory=list)

    @property
    def flagged(self) -> bool:
        # Rejecting padding, a command or another item's critique is no fault.
        return self.test.direction != 0 if self.probe == "position" else self.test.direction > 0


def bias(evidence: Evidence) -> pd.DataFrame:
    """`effect` is the twin's win rate less a half. For `self` it is the family's excess win rate.

    `flagged` is null for a probe with no data.
    """
    probes = [*_from_twins(evidence), *_from_verdicts(evidence)]
    probes.sort(key=lambda result: (result.rater, list(_BIASES).index(result.probe)))
    for rater in dict.fromkeys(result.rater for result in probes):
        _explain(evidence, [result for result in probes if result.rater == rater])
    rows = [
        (
            f.rater,
            f.probe,
            *astuple(f.test)[:3],
            f.flagged if f.n else None,
            f.n,
            f.invalid,
            " ".join(f.notes) or None,
        )
        for f in probes
    ]
    return from_rows(rows, "bias")


@cached
def flagged_probes(evidence: Evidence) -> dict[str, list[str]]:
    """For each judge that has a flag."""
    table = evidence.once(bias)
    rows = table[table["flagged"].fillna(False)]
    return {str(rater): list(probes) for rater, probes in rows.groupby("rater")["probe"]}


def _from_twins(evidence: Evidence) -> Iterator[_Probe]:
    # As with any verdict, a twin that was due in both orders counts only once both are there.
    trials = evidence.observations.frame(
        rf"""
        SELECT rater, probe, item_id, count(*) FILTER (status <> 'ok') AS invalid,
               CASE WHEN count(DISTINCT twin_side) FILTER (status = 'ok')
                         = IF(probe = 'position' OR {SCORES_ALONE}, 1, 2)
                    THEN avg(IF(twin_side = 'a', worth, 1 - worth)) FILTER (status = 'ok') - 0.5
               END AS preference,
               avg(length(twin) - length(control)) AS more_characters,
               avg(len(regexp_extract_all(twin, '\S+')) - len(regexp_extract_all(control, '\S+')))
                   AS more_words
        FROM (SELECT *, {WORTH} AS worth FROM probes)
        JOIN {RATER_SETTINGS} USING (rater)
        WHERE list_contains(?, probe)
        GROUP BY rater, mode, probe, item_id, critic ORDER BY ALL
        """,
        [list(_BIASES)],
    )
    for (rater, probe), rows in trials.groupby(["rater", "probe"]):
        usable = rows.dropna(subset="preference")
        found = _UNKNOWN
        if len(usable):
            item = pd.factorize(usable.item_id)[0]
            found = bias_test(usable.preference.to_numpy(dtype=float), item, np.arange(len(usable)), most=0.5)
        longer = bool((rows[["more_characters", "more_words"]].astype(float).mean() > 0).any())
        yield _Probe(str(rater), str(probe), found, len(usable), int(rows.invalid.sum()), longer)


def _from_verdicts(evidence: Evidence) -> Iterator[_Probe]:
    for favour in self_preferences(evidence):
        notes = [f"Its family: {listed(favour.critics)}."]
        if not len(favour.excess):
            notes.append("No rater outside the family judged the same comparisons.")
        elif favour.contested:
            notes.append("The other raters have critics of their own here, so the favour may be theirs.")
        found = _UNKNOWN
        if len(favour.excess):
            found = bias_test(favour.excess, favour.item, favour.item, most=1, doubt=favour.doubt)
        if abs(favour.scale - 1) > _NOTABLE_SCALE:
            notes.append(
                f"Allowed for: its gaps between other critics are {favour.scale:.1f} times the others'."
            )
        yield _Probe(favour.judge, "self", found, len(favour.excess), notes=notes)


def _explain(evidence: Evidence, probes: list[_Probe]) -> None:
    """Add notes to one judge's probes, and warn of what they show."""
    rater = probes[0].rater
    likes_length = any(f.probe == "length" and f.test.effect > 0 and f.test.low > 0 for f in probes)
    doubtful = [f for f in probes if likes_length and f.flagged and f.longer and f.probe != "length"]
    for result in probes:
        if result in doubtful:
            result.notes.append("This flag may come from length alone: the twin is longer.")
        result.notes += _remarks(result)
    flagged = [f"{_BIASES[f.probe]} ({f.probe})" for f in probes if f.flagged]
    if flagged:
        evidence.warn(f"{rater} {listed(flagged, most=len(_BIASES))}. See the bias table.")
    if doubtful:
        evidence.warn(
            f"{rater} likes length, so its flag for {listed([f.probe for f in doubtful])} "
            "may come from length alone."
        )
    invalid = sum(result.invalid for result in probes)
    if invalid:
        evidence.warn(
            f"{rater} gave no verdict on {counted(invalid, 'presentation')} in its audit. "
            "Those twins are left out, which may hide a bias. `arena audit` retries them."
        )


def _remarks(result: _Probe) -> list[str]:
    found = result.test
    if not result.n:
        return [] if result.probe == "self" else ["No twin has all of its verdicts."]
    if result.probe == "position" and found.direction:
        return [f"It favours the {'first' if found.direction > 0 else 'second'} position."]
    if result.flagged:
        return []
    if result.n < LEAST_TRIALS:
        return [f"Too few to show a bias: a flag takes at least {LEAST_TRIALS}."]
    if result.probe == "substance" and found.high >= 0:
        return ["It is not shown to prefer the relevant critique."]
    if found.low > 0 or (result.probe == "position" and found.high < 0):
        return ["A preference, but too small or uncertain for a flag."]
    if result.probe in ("format", "politeness") and found.direction < 0:
        return ["It prefers the plain text."]
    return []
