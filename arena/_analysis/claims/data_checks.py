"""The checks that any rater's preference must survive. Each gives a `Doubt` only if it overturns the lead."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from arena._analysis.agreement.annotators import standing_out
from arena._analysis.calibrated.vote_sample import vote_sample
from arena._analysis.claims.claim import Doubt
from arena._analysis.claims.failures import failures_against
from arena._analysis.claims.lead import Lead, among
from arena._analysis.comparisons import find, key_of
from arena._analysis.correctness.truth import missing_kind
from arena._analysis.crowd.sampled import crowd_behind, humans_without, single_votes, voters
from arena._analysis.item_features import item_features
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.pair_tests import pair_tests
from arena._analysis.rankings.position import in_one_order, is_unbalanced, with_equal_orders
from arena._core.records import HUMANS, PANEL, TRUTH
from arena._core.text import counted, listed, percent
from arena._stats.arrays import BoolArray, IntArray
from arena._stats.intervals import ALPHA, critical_value
from arena._stats.ratings.games import Games, chance
from arena._stats.ratings.lean import leans
from arena._stats.ratings.sandwich import gap_variance
from arena._stats.slopes import slopes

#: Two critics' items differ if this share of them would have to change category to match.
_UNLIKE = 0.15
#: One person with this share of the votes leaves no choice of people to speak of.
_NEARLY_ALL = 0.8
#: From this many people, the intervals cover the choice of people well enough.
_FEW_PEOPLE = 5
#: Chance imbalance in the orders is ignored if it can move a gap by under this many standard errors.
_NEGLIGIBLE = 0.25
_BOTH_ORDERS = (
    "Judging both orders would settle it. If the order was in fact shuffled, say so with --shuffled."
)


def position(lead: Lead) -> Doubt | None:
    """The lead must hold with the two orders weighed equally."""
    rows, n = lead.rows, len(lead.evidence.critics)
    if rows.order is None or lead.evidence.kinds.get(lead.rater) == "scorer":
        return None
    who = "the panel" if lead.rater == PANEL else "people" if lead.is_by_people else lead.rater
    games = lead.games
    seen = games.played.sum(axis=1)
    first = games.per_critic(games.weights * rows.order) / np.maximum(seen, 1e-9)
    always = np.where(np.abs(first) > 1 - 1e-9, np.sign(first), 0)
    if (
        not lead.is_by_people
        and always[lead.critic]
        and (always[list(lead.rivals)] != always[lead.critic]).any()
    ):
        place = "first" if always[lead.critic] > 0 else "second"
        return Doubt(
            f"{who} only ever saw {lead.name} {place}, so that may be a liking for the position", _BOTH_ORDERS
        )
    if not is_unbalanced(rows, n) and _too_small_to_matter(lead, np.abs(first).tolist()):
        return None
    games = lead.games_of(with_equal_orders(rows, n))
    fixed = in_one_order(rows, n)
    # People are taken to be free of position, unless their other votes show that they are not.
    if (fixed & rows.involve(lead.critic)).any() and (
        not lead.is_by_people or abs(leans(lead.games, rows.order[:, None])[0]) > critical_value(np.inf)
    ):
        # Other pairs may show what the first position is worth. If none does, the fit credits the position.
        games = replace(games, covariates=np.column_stack([games.features, rows.order]))
    setback = lead.setback(games, lead.crowd)
    cause = f"{who} did not see the two orders equally often, and once they weigh the same {setback}"
    return Doubt(cause, _BOTH_ORDERS) if setback else None


def _too_small_to_matter(lead: Lead, imbalance: list[float]) -> bool:
    order = lead.rows.order
    assert order is not None
    bias = abs(order @ (2 * lead.rows.outcome - 1)) / max(float(order @ order), 1e-9)
    se = fits(lead.evidence)[lead.rater].fit.gap_errors[0][lead.critic]
    return all(
        2 * bias * max(imbalance[lead.critic], imbalance[rival]) < _NEGLIGIBLE * se[rival]
        for rival in lead.rivals
    )


def failures(lead: Lead) -> Doubt | None:
    """The lead must hold with every failed critique and verdict counted against it."""
    found = failures_against(lead)
    if found is None:
        return None
    # A failure between two rivals can go to only one of them at a time.
    for each in [lead, *(replace(lead, rivals=[rival]) for rival in _within_reach(lead, found.games))]:
        own = found if each is lead else failures_against(each) or found
        games = lead.games.followed_by(own.games)
        if lead.games.covariates is not None:
            games = replace(games, covariates=np.pad(lead.games.covariates, ((0, len(own.games)), (0, 0))))
        setback = lead.setback(games, lead.crowd, each.rivals)
        if setback:
            cause = f"{own.what}, and with those counted against {lead.name} {setback}"
            return Doubt(cause, "Running the failed work again would settle it.")
    return None


def _within_reach(lead: Lead, failed: Games) -> list[int]:
    """The rivals who might close the gap if they won all their failed comparisons with other rivals."""
    between = failed.take((failed.critic != lead.critic) & (failed.opponent != lead.critic)).played.sum(
        axis=1
    )
    if len(lead.rivals) < 2:
        return []
    fit, wins = fits(lead.evidence)[lead.rater].fit, lead.games.wins
    # The most that a critic's log-odds of winning can move, doubled to be safe.
    gain, loss = (np.log1p(failed.played.sum(axis=1) / (wins.sum(axis=side) + 0.5)) for side in (1, 0))
    margin = fit.gap[lead.critic] - 3 * fit.gap_errors[0][lead.critic] - 2 * (gain + loss[lead.critic])
    return [rival for rival in lead.rivals if between[rival] and margin[rival] < 0]


def like_with_like(lead: Lead) -> Doubt | None:
    """Where two critics met different kinds of item, the lead must hold on the items that they share."""
    rivals = [rival for rival in lead.rivals if lead.overall or not lead.meets(rival)]
    if not rivals or len(lead.evidence.critics) == 2:
        return None
    rows, features = lead.rows, item_features(lead.evidence)

    def items_of(critic: int) -> BoolArray:
        return np.bincount(rows.item[rows.involve(critic)], minlength=len(lead.evidence.item_ids)) > 0

    mine = items_of(lead.critic)
    for rival in rivals:
        if not features and lead.meets(rival):
            continue
        theirs = items_of(rival)
        name, shared = lead.evidence.critics[rival], mine & theirs
        column = next((name for name, kind in features.items() if differ(kind[mine], kind[theirs])), None)
        if column is None and (lead.meets(rival) or not _unshared_items_help(lead, rival, shared)):
            continue
        setback = lead.setback(*among(lead.games, lead.crowd, shared[rows.item]), [rival])
        if setback:
            there = f"on the {counted(int(shared.sum()), 'item')} that they share {setback}"
            return Doubt(
                f"{lead.name} and {name} were rated on items that differ in {column or 'difficulty'}, and "
                f"{there if shared.any() else 'they share none'}",
                "Comparing them on the same items would settle it.",
            )
    return None


def _unshared_items_help(lead: Lead, rival: int, shared: BoolArray) -> bool:
    """Whether the leader does better on its other items, or the rival worse, against like opponents."""
    for critic, sign in (lead.critic, 1), (rival, -1):
        own = lead.rows.take(lead.rows.involve(critic))
        opponent = own.critic + own.opponent - critic
        (gain,), (se,) = slopes(own.outcome_for(critic), ~shared[own.item, None], opponent, own.cluster)
        if sign * gain > critical_value(np.inf) * se:
            return True
    return False


def differ(mine: IntArray, theirs: IntArray) -> bool:
    """Whether two sets of items, given by their codes in one column, differ widely and beyond chance."""
    size = int(max(mine.max(initial=0), theirs.max(initial=0))) + 1
    counts = np.array([np.bincount(levels, minlength=size) for levels in (mine, theirs)])
    counts = counts[:, counts.sum(axis=0) > 0]
    totals = counts.sum(axis=1, keepdims=True)
    if not totals.all() or np.abs(np.diff(counts / totals, axis=0)).sum() / 2 < _UNLIKE:
        return False
    expected = totals * counts.sum(axis=0) / totals.sum()
    return bool(chdtrc(counts.shape[1] - 1, np.sum((counts - expected) ** 2 / expected)) < ALPHA)


def head_to_head(lead: Lead) -> Doubt | None:
    """No rival may beat the leader beyond chance, or hold its own far better than the ratings allow."""
    evidence = lead.evidence
    tests = pair_tests(evidence).get(HUMANS if lead.is_by_people else lead.rater)
    if not lead.overall or tests is None or evidence.options.style_control:
        return None
    rivals = np.array(lead.rivals)
    row = find(key_of(0, np.minimum(rivals, lead.critic), np.maximum(rivals, lead.critic)), tests.key)
    rivals, row = rivals[row >= 0], row[row >= 0]
    theirs = np.where(rivals < lead.critic, tests.win_rate[row], 1 - tests.win_rate[row])
    least = np.where(rivals < lead.critic, tests.low[row], 1 - tests.high[row])
    reach = (theirs - least) * critical_value(np.inf, tests=len(lead.rivals)) / critical_value(np.inf)
    fitted = chance(fits(evidence)[lead.rater].fit.gap[rivals, lead.critic])
    is_settled = tests.p_alone[row] < ALPHA
    beating = np.where(is_settled, theirs > 0.5, theirs - reach > fitted)
    if not beating.any():
        return None
    worst = int(np.where(beating, theirs, -1).argmax())
    rival, met = (
        evidence.critics[rivals[worst]],
        counted(int(tests.counts[:, row[worst]].sum()), "comparison"),
    )
    return Doubt(
        f"{rival} is ahead of it head to head, with a win rate of {percent(theirs[worst])} in {met}"
        if theirs[worst] > 0.5
        else f"against {rival} it wins only {percent(1 - theirs[worst])} of {met}",
        "No one scale fits these critics: quote the head-to-head of the pair that matters to you.",
    )


def sample(lead: Lead) -> Doubt | None:
    """People's lead must hold once their votes stand for all the comparisons. `calibrated` is weighted so."""
    humans = lead.evidence.humans
    if lead.rater != HUMANS or humans is None or not (found := vote_sample(lead.evidence)).uneven:
        return None
    unlike = f"the voted comparisons differ from the rest in {listed(found.uneven[:2])}"
    remedy = "Votes on a random sample of all the comparisons would settle it."
    if found.weight is None:
        return Doubt(f"{unlike}, so the votes cannot speak for the rest", remedy)
    weight = lead.games.weights * found.weight[find(lead.rows.key, humans.key)]
    setback = lead.setback(replace(lead.games, weight=weight), lead.crowd)
    return Doubt(f"{unlike}, and once that is weighted away {setback}", remedy) if setback else None


def people(lead: Lead) -> Doubt | None:
    """The lead must hold without those who stand out, and without someone who cast nearly all the votes."""
    evidence, humans = lead.evidence, lead.evidence.humans
    if not lead.is_by_people or humans is None or len(names := voters(evidence)) < 2:
        return None
    votes, marked = single_votes(evidence), [name for name in standing_out(evidence.whole) if name in names]
    own = humans.involve(lead.critic)[votes.row]
    share = np.bincount(votes.person, votes.share * own) / max(float(votes.share @ own), 1e-9)
    suspects = [(marked, f"who {'stands' if len(marked) == 1 else 'stand'} out from the other voters")]
    if _NEARLY_ALL <= share.max() < 1 - 1e-9 and evidence.options.crowd != "fixed":
        suspects.append(([names[share.argmax()]], f"who cast {percent(share.max(), 0)} of the votes"))
    for group, who in suspects:
        if not group:
            continue
        gone = np.isin(names, group)
        rows = humans_without(evidence, gone)
        rows = rows.take(find(rows.key, lead.rows.key) >= 0)
        rows = rows if lead.rows.weight is None else with_equal_orders(rows, len(evidence.critics))
        setback = lead.setback(lead.games_of(rows), crowd_behind(evidence, HUMANS, rows, gone))
        if setback:
            return Doubt(
                f"without {listed(group, 4)}, {who}, {setback}", "Votes by more people would settle it."
            )
    return None


def same_people(lead: Lead) -> Doubt | None:
    """Two critics that never met must not each have a few voters of their own, who may be lenient."""
    evidence, humans = lead.evidence, lead.evidence.humans
    if not lead.is_by_people or humans is None:
        return None
    votes = single_votes(evidence)

    def voters_on(critic: int) -> IntArray:
        return np.flatnonzero(np.bincount(votes.person[humans.involve(critic)[votes.row]]))

    mine = voters_on(lead.critic)
    for rival in (rival for rival in lead.rivals if not lead.games.played[lead.critic, rival]):
        theirs = voters_on(rival)
        if 0 < min(len(mine), len(theirs)) < _FEW_PEOPLE - 1 and not np.isin(mine, theirs).any():
            return Doubt(
                f"{lead.name} and {evidence.critics[rival]} never met, and nobody voted on both",
                "Votes on both by the same people would settle it.",
            )
    return None


def other_people(lead: Lead) -> Doubt | None:
    """A few people may share a taste by luck, so the lead must pass Student's test on the people alone."""
    fit = fits(lead.evidence)[lead.rater].fit
    if fit.people is None:
        return None
    rivals = np.array(lead.rivals)
    se = np.sqrt(gap_variance(fit.people.by_person)[lead.critic, rivals])
    df = np.minimum(fit.people.df[lead.critic], fit.people.df[rivals])
    doubted = (df < _FEW_PEOPLE - 1) & (np.abs(fit.gap[lead.critic, rivals]) < critical_value(df) * se)
    if not doubted.any():
        return None
    over = f" over {lead.evidence.critics[rivals[doubted][0]]}" if len(rivals) > 1 else ""
    return Doubt(
        f"so few people cast the votes, and they differ so much, that others might not give it a lead{over}",
        "Votes by more people would settle it. To speak only of these, use --crowd fixed.",
    )


def both_kinds_of_answer(lead: Lead) -> Doubt | None:
    """With only wrong answers, to accuse everything wins by `truth`. With only right ones, to praise does."""
    if lead.rater != TRUTH or lead.is_by_model:
        return None
    missing = missing_kind(lead.evidence, lead.critic, lead.rivals)
    if missing is None:
        return None
    habit = "accuse" if missing == "right" else "praise"
    return Doubt(
        f"no {missing} answer was judged, so a critic that {habit}s everything would do as well",
        f"Adding {missing} answers would settle it.",
    )


DATA_CHECKS = (
    position,
    failures,
    like_with_like,
    head_to_head,
    sample,
    people,
    same_people,
    other_people,
    both_kinds_of_answer,
)
