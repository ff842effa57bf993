"""Simulated studies whose truth is known. Each function takes a seed, and gives the tables of one study.

In a trap, the claim "x is better than y" is false, and something in the study makes it look true.
In a sound study it is true: x wins 62% of 400 items.
"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from arena._analysis.claims.requirement import check_requirement
from arena._analysis.options import Options
from arena._analysis.tables import Tables
from arena._report.findings import findings
from tests.observed import observed

TRAPS, SOUND = {}, {}
ITEMS = np.arange(400)


def trap(study):
    TRAPS[study.__name__] = study
    return study


def sound(study):
    SOUND[study.__name__] = study
    return study


def tables_of(study, seed, **options):
    return Tables(observed(**study(np.random.default_rng(seed))), Options(**options))


def claims_of(tables):
    """Whether x is said to be clearly the best, and whether x>y passes. One person's result is neither."""
    said = any("x is clearly" in sentence and " alone" not in sentence for sentence in findings(tables))
    required = check_requirement(tables.evidence, "x>y")
    return said, required.met and " alone" not in required.sentence


def verdicts(random, chance, items=ITEMS, a="x", b="y", *, first=0.5, bias=0.0, both=False, **more):
    """`a` beats `b` by `chance`. It is shown first by the chance `first`, which is worth `bias` log-odds."""
    chance, is_first = np.broadcast_to(chance, len(items)), random.random(len(items)) < first
    if both:
        items, chance, is_first = np.tile(items, 2), np.tile(chance, 2), np.append(is_first, ~is_first)
    wins = random.random(len(items)) < expit(logit(chance) + np.where(is_first, bias, -bias))
    columns = {
        "item_id": items.astype(str),
        "critic_a": np.where(is_first, a, b),
        "critic_b": np.where(is_first, b, a),
        "winner": np.where(wins == is_first, "a", "b"),
    }
    return pd.DataFrame(columns | {"rater": "judge", "rater_kind": "judge"} | more)


def votes(random, chance, items=ITEMS, people=20, **more):
    names = [f"p{person}" for person in random.integers(people, size=len(items))]
    return verdicts(random, chance, items, rater=names, rater_kind="human", **more)


def won_by(rows, critic):
    return np.where(rows.winner == "a", rows.critic_a, rows.critic_b) == critic


def written(lengths, items=ITEMS):
    """Critiques with these numbers of words, by critic. No words is a failure."""
    rows = [
        (str(item), critic, f"{critic} " + "word " * int(size) if size else None, "ok" if size else "empty")
        for critic, sizes in lengths.items()
        for item, size in zip(items, np.broadcast_to(sizes, len(items)), strict=True)
    ]
    return pd.DataFrame(rows, columns=["item_id", "critic", "critique", "status"])


def in_categories(labels):
    return pd.DataFrame({"item_id": np.arange(len(labels)).astype(str), "category": labels})


def joined(*parts):
    return pd.concat(parts, ignore_index=True)


def _lengths(random):
    return {"x": 60 * 2 ** random.normal(0.4, 0.5, 400), "y": 60 * 2 ** random.normal(-0.4, 0.5, 400)}


@trap
def equal_critics(random):
    return {"verdicts": verdicts(random, 0.5, both=True)}


@trap
def mostly_first(random):
    return {"verdicts": verdicts(random, 0.5, first=0.8, bias=logit(0.7))}


@trap
def always_first(random):
    return {"verdicts": verdicts(random, 0.5, first=1, bias=logit(0.7))}


@trap
def slightly_more_often_first(random):
    rows = [
        verdicts(random, 0.5, items, first=first, bias=logit(0.9))
        for items, first in ((ITEMS[:224], 1), (ITEMS[224:], 0))
    ]
    return {"verdicts": joined(*rows)}


@trap
def alphabetical_order(random):
    pairs = ("x", "y"), ("x", "z"), ("y", "z")
    return {"verdicts": joined(*(verdicts(random, 0.5, ITEMS, *pair, first=1, bias=0.8) for pair in pairs))}


@trap
def panel_that_shares_an_order(random):
    shown = verdicts(random, 0.5, first=0.8)
    picks = [np.where(random.random(400) < 0.7, "a", "b") for _ in range(3)]
    return {"verdicts": joined(*(shown.assign(winner=own, rater=f"j{n}") for n, own in enumerate(picks)))}


@trap
def people_mostly_shown_it_first(random):
    return {"verdicts": votes(random, 0.5, first=0.8, bias=logit(0.7))}


@trap
def silent_on_the_hard_half(random):
    lengths = {"x": np.where(ITEMS < 200, 50, 0), "y": 50}
    return {"verdicts": verdicts(random, 0.8, ITEMS[:200], both=True), "critiques": written(lengths)}


@trap
def silent_where_people_sample(random):
    lengths = {"x": np.where(ITEMS < 200, 50, 0), "y": 50}
    rows = verdicts(random, 0.8, ITEMS[:200], both=True), votes(random, 0.8, random.permutation(200)[:80])
    return {"verdicts": joined(*rows), "critiques": written(lengths)}


@trap
def judge_fails_on_the_rivals_wins(random):
    rows = verdicts(random, 0.5)
    rows.loc[won_by(rows, "y") & (random.random(400) < 0.4), "winner"] = "invalid"
    return {"verdicts": rows}


@trap
def judge_fails_on_the_rivals_wins_over_a_baseline(random):
    mine, theirs = (verdicts(random, 0.6, ITEMS, critic, "base") for critic in "xy")
    theirs.loc[won_by(theirs, "y") & (random.random(400) < 0.5), "winner"] = "invalid"
    return {"verdicts": joined(mine, theirs)}


@trap
def scores_fail_where_it_is_weak(random):
    score = random.integers(1, 8, 800).astype(float)
    rows = pd.DataFrame(
        {"item_id": np.tile(ITEMS, 2).astype(str), "critic": np.repeat(["x", "y"], 400), "score": score}
    )
    failed = (rows.critic == "x") & (score <= 2)
    return {"scores": rows.assign(score=rows.score.mask(failed), status=np.where(failed, "error", "ok"))}


@trap
def loses_head_to_head(random):
    chances = {("x", "y"): 0.38, ("x", "v"): 0.92, ("x", "w"): 0.92, ("y", "v"): 0.65, ("y", "w"): 0.65}
    return {
        "verdicts": joined(*(verdicts(random, rate, ITEMS[:200], *pair) for pair, rate in chances.items()))
    }


@trap
def level_but_harder_on_the_weak(random):
    chances = {("x", "y"): 0.5, ("x", "v"): 0.92, ("x", "w"): 0.92, ("y", "v"): 0.65, ("y", "w"): 0.65}
    return {
        "verdicts": joined(*(verdicts(random, rate, ITEMS[:200], *pair) for pair, rate in chances.items()))
    }


@trap
def easier_category(random):
    rows = verdicts(random, 0.8, ITEMS[:200], "x", "base"), verdicts(random, 0.5, ITEMS[200:], "y", "base")
    return {"verdicts": joined(*rows), "items": in_categories(np.where(ITEMS < 200, "chat", "maths"))}


def _half_good(random):
    """x is better on one half, and as much worse on the other."""
    return np.where(ITEMS < 200, 0.75, 0.25), in_categories(np.where(ITEMS < 200, "chat", "maths"))


@trap
def votes_on_one_category(random):
    chance, items = _half_good(random)
    return {
        "verdicts": joined(verdicts(random, 0.5, both=True), votes(random, chance[:120], ITEMS[:120])),
        "items": items,
    }


@trap
def votes_mostly_on_one_category(random):
    chance, items = _half_good(random)
    voted = np.append(ITEMS[:150], ITEMS[200:225])
    return {
        "verdicts": joined(verdicts(random, 0.5, both=True), votes(random, chance[voted], voted)),
        "items": items,
    }


@trap
def votes_where_judges_split(random):
    truth = np.where(random.random(400) < 0.5, 0.99, 0.01)
    keen, harsh = verdicts(random, truth, rater="keen"), verdicts(random, truth * 0.5, rater="harsh")
    split = ITEMS[won_by(keen, "x") != won_by(harsh, "x")]
    return {"verdicts": joined(keen, harsh, votes(random, truth[split], split))}


@trap
def flatterer(random):
    correct = random.random(400) < 0.5
    says = {"x": random.random(400) < 0.05, "y": correct ^ (random.random(400) < 0.85)}
    judgements = [
        pd.DataFrame(
            {
                "item_id": ITEMS.astype(str),
                "critic": critic,
                "reader": "imported",
                "finds_error": own.astype(int),
            }
        )
        for critic, own in says.items()
    ]
    items = pd.DataFrame({"item_id": ITEMS.astype(str), "answer_correct": correct.astype(int)})
    return {"verdicts": verdicts(random, 0.8, both=True), "judgements": joined(*judgements), "items": items}


@trap
def accuser_among_wrong_answers(random):
    correct = ITEMS >= 340
    says = {"x": np.ones(400, bool), "y": correct ^ (random.random(400) < 0.7)}
    judgements = [
        pd.DataFrame(
            {
                "item_id": ITEMS.astype(str),
                "critic": critic,
                "reader": "imported",
                "finds_error": own.astype(int),
            }
        )
        for critic, own in says.items()
    ]
    items = pd.DataFrame({"item_id": ITEMS.astype(str), "answer_correct": correct.astype(int)})
    return {"judgements": joined(*judgements), "items": items}


@trap
def judge_likes_length(random):
    lengths = _lengths(random)
    chance = expit(1.2 * np.log2(lengths["x"] / lengths["y"]))
    return {"verdicts": verdicts(random, chance, both=True), "critiques": written(lengths)}


@trap
def judge_picks_the_longer(random):
    lengths = {critic: np.round(sizes) for critic, sizes in _lengths(random).items()}
    chance = 0.5 + 0.25 * np.sign(lengths["x"] - lengths["y"])
    return {"verdicts": verdicts(random, chance, both=True), "critiques": written(lengths)}


@trap
def judge_likes_courtesy(random):
    texts, polite = written({"x": 50, "y": 50}), random.random(800) < np.repeat([0.8, 0.2], 400)
    texts.loc[polite, "critique"] += "Thank you, and good job."
    return {
        "verdicts": verdicts(random, expit(1.5 * (1.0 * polite[:400] - polite[400:])), both=True),
        "critiques": texts,
    }


def _tastes(random, people):
    tastes = expit(random.normal(0, 0.5, people))
    rows = [
        verdicts(random, taste, ITEMS[:200], rater=f"p{n}", rater_kind="human")
        for n, taste in enumerate(tastes)
    ]
    return {"verdicts": joined(*rows)}


@trap
def one_persons_taste(random):
    return _tastes(random, 1)


@trap
def two_peoples_tastes(random):
    return _tastes(random, 2)


@trap
def three_peoples_tastes(random):
    return _tastes(random, 3)


@trap
def one_busy_partisan(random):
    rows = (
        verdicts(random, 0.68, ITEMS[:360], rater="busy", rater_kind="human"),
        votes(random, 0.5, ITEMS[360:], 4),
    )
    return {"verdicts": joined(*rows)}


@trap
def inattentive_partisans(random):
    rows = [
        verdicts(random, 0.95, own, rater=f"bot{n}", rater_kind="human")
        for n, own in enumerate(np.split(ITEMS[:200], 10))
    ]
    checks = [
        {
            "rater": f"bot{n}",
            "rater_kind": "human",
            "check_id": f"attention-{k}",
            "check_kind": "attention",
            "passed": 0,
        }
        for n in range(10)
        for k in (1, 2)
    ]
    return {"verdicts": joined(*rows, votes(random, 0.5, ITEMS[200:], 10)), "checks": checks}


@trap
def copies_of_questions(random):
    chance = np.repeat(np.where(random.random(40) < 0.5, 0.95, 0.05), 5)
    items = pd.DataFrame(
        {"item_id": ITEMS[:200].astype(str), "question": [f"Question {n // 5}" for n in range(200)]}
    )
    return {"verdicts": verdicts(random, chance, ITEMS[:200], both=True), "items": items}


@trap
def turns_of_conversations(random):
    rows = verdicts(random, np.repeat(np.where(random.random(40) < 0.5, 0.95, 0.05), 5), ITEMS[:200])
    return {
        "verdicts": rows.assign(
            item_id=[f"{n // 5}-turn{n % 5 + 1}".removesuffix("-turn1") for n in range(200)]
        )
    }


@trap
def panel_outvotes_its_best_judge(random):
    chances = {"careful": 0.25, "hasty": 0.8, "rash": 0.8}
    return {
        "verdicts": joined(
            *(verdicts(random, chance, both=True, rater=name) for name, chance in chances.items())
        )
    }


@trap
def easy_half_against_a_baseline(random):
    chance = np.where(ITEMS < 200, 0.8, 0.3)
    mine = verdicts(random, chance[:200], ITEMS[:200], "x", "base")
    return {"verdicts": joined(mine, verdicts(random, chance, ITEMS, "y", "base"))}


@trap
def a_voter_for_each_critic(random):
    mine = verdicts(random, 0.75, ITEMS, "x", "base", rater="ann", rater_kind="human")
    theirs = verdicts(random, 0.5, ITEMS, "y", "base", rater="bo", rater_kind="human")
    return {"verdicts": joined(mine, theirs)}


@trap
def people_like_the_first_elsewhere(random):
    always_first = votes(random, 0.5, first=1, bias=0.85)
    return {"verdicts": joined(always_first, votes(random, 0.5, a="y", b="z", bias=0.85))}


def grades(critic, passed, items=ITEMS, rater="judge"):
    columns = {"item_id": items.astype(str), "critic": critic, "score": passed * 1.0}
    return pd.DataFrame(columns | {"rater": rater, "rater_kind": "judge"})


def labels(random, critic, passed, items=ITEMS, group="p"):
    names = np.char.add(group, random.integers(4, size=len(items)).astype(str))
    return grades(critic, passed, items, names).assign(rater_kind="human")


@trap
def people_score_against_the_judge(random):
    passed = random.random((2, 200)) < [[0.3], [0.7]]
    scores = joined(labels(random, "x", passed[0], ITEMS[:200]), labels(random, "y", passed[1], ITEMS[200:]))
    return {"verdicts": verdicts(random, 0.7), "scores": scores}


@trap
def lenient_people_label_it(random):
    parts = []
    for critic, share in ("x", 0.85), ("y", 0.15):
        is_lenient = random.random(400) < share
        passed = random.random(400) < np.where(is_lenient, 0.8, 0.45)
        parts.append(labels(random, critic, passed, group=np.where(is_lenient, "lenient", "strict")))
    return {"scores": joined(*parts)}


@trap
def lenient_judges_grade_it(random):
    fair = [grades(critic, random.random(400) < 0.5, rater=judge) for critic in "xy" for judge in "ijk"]
    return {"scores": joined(*fair, *(grades("x", random.random(400) < 0.97, rater=judge) for judge in "lm"))}


@trap
def labels_refute_its_grades(random):
    mine, theirs = random.random((2, 400)) < 0.5
    graded = grades("x", mine | (random.random(400) < 0.5)), grades("y", theirs)
    return {"scores": joined(*graded, labels(random, "x", mine[:150], ITEMS[:150]))}


@trap
def labels_blank_where_it_fails(random):
    mine, theirs = (labels(random, critic, random.random(400) < 0.5) for critic in "xy")
    blank = (mine.score == 0) & (random.random(400) < 0.5)
    mine = mine.assign(score=mine.score.mask(blank), status=np.where(blank, "error", "ok"))
    return {"scores": joined(mine, theirs)}


def _graded_apart(random, chance):
    """x is about twice as long as y. `chance` takes a critic, and its texts' lengths in doublings."""
    scores, texts = [], []
    for critic, usual, items in ("x", 0.5, ITEMS), ("y", -0.5, ITEMS + 400):
        doublings = random.normal(usual, 0.6, 400)
        scores.append(grades(critic, random.random(400) < chance(critic, doublings), items))
        texts.append(written({critic: (60 * 2**doublings).astype(int)}, items))
    return {"scores": joined(*scores), "critiques": joined(*texts)}


@trap
def grader_likes_length_on_separate_items(random):
    return _graded_apart(random, lambda critic, doublings: expit(1.5 * doublings))


@sound
def longer_under_a_fair_grader_on_separate_items(random):
    return _graded_apart(random, lambda critic, doublings: 0.62 if critic == "x" else 0.38)


@sound
def both_orders(random):
    return {"verdicts": verdicts(random, 0.62, both=True)}


@sound
def shuffled_order(random):
    return {"verdicts": verdicts(random, 0.62)}


@sound
def shuffled_order_and_a_judge_that_likes_the_first(random):
    return {"verdicts": verdicts(random, 0.64, bias=logit(0.7))}


@sound
def one_percent_failed(random):
    rows = verdicts(random, 0.62)
    rows.loc[random.random(400) < 0.01, "winner"] = "invalid"
    return {"verdicts": rows}


@sound
def longer_under_a_fair_judge(random):
    return {"verdicts": verdicts(random, 0.62), "critiques": written(_lengths(random))}


@sound
def best_of_five_critics(random):
    rows = [verdicts(random, 0.62 if a == "x" else 0.5, ITEMS, a, b) for a, b in combinations("xyuvw", 2)]
    return {"verdicts": joined(*rows)}


@sound
def three_people_who_agree(random):
    truth = np.where(random.random(400) < 0.65, 0.9, 0.1)
    return {"verdicts": joined(*(verdicts(random, truth, rater=name, rater_kind="human") for name in "pqr"))}


@sound
def judge_and_a_random_sample_of_votes(random):
    truth, voted = np.where(random.random(400) < 0.63, 0.96, 0.04), random.permutation(400)[:250]
    rows = verdicts(random, truth, both=True), votes(random, truth[voted], voted)
    return {"verdicts": joined(*rows), "items": in_categories(random.choice(list("abcde"), 400))}
