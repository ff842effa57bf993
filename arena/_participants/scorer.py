"""The scorer: it gives one text a number, by a metric or by a function."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import ValidationError

from arena._config.models import ModelSection
from arena._config.scorers import OF_THE_ITEM, READERS, ScorerSection
from arena._config.study import explain
from arena._core.errors import ArenaError, UsageError
from arena._models.call import Ask, Call, CallError, Endpoint
from arena._participants.case import Case, Row, Text, given_item
from arena._participants.event_loop import wait_for
from arena._participants.functions import Function
from arena._participants.model import PromptedModel, StudyContext, endpoint, identity, request_params
from arena._participants.respondent import Respondent, check_arguments, checked_text, error_of, total_cost
from arena._prompts.blinding import about
from arena._scorers import catalog
from arena._scorers.choice import options_and_key
from arena._scorers.graded import Grader
from arena._scorers.sample import Metric, Sample, Score
from arena._scorers.semantic import Embedder

#: Where they apply to a metric, a change in one of these makes a new version of the scorer.
_VERSIONED = {"measure", "language", "layer", "aspect", "f1_weight", "examples", "higher_is_better"}


class Scorer(Respondent):
    """Scores a critique or, with target="answer", an answer.

    Args:
        metric: A metric's name, such as "rouge_l", or a function from a sample to a number.
        keys: Any key of a [scorers.NAME] section, such as model, measure or target.
    """

    #: Whether it says if an answer is right, and so may give only 0 or 1.
    is_truth = False
    _given: Callable[..., object] | None = None

    def __init__(self, metric: str | Callable[..., object] | None = None, **keys: Any) -> None:
        keys = {key: value for key, value in {"metric": metric, **keys}.items() if value is not None}
        for key in ("metric", "function"):
            if callable(keys.get(key)):
                self._given = keys.pop(key)
                check_arguments(self._given, ["sample"], "Scorer")
                keys["function"] = "memory.py:given"
        try:
            section = ScorerSection.model_validate(keys)
        except ValidationError as error:
            raise UsageError(explain("Scorer", error)) from None
        if section.metric in READERS or len(section.models) > 1:
            what = "models gives several scores" if section.models else f"{section.metric} gives no score"
            raise UsageError(f"{what}, and a Scorer gives one. Use it in a study.")
        self._set_up(section, "Scorer", StudyContext())

    def score(self, item: Any, text: str) -> Score:
        """`item` is a dict of columns, with what the metric needs, such as reference_critique."""
        return wait_for(self.ascore(item, text))

    async def ascore(self, item: Any, text: str) -> Score:
        variables, author = given_item(item), "" if self.target == "critique" else None
        [row] = await self.rows([Case(variables, [Text(checked_text(text), author, about(variables))])])
        parts = json.loads(row.get("details") or "{}").get("parts", {})
        return Score(row.get("score"), row.get("reason"), parts, total_cost([row]), error_of(row))

    @property
    def endpoints(self) -> Sequence[Endpoint]:
        return self._endpoints

    def calls(self, case: Case) -> Sequence[Call]:
        sample = self._sample(case)
        return [] if self._metric.lacking(sample) else self._metric.calls(sample)

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        sample = self._sample(case)
        for name in self._metric.lacking(sample):
            columns = {"input": "question", "output": self.target, "reference": f"reference_{self.target}"}
            raise CallError(f"no {columns.get(name, name)}", "skipped")
        with self._naming_section():
            score = await self._metric.score(sample, ask)
        self.check_truth(score.value)
        details = json.dumps({"parts": score.parts}) if score.parts else None
        if score.value is None:
            return [{"status": "unreadable", "error": score.reason, "details": details}]
        return [{"score": float(score.value), "reason": score.reason, "details": details}]

    def check_truth(self, score: float | None) -> None:
        if self.is_truth and score not in (None, 0, 1):
            raise ArenaError(
                f"{self._place}: it is the truth, so it must give yes or no (1 or 0), and it gave {score:g}."
            )

    def _set_up(self, section: ScorerSection, label: str, study: StudyContext) -> None:
        self._place = study.place(label)
        self.target = "answer" if section.scores_answers or study.answers_compete else "critique"
        self._endpoints: list[Endpoint] = []
        #: The settings of the code, prompt and models that it is made of.
        self.made_of: Mapping[str, Any] = {}
        models = section.model_sections()
        if section.function:
            function = Function(self._given or section.function, label, study)
            self.made_of = {"function": function.version}
            self._metric = study.resources.metric(("output", *section.needs), function.of_sample)
        elif models:
            with self._naming_section():
                self._metric = self._with_model(section, models[0], label, study)
        else:
            self._metric = catalog.computed(section, study.resources)
        versioned = section.model_dump(include=_VERSIONED.intersection(section.own_keys))
        self.settings = {"metric": section.metric, "target": self.target, **versioned, **self.made_of}
        self.notes = section.model_dump(include={"description", "bands"})

    def _with_model(
        self, section: ScorerSection, model: ModelSection, label: str, study: StudyContext
    ) -> Metric:
        if not section.is_prompted:
            self.made_of = identity(model.model, model.params)
            embedder = Embedder(endpoint(model, label, study), request_params(model.params))
            if section.metric != "embedding_similarity":
                return catalog.computed(section, study.resources, embedder.endpoint.model)
            self._endpoints = [embedder.endpoint]
            return catalog.embedded(embedder)
        self.model = PromptedModel(model, section.prompt or str(section.metric), label, study)
        if section.metric not in OF_THE_ITEM:
            self.model.must_show("output", "critique", self.target)
        self._endpoints, self.made_of = [self.model.endpoint], self.model.settings
        second = section.embedder
        embedder = Embedder(endpoint(second, f"{label}.embedder", study), request_params(second.params))
        if "embedder" in section.own_keys:
            self._endpoints.append(embedder.endpoint)
            self.made_of = {**self.made_of, "embedder": identity(second.model, second.params)}
        self.rereadable = len(self._endpoints) == 1 and section.metric != "choice_logprob"
        constants = {"target": self.target, "aspect": section.aspect, "examples": list(_examples(section))}
        return catalog.prompted(section, Grader(self.model, constants), embedder)

    def _sample(self, case: Case) -> Sample:
        item, [text] = case.item, case.texts
        several = item.get(f"reference_{self.target}s")
        references = several if isinstance(several, list) else [item[f"reference_{self.target}"]]
        present = tuple(str(each) for each in references if each is not None and str(each).strip())
        output = text.blinded if self.model else text.text
        return Sample(item["question"] or None, item["context"] or None, output, present, item)

    @contextmanager
    def _naming_section(self) -> Iterator[None]:
        try:
            yield
        except ArenaError as error:
            if type(error) is not ArenaError:  # subclasses control the run, and must keep their type
                raise
            raise ArenaError(f"{self._place}: {error}") from None


def _examples(section: ScorerSection) -> Iterator[Row]:
    for number, example in enumerate(section.examples, 1):
        try:
            options, key = options_and_key(example.model_dump())
        except CallError as error:
            raise ArenaError(f"in example {number}, {error}") from None
        yield {"question": example.question, "choices": options, "key": key}
