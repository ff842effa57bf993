"""How the numbers were made, from the settings: one line for a caption, and a paragraph for a paper."""

import numpy as np

from arena._analysis.claims.scores import deciding
from arena._analysis.crowd.sampled import is_sample, voters
from arena._analysis.judges.raters import tally
from arena._analysis.options import Options
from arena._analysis.reported_raters import reported_raters
from arena._analysis.tables import Tables
from arena._core.records import HUMANS, TRUTH
from arena._core.text import counted, listed
from arena._stats.arrays import BoolArray


def signature(tables: Tables) -> str:
    options = tables.options
    parts = [
        f"Critique Arena {tables.settings['version']}",
        f"method {options.method}",
        f"swap {options.swap}",
    ]
    parts.append(f"bootstrap {options.bootstrap}" if options.bootstrap else "analytic intervals")
    for setting, words in (
        (options.anytime, "anytime"),
        (options.crowd, f"crowd {options.crowd}"),
        (options.style_control, "style control"),
        (options.anchor, f"anchor {options.anchor}"),
        (options.holdout, f"holdout {options.holdout:g}"),
    ):
        if setting:
            parts.append(words)
    return ", ".join([*parts, f"panel {options.panel}", f"seed {options.seed}", *_selection(options)])


def _selection(options: Options) -> list[str]:
    parts = [f"where {column} is {' or '.join(values)}" for column, values in options.where.items()]
    for noun, names in (("critics", options.only_critics), ("raters", options.only_raters)):
        if names:
            parts.append(f"only the {noun} {listed(names, len(names))}")
    return parts


def methods(tables: Tables) -> str:
    """Empty where there is nothing to describe."""
    sentences = [*_scoring(tables), *_comparing(tables)]
    if len(tables.get("errors_found", overall=True)):
        sentences.append(
            "Recall is the share of known errors that a critic found. Precision is the errors found, over "
            "those "
            "and the points that match no known error. F1 pools all items, with an interval clustered by "
            "item. "
            "Critics are compared by F1 on the items that they share, with Holm's correction."
        )
    if len(tables.get("detection", overall=True)):
        sentences.append(
            "Informedness is the share of wrong answers that a critic called wrong, less the share of right "
            "ones, with Newcombe's interval."
        )
    if tables.get("detection", overall=True)["corrected"].any():
        sentences.append("People's labels correct the reader's two rates, by prediction-powered inference.")
    if len(tables.get("utility", overall=True)):
        sentences.append(
            "Lift is the share of answers that were right when revised with a critique, less the share when "
            "revised with none, paired by item, with Bonett and Price's interval and McNemar's exact test."
        )
    if not sentences:
        return ""
    selection = _selection(tables.options)
    if selection:
        sentences.append(f"The analysis takes a part of the data: {'; '.join(selection)}.")
    return " ".join([*sentences, f"We used Critique Arena {tables.settings['version']}."])


def _scoring(tables: Tables) -> list[str]:
    found = deciding(tables.evidence)
    if not found:
        return []
    own, labels = found[0], found[0].means.labels
    texts = counted(int(labels.size.sum()), own.sheet.target)
    sentences = [f"We took each system's {own.figure} on {texts}, by {own.whose(*own.order)}."]
    if own.means.helped.any():
        sentences.append(
            f"People labelled {len(labels.row):,} of them, and each system's mean was corrected apart, by "
            "prediction-powered inference."
        )
    anytime = ", and stay valid under repeated looks" * tables.options.anytime
    tests = " Tests of means are two-sided and paired on shared items, with Holm's correction."
    return [*sentences, f"Their intervals are 95%, clustered by item{anytime}.{tests * (len(own.order) > 1)}"]


def _comparing(tables: Tables) -> list[str]:
    evidence, options = tables.evidence, tables.options
    rows = evidence.stacked[1]
    if not len(rows):
        return []
    codes = evidence.stacked[0]
    if options.focus in evidence.critics:
        code = evidence.critics.index(options.focus)
        own = (rows.critic == code) | (rows.opponent == code)
        codes, rows = codes[own], rows.take(own)
    critics = len(np.union1d(rows.critic, rows.opponent))
    compared = f"{counted(critics, 'critic')} in pairs"
    if options.focus:
        compared = f"{options.focus} with {counted(max(critics - 1, 0), 'other critic')}"
    question = f' on the criterion "{evidence.criterion}"' if evidence.criterion else ""
    items = counted(len(np.unique(rows.item)), "item")
    took_part = np.bincount(codes, minlength=len(evidence.kinds)) > 0
    sentences = [f"We compared {compared}{question}, on {items}.", *_raters(tables, took_part)]
    if options.method == "elo":
        fit = "Ratings are sequential Elo, averaged over shuffles of the comparisons"
    else:
        fit = "Ratings come from a Bradley-Terry model"
    if options.style_control:
        fit += " that holds length, Markdown and politeness equal"
    if options.anchor:
        fit += f", with {options.anchor} fixed at 1000"
    weighed = [
        rater
        for rater, rows in reported_raters(evidence).items()
        if rows.weight is not None and rater != TRUTH
    ]
    if weighed:
        sentences.append(f"For {listed(weighed)}, the two orders of each pair were given equal weight.")
    sentences.append(f"A tie counts as half a win. {fit}.")
    intervals = (
        "Intervals are 95%, clustered by "
        f"{'item' if evidence.cluster_of is None else 'groups of related items'}"
    )
    if is_sample(evidence, len(voters(evidence))):
        intervals += ", and also by person for people's votes"
    if options.bootstrap:
        intervals += f"; those of ratings come from {options.bootstrap:,} resamples of the items"
    if options.anytime:
        intervals += "; they stay valid under repeated looks"
    family = f"the rivals of {options.focus}" if options.focus else "all pairs"
    sentences.append(f"{intervals}. Tests are two-sided, with Holm's correction over {family}.")
    return sentences


def _raters(tables: Tables, took_part: BoolArray) -> list[str]:
    """A sentence for each way of rating, naming the raters who rated so."""
    evidence = tables.evidence
    count = tally(evidence)
    strict = tables.options.swap == "strict"
    both = f"saw each pair in both orders, and {'a win needed both' if strict else 'we averaged the two'}"
    ways: dict[str, list[str]] = {}
    for code, (rater, kind) in enumerate(evidence.kinds.items()):
        if kind == "human" or not took_part[code]:
            continue
        if not count.verdicts[code]:
            way = "scored each text, and the better score won"
        elif count.both_orders[code] and not count.one_order[code]:
            way = both
        elif count.both_orders[code]:
            way = "saw some pairs in both orders and the rest in one"
        else:
            way = "gave one verdict on each pair"
        model = tables.settings["raters"].get(rater, {}).get("model")
        ways.setdefault(way, []).append(f"{rater} ({model})" if model and model != rater else rater)
    sentences = [
        f"The rater{'s' * (len(names) > 1)} {listed(names, 12)} {way}." for way, names in ways.items()
    ]
    people = evidence.is_human & took_part
    given = {"vote": count.verdicts[people].sum(), "score": count.scores[people].sum()}
    if people.any():
        amounts = listed([counted(int(number), noun) for noun, number in given.items() if number])
        sentences.append(
            f"People gave {amounts} in all, pooled as {HUMANS} ({counted(people.sum(), 'rater')})."
        )
    failed = int(count.failed_verdicts.sum() + count.failed_scores.sum())
    if failed:
        sentences.append(f"We left out {counted(failed, 'failed rating')}.")
    return sentences
