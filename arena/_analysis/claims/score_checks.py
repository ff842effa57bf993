"""The checks that a lead in mean scores must survive. Each gives a `Doubt` only if it overturns the lead."""

from collections.abc import Iterator

import numpy as np

from arena._analysis.agreement.annotators import standing_out
from arena._analysis.claims.claim import Doubt, Gap
from arena._analysis.claims.data_checks import differ
from arena._analysis.claims.judge_checks import TASTES, style
from arena._analysis.claims.lead import Lead
from arena._analysis.claims.standing import ENOUGH_LABELS, Standing, standing, standing_among
from arena._analysis.panel.pooled_scores import score_poolings
from arena._analysis.rankings.fits import fits
from arena._analysis.rankings.style import styles_of
from arena._analysis.scores.calibrated import calibrated_scores
from arena._analysis.scores.correction import REMEDY, known_features
from arena._analysis.scores.sheets import bounds_of, pool
from arena._core.records import CALIBRATED, CRITIQUES, HUMANS, PANEL
from arena._core.text import counted, listed, percent
from arena._stats.intervals import ALPHA, critical_value
from arena._stats.slopes import slopes

#: One person with this share of the labels leaves no choice of people to speak of.
_NEARLY_ALL = 0.8
_Z = float(critical_value(np.inf))
_LABEL_BOTH = "People's labels on a random sample of both would settle it."


def score_checks(
    own: Standing, mine: int, theirs: int, test: Gap, *, preference_only: bool
) -> Iterator[Doubt | None]:
    yield _failures(own, mine, theirs, test)
    yield _like_with_like(own, mine, theirs, test)
    yield _same_raters(own, mine, theirs, test)
    if own.is_by_people:
        yield _sample(own, mine, theirs)
        yield _people(own, mine, theirs)
    elif not preference_only:
        yield _better_evidence(own, mine, theirs) or _labels_of_one(own, mine, theirs, test)
        if own.sheet.target == "critique" and own.evidence.observations.has(CRITIQUES):
            lead = Lead(own.evidence, own.rater, mine, [theirs])
            is_paired = own.rater in fits(own.evidence) and lead.meets(theirs)
            yield style(lead) if is_paired else _style_apart(own, mine, theirs)


def _setback(other: Standing | None, mine: int, theirs: int) -> str | None:
    """What becomes of the lead in another standing, as a clause. None if it holds."""
    if other is None or not other.means.labels.count[[mine, theirs]].all():
        return "nothing compares them"
    test = other.test(mine, theirs)
    return None if test.low > 0 else _lead_is(other, test.difference)


def _lead_is(own: Standing, difference: float) -> str:
    return f"the lead is {'unsettled' if difference > 0 else 'gone'} ({own.show_gap(difference)})"


def _failures(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """The leader's failed texts and scores count as the worst, and the rival's failed scores as the best.

    People's labels stand for the texts that a judge failed on too, so those are no failures for `calibrated`.
    """
    sheet, evidence, pair = own.sheet, own.evidence, [mine, theirs]
    members = sheet.people if own.is_by_people else sheet.models if own.rater == PANEL else {"": own.marks}
    texts = np.setdiff1d(np.concatenate([marks.failed for marks in members.values()]), own.marks.given.text)
    failed = np.bincount(sheet.author[texts], minlength=len(sheet.authors))[pair]
    size, labels = own.means.labels.size[pair], own.means.labels.count[pair]
    # People leave blank what they were never asked. Only a few blanks, and mostly on one side, are failures.
    if own.is_by_people:
        is_blank = [np.repeat([1, 0], counts) for counts in zip(failed, labels, strict=True)]
        failed = failed * ((failed < labels).all() and differ(*is_blank))
    table, column = ("critiques", "critic") if sheet.target == "critique" else ("answers", "answerer")
    scored = "scores" if sheet.target == "critique" else "answer_scores"
    ((unwritten,),) = evidence.observations.rows(
        f"SELECT count(*) FROM (SELECT item_id FROM {table} WHERE {column} = $1 GROUP BY ALL "
        f"HAVING bool_and(status <> 'ok')) ANTI JOIN (FROM {scored} WHERE {column} = $1 "
        "AND status <> 'skipped') USING (item_id)",
        [sheet.authors[mine]],
    )
    if not (unwritten or failed.any()):
        return None
    counts = failed * size / labels + np.array([unwritten, 0])  # a label stands for several texts
    scores = own.sign * own.marks.given.score
    ends = np.array([0, 1] if own.marks.is_yes_or_no and own.sign > 0 else [scores.min(), scores.max()])
    moves = (ends - own.sign * own.means.mean[[mine, theirs]]) * counts / (size + counts)
    shift = float(moves[0] - moves[1])
    if test.low + shift > 0:
        return None
    what = [counted(unwritten, sheet.target)] * bool(unwritten) + [
        counted(int(failed.sum()), "score")
    ] * bool(failed.any())
    return Doubt(
        f"{listed(what)} failed, and with those counted against {test.critic} "
        f"{_lead_is(own, test.difference + shift)}",
        "Running the failed work again would settle it.",
    )


def _like_with_like(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """Where the two met different items, the lead must hold on those that they share."""
    sheet, evidence = own.sheet, own.evidence
    counted_texts = ~np.isnan(sheet.spread(own.marks))
    if own.rater == CALIBRATED:
        counted_texts = calibrated_scores(evidence)[sheet.target].texts
    pair = counted_texts & ((sheet.author == mine) | (sheet.author == theirs))
    shared = pair & (np.bincount(sheet.item, pair)[sheet.item] == 2)
    if shared.sum() == pair.sum():
        return None
    items = [sheet.item[pair & (sheet.author == code)] for code in (mine, theirs)]
    # Each system's answers are its own, and so is whether they are right.
    own_columns = () if sheet.target == "critique" and shared.any() else ("answer_model", "answer_correct")
    labelled = sheet.humans.marks.text if sheet.humans else np.empty(0, dtype=np.int64)
    known = known_features(evidence, sheet.item, labelled)
    features = {name: kind for name, kind in known.items() if name not in own_columns}
    column = next((name for name, kind in features.items() if differ(kind[items[0]], kind[items[1]])), None)
    there = standing_among(evidence, sheet, own.rater, sheet.humans, shared) if shared.any() else None
    setback = _setback(there, mine, theirs)
    is_smaller = (
        there is not None
        and there.has(test.critic, test.opponent)
        and there.test(mine, theirs).high < test.low
    )
    if not setback or not (column or is_smaller):
        return None
    on_shared = f"on the {counted(int(shared.sum()) // 2, 'item')} that they share {setback}"
    return Doubt(
        f"{test.critic} and {test.opponent} were scored on items that "
        f"differ{f' in {column}' if column else ''}, and {on_shared if shared.any() else 'they share none'}",
        "Scoring them on the same items would settle it.",
    )


def _same_raters(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """Where different raters scored the two, a lenient one must not be what makes the lead."""
    sheet, who = own.sheet, "people" if own.is_by_people else "judges"
    members = sheet.people if own.is_by_people else {}
    if own.rater == PANEL:
        panel = score_poolings(own.evidence)[sheet.target].pooling.raters
        members = {name: marks for name, marks in sheet.models.items() if name in panel}
    if len(members) < 2:
        return None
    given = [marks.given for marks in members.values()]
    rater = np.repeat(np.arange(len(given)), [len(marks.text) for marks in given])
    text, score = (np.concatenate([getattr(marks, name) for marks in given]) for name in ("text", "score"))
    is_mine, is_theirs = sheet.author[text] == mine, sheet.author[text] == theirs
    if not differ(rater[is_mine], rater[is_theirs]):
        return None
    rows = is_mine | is_theirs
    cause = f"{test.critic} and {test.opponent} were not scored by the same {who}"
    remedy = f"Having the same {who} score both would settle it."
    (gap,), (se,) = slopes(
        own.sign * score[rows], is_mine[rows, None], rater[rows], sheet.cluster[text[rows]]
    )
    if np.isnan(gap):  # people's intervals cover how lenient they happened to be
        return None if own.is_by_people else Doubt(cause, remedy)
    if _Z * se < gap or test.difference < gap + _Z * se:
        return None
    return Doubt(f"{cause}, and by those who scored both {_lead_is(own, gap)}", remedy)


def _style_apart(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """The check of style for two critics that share no item, from their scores and texts one by one."""
    sheet, marks = own.sheet, own.marks.given
    rows = np.isin(sheet.author[marks.text], [mine, theirs])
    text, score = marks.text[rows], own.sign * marks.score[rows]
    known, measures = styles_of(own.evidence, sheet.item[text], sheet.author[text])
    is_mine, score, cluster = sheet.author[text[known]] == mine, score[known], sheet.cluster[text[known]]
    if is_mine.all() or not is_mine.any():
        return None
    surplus = np.sign(np.round(measures[is_mine].mean(axis=0) - measures[~is_mine].mean(axis=0), 9))
    taste, taste_se = slopes(score, measures, is_mine.astype(np.int64), cluster)
    helps = surplus * taste > critical_value(np.inf, tests=len(surplus)) * taste_se
    if not helps.any():
        return None
    # A taste need not be a straight line, so texts are compared within tenths of the first such measure.
    first = measures[:, helps.argmax()]
    tenth = np.searchsorted(np.quantile(first, np.arange(1, 10) / 10), first)
    found = slopes(score, np.column_stack([is_mine, measures[:, helps]]), tenth, cluster)
    gap, se = (float(figure[0]) for figure in found)
    if gap > _Z * se:
        return None
    tastes = [TASTES[column][1 if surplus[column] > 0 else 2] for column in np.flatnonzero(helps)]
    setback = "nothing compares them" if np.isnan(gap) else _lead_is(own, gap)
    return Doubt(f"it favours {listed(tastes)} critiques, and at equal style {setback}", _LABEL_BOTH)


def _sample(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """People's lead must hold once their labels stand for all the texts. `calibrated` is weighted so."""
    calibrated = calibrated_scores(own.evidence).get(own.sheet.target)
    found = calibrated and calibrated.correction
    if own.rater != HUMANS or not found or not (found.unlike or found.by_grade):
        return None
    unlike = found.unlike or "some texts had a better chance of a label than others"
    if found.means is None:
        return Doubt(f"{unlike}, so the labels cannot speak for the rest", REMEDY)
    setback = _setback(standing(own.evidence, CALIBRATED), mine, theirs)
    return Doubt(f"{unlike}, and once that is weighted away {setback}", REMEDY) if setback else None


def _people(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """The lead must hold without those who stand out or gave nearly all labels, and for other people."""
    evidence, sheet, people = own.evidence, own.sheet, own.sheet.humans
    if people is None or len(people.names) < 2:
        return None
    crowd, remedy = people.crowd, "Labels by more people would settle it."
    behind = np.isin(sheet.author[people.marks.text[crowd.row]], [mine, theirs])
    share = np.bincount(crowd.person, crowd.share * behind) / (crowd.share @ behind)
    marked = [name for name in standing_out(evidence.whole) if name in people.names]
    suspects = [(marked, f"who {'stands' if len(marked) == 1 else 'stand'} out from the others")]
    if _NEARLY_ALL <= share.max() < 1 - 1e-9 and evidence.options.crowd != "fixed":
        suspects.append(([people.names[share.argmax()]], f"who gave {percent(share.max(), 0)} of the labels"))
    for group, who in suspects:
        if group:
            rest = pool({name: marks for name, marks in sheet.people.items() if name not in group})
            if setback := _setback(standing_among(evidence, sheet, own.rater, rest, None), mine, theirs):
                return Doubt(f"without {listed(group, 4)}, {who}, {setback}", remedy)
    if own.means.gaps.rests_on_few[mine, theirs]:
        return Doubt(
            "so few people gave the labels, and they differ so much, that others might not give it a lead",
            f"{remedy} To speak only of these, use --crowd fixed.",
        )
    return None


def _better_evidence(own: Standing, mine: int, theirs: int) -> Doubt | None:
    """People labelled at most one of the two, or they would decide. They may still show the judge to fail."""
    evidence, sheet = own.evidence, own.sheet
    calibrated = calibrated_scores(evidence).get(sheet.target)
    found = calibrated and calibrated.correction
    if found and not found.is_followed and len(found.labels.row) >= ENOUGH_LABELS:
        return Doubt("no judge is shown to follow people's labels better than chance", _LABEL_BOTH)
    for name in sheet.models:
        other = standing(evidence, name) if evidence.kinds[name] == "judge" else None
        if (
            other
            and name not in evidence.earlier_versions
            and other.has(*(sheet.authors[c] for c in (mine, theirs)))
        ):
            back = other.test(theirs, mine)
            if back.difference > 0 and back.p_value * len(sheet.models) < ALPHA:
                lead = other.show_gap(back.difference)
                return Doubt(f"the judge {name} puts {back.critic} ahead, by {lead}", _LABEL_BOTH)
    return None


def _labels_of_one(own: Standing, mine: int, theirs: int, test: Gap) -> Doubt | None:
    """Where people's labels refute the judge's figure for one of the two, the lead must hold with theirs."""
    evidence, sheet = own.evidence, own.sheet
    people = standing(evidence, CALIBRATED) or standing(evidence, HUMANS)
    if people is None or people.figure != own.figure:
        return None
    if bounds_of(evidence, HUMANS, sheet.target) != bounds_of(evidence, own.rater, sheet.target):
        return None
    for code, side in (mine, own.sign), (theirs, -own.sign):
        raw, mean = own.means.mean[code], people.means.mean[code]
        low, high = people.means.low[code], people.means.high[code]
        gap = test.difference + side * (mean - raw)
        is_refuted = raw > high if side > 0 else raw < low
        if is_refuted and gap <= np.hypot(test.difference - test.low, (high - low) / 2):
            return Doubt(
                f"people's labels put {sheet.authors[code]} at {own.show(mean)}, and with that figure "
                f"{_lead_is(own, gap)}",
                _LABEL_BOTH,
            )
    return None
