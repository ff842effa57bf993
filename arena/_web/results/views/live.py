"""A study as it fills: votes, people, skips and the run."""

from collections import Counter
from dataclasses import replace
from typing import Any

from arena._analysis.agreement.annotators import standing_out
from arena._analysis.crowd.influence import without
from arena._analysis.tables import Tables
from arena._core.errors import ArenaError
from arena._core.records import TRUTH
from arena._report.findings import findings
from arena._report.formats.data import records
from arena._run.status import status
from arena._store.browse import filling, skips
from arena._store.crowd import rounds
from arena._voting.action import SKIP_REASONS
from arena._voting.payments import Payment, payment_list
from arena._voting.words import Words
from arena._web.results.messages import Answer
from arena._web.results.snapshots import LIVE, Snapshot
from arena._web.results.visit import Visit

_MOST_SKIPS = 200
_MOST_PEOPLE = 1000
#: Each outcome of the payment list, in words, and the people who are not on it.
_OUTCOMES = {
    "finished": "finished",
    "ran_out": "ran out of tasks",
    "unfinished": "unfinished",
    "skipped_out": "skipped out",
    "failed_attention": "failed attention",
    "excluded": "excluded",
    "declined": "declined",
    "imported": "imported",
}


def show(visit: Visit) -> Answer:
    folder = visit.snapshot.folder
    voting, words = folder.config.voting, Words(folder.path, folder.config)
    with folder.database.read() as reading:
        filled = filling(reading, voting.votes_per_comparison or 1)
        play_cost = rounds.spent(reading)
        payments, skipped = payment_list(reading, voting), skips(reading)
    work, fault = None, None
    try:
        work = status(folder)
    except ArenaError as error:  # a prompt that is being edited must not hide the votes
        fault = str(error)
    marked = standing_out(visit.tables.evidence)
    outcomes = Counter[str](payment.outcome for payment in payments)
    people = _people(visit, payments)
    outcomes["imported"] = sum("outcome" not in person for person in people) if payments else 0
    return visit.page(
        "live",
        filled=filled,
        votes_each=voting.votes_per_comparison,
        task={"pairwise": "comparison", "likert": "item", "label": "text"}[voting.task],
        outcomes=[(name, said, outcomes[name]) for name, said in _OUTCOMES.items() if outcomes[name]],
        outcome_words=_OUTCOMES,
        people=people[:_MOST_PEOPLE],
        people_count=len(people),
        marked=marked,
        change=without(visit.tables.evidence, list(marked)).sentence if marked else None,
        findings_without=visit.snapshot.once(_findings_without, *marked) if marked else [],
        skips=skipped[:_MOST_SKIPS],
        skip_counts=Counter(skip.reason for skip in skipped).most_common(),
        skip_words={reason: words(f"skipping.{reason}") for reason in SKIP_REASONS},
        rounds=int(visit.catalog.is_played.sum()),
        play_cost=play_cost,
        work=work,
        fault=fault,
        links=visit.links(),
    )


def _findings_without(snapshot: Snapshot, *people: str) -> list[str]:
    """Those that would read differently. A careless person also makes a judge look as good as people."""
    evidence = snapshot.tables.evidence
    others = [rater for rater in evidence.kinds if rater not in people]
    now = findings(snapshot.tables)
    then = findings(Tables(evidence.source, replace(LIVE, only_raters=[*others, TRUTH])))
    return [sentence for sentence in then if sentence not in now]


def _people(visit: Visit, payments: list[Payment]) -> list[dict[str, Any]]:
    """By pseudonym alone, with those who stand out first. Someone who only skipped is here too."""
    people: dict[str, dict[str, Any]] = {
        row["rater"]: {**row, "skips": 0} for row in records(visit.tables.get("annotators"))
    }
    for payment in payments:
        if payment.pseudonym:
            unrated = {"rater": payment.pseudonym, "votes": 0, "skips": 0, "excluded": payment.excluded}
            person = people.setdefault(payment.pseudonym, unrated)
            person["skips"] += payment.skips
            person["outcome"] = payment.outcome
    by_hand = {name for (name,) in visit.catalog.rows("SELECT name FROM participants WHERE excluded = 1")}
    for name, person in people.items():
        # Reports also leave out those who failed the attention checks, and no button undoes that.
        person["inattentive"], person["excluded"] = (
            person["excluded"] and name not in by_hand,
            name in by_hand,
        )
    return sorted(people.values(), key=lambda row: (not row.get("flags"), -row["votes"], row["rater"]))
