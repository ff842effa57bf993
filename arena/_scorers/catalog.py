"""From a metric's name to its `Metric`, one function for each way of computing."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import cache, partial
from typing import Any

from arena._config.scorers import ScorerSection
from arena._core.errors import ArenaError
from arena._models.call import Ask, Call, CallError
from arena._models.embedded.loader import LOADING, load
from arena._scorers import choice, graded, heuristic, semantic
from arena._scorers.graded import Grader
from arena._scorers.sample import Metric, Sample, Score
from arena._scorers.semantic import Embedder


class ScorerResources:
    """One thread for all metrics that are computed in this process, and the models that they share."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "arena-scorers")
        self.model = cache(load)

    def metric(self, needs: tuple[str, ...], compute: Callable[[Sample], float | Score]) -> Metric:
        fatal: ArenaError | None = None
        loaded = False  # a metric's libraries load with its first sample

        def attempt(sample: Sample) -> Score:
            nonlocal fatal, loaded
            if fatal:  # the samples already queued must not each try the same download
                raise fatal
            try:
                with nullcontext() if loaded else LOADING:
                    loaded = True
                    found = compute(sample)
            except ArenaError as error:
                fatal = error
                raise
            except (ArithmeticError, MemoryError, RuntimeError, ValueError) as error:
                raise CallError(f"{type(error).__name__}: {error}") from None
            return found if isinstance(found, Score) else Score(found)

        async def score(sample: Sample, _: Ask) -> Score:
            return await asyncio.get_running_loop().run_in_executor(self._thread, attempt, sample)

        return Metric(needs, score)


_WITH_REFERENCE = ("output", "reference")


def computed(section: ScorerSection, resources: ScorerResources, model: str = "") -> Metric:
    """A metric that makes no call. Its libraries and its model load with its first sample."""
    metric, measure = str(section.metric), section.measure
    suffix = metric.removeprefix("rouge_")
    order = int(suffix) if suffix.isdigit() else None
    stemmer = partial(heuristic.stemmer, section.language)
    encoder = partial(resources.model, model, "encoder")
    default_layer = semantic.BERTSCORE_LAYERS.get(model.rpartition("/")[2])
    layer = default_layer if section.layer is None else section.layer

    def cross_entropy(sample: Sample) -> float:
        return float(resources.model(model, "surprise").cross_entropy(sample.output.strip()))

    metrics: dict[str, tuple[tuple[str, ...], Callable[[Sample], float | Score]]] = {
        "length": (("output",), heuristic.length),
        "valid_json": (("output",), heuristic.valid_json),
        "exact_match": (_WITH_REFERENCE, heuristic.exact_match),
        "rouge_N": (_WITH_REFERENCE, lambda sample: heuristic.rouge(sample, order, measure)),
        "rouge_l": (_WITH_REFERENCE, lambda sample: heuristic.rouge(sample, None, measure)),
        "bleu": (_WITH_REFERENCE, heuristic.bleu),
        "wer": (_WITH_REFERENCE, heuristic.wer),
        "meteor": (_WITH_REFERENCE, lambda sample: heuristic.meteor(sample, stemmer(), heuristic.wordnet())),
        "meteor_no_synonyms": (_WITH_REFERENCE, lambda sample: heuristic.meteor(sample, stemmer())),
        "bertscore": (_WITH_REFERENCE, lambda sample: semantic.bertscore(sample, encoder(), layer, measure)),
        "moverscore": (_WITH_REFERENCE, lambda sample: semantic.moverscore(sample, encoder())),
        "cross_entropy": (("output",), cross_entropy),
        "perplexity": (("output",), lambda sample: math.exp(cross_entropy(sample))),
        "choice": (("output", "choices", "key"), choice.choice),
    }
    return resources.metric(*metrics[section.generic_name])


def embedded(embedder: Embedder) -> Metric:
    async def score(sample: Sample, ask: Ask) -> Score:
        return Score(await embedder.similarity(sample, ask))

    return Metric(_WITH_REFERENCE, score, lambda sample: [embedder.call([sample.output, *sample.references])])


def prompted(section: ScorerSection, grader: Grader, embedder: Embedder) -> Metric:
    """A metric that sends a prompt."""
    metric = str(section.metric)
    if metric == "choice_logprob":
        return Metric(
            ("input", "choices", "key"),
            partial(choice.choice_logprob, grader=grader),
            lambda sample: [choice.letter_call(sample, grader)],
        )
    numbered = {"context_relevancy": "context", "context_recall": "reference"}.get(metric)
    grader = replace(grader, numbered=numbered)
    correctness = partial(graded.answer_correctness, embedder=embedder, f1_weight=section.f1_weight)
    metrics: dict[str, tuple[tuple[str, ...], Callable[..., Any]]] = {
        "accuracy": (_WITH_REFERENCE, graded.yes_or_no),
        "aspect": (("output",), graded.yes_or_no),
        "statement_f1": (_WITH_REFERENCE, partial(graded.statement_f1, measure=section.measure)),
        "answer_correctness": (_WITH_REFERENCE, correctness),
        "faithfulness": (("output", "context"), graded.faithfulness),
        "answer_relevancy": (("output", "input"), partial(graded.answer_relevancy, embedder=embedder)),
        "context_relevancy": (("input", "context"), graded.share_of_sentences),
        "context_recall": (("reference", "context"), graded.share_of_sentences),
    }
    needs, score = metrics[metric]

    def calls(sample: Sample) -> list[Call]:
        # The questions are not written yet: three copies of the real one serve for the estimate.
        texts = [str(sample.input)] * 4 if "input" in needs else [sample.output, *sample.references]
        embedding = [embedder.call(texts)] if "embedder" in section.own_keys else []
        return [grader.call(sample), *embedding]

    return Metric(needs, partial(score, grader=grader), calls)
