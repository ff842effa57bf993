"""The readers, which say what a critique claims. Whether it is right is for the analysis to say."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any

from pydantic import BaseModel, Field, StrictInt, StringConstraints, create_model

from arena._config.scorers import ScorerSection
from arena._models.backends import backend_for
from arena._models.call import HYPOTHESIS, Ask, Call, CallError, Request
from arena._participants.case import Case, Row
from arena._participants.model import PromptedModel, StudyContext
from arena._participants.respondent import Respondent
from arena._prompts.markers import SCORE, Markers
from arena._prompts.replies import first_word_chances, read_alone, read_marker

_LOGPROBS = 20
#: How the names of entailment models go, as in bart-large-mnli and nli-deberta-v3-base.
_ENTAILMENT = re.compile(r"(?i)(?<![a-z])[amsx]?nli(?![a-z])")
_YES, _NO = ("Yes", "yes", "YES"), ("No", "no", "NO")

#: How a critique can end so as to need no reader. A bare number will not do: it could be a result.
_FIXED_FORM = Markers(
    {
        "score": [f"[[STEP {SCORE}]]", f"First wrong step: {SCORE}"],
        "no": ["[[NO ERROR]]", "First wrong step: none"],
    }
)
_STEP = Markers({"score": [f"[[STEP {SCORE}]]"], "yes": ["[[YES]]"], "no": ["[[NO]]"]})
_STEP_FORM = (
    "[[STEP N]] if the critique says that the answer is wrong and points to a step, by its number or by what "
    "it says, with the number of the first such step for N; [[YES]] if it says so but points to no step; or "
    "[[NO]] if it does not say so."
)
_ONE_STEP = "Review: {critique}\n\nDoes this review say that step {step} is wrong? Answer Yes or No."
#: An embedded model is asked about each step that a critique names, up to this many.
_MOST_STEPS = 6


class FixedFormReader(Respondent):
    """Reads the step that a critique names in its last line, with no call."""

    def __init__(self) -> None:
        self.settings = {"metric": "finds_error", "form": "[[STEP N]]"}

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        found = fixed_form(case)
        if found is None:
            raise CallError("The critique does not end with [[STEP N]] or [[NO ERROR]].", "unreadable")
        return [found]


class _ModelReader(Respondent):
    model: PromptedModel

    def _set_up(self, section: ScorerSection, label: str, study: StudyContext) -> None:
        [model] = section.model_sections()
        self.model = PromptedModel(model, section.prompt or self._default_prompt(model.model), label, study)
        self.model.must_show("critique", "output")
        self.settings = {"metric": section.metric, **self.model.settings}
        self.notes = section.model_dump(include={"description"})

    def _default_prompt(self, model: str) -> str:
        raise NotImplementedError

    @staticmethod
    def _variables(case: Case) -> dict[str, Any]:
        return {**case.item, **dict.fromkeys(["critique", "output"], case.texts[0].blinded)}


class JudgementReader(_ModelReader):
    """The `finds_error` metric: does a critique call the answer wrong, and which step does it name?"""

    def calls(self, case: Case) -> Sequence[Call]:
        return [] if fixed_form(case) else [(self.model.endpoint, self._request(case))]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        found = fixed_form(case)
        if found:
            return [found]
        if self.model.embedded:
            return [await self._ask_for_chances(case, ask)]
        if case.steps:
            return [await self._ask_for_step(case, ask)]
        says, _ = await self.model.yes_or_no(
            {**self._variables(case), "ask_step": ""}, case.texts[0].blinded, ask
        )
        return [{"finds_error": int(says)}]

    def _set_up(self, section: ScorerSection, label: str, study: StudyContext) -> None:
        super()._set_up(section, label, study)
        self.rereadable = not self.model.embedded

    def _default_prompt(self, model: str) -> str:
        """A small model seldom writes a readable marker, so it is asked for one word."""
        if not backend_for(model).in_process:
            return "finds_error"
        return (
            "entailment_finds_error"
            if _ENTAILMENT.search(model.rpartition("/")[2])
            else "embedded_finds_error"
        )

    def _request(self, case: Case) -> Request:
        if self.model.embedded:
            return self.model.call(self._variables(case), _LOGPROBS)[1]
        ending = f"End with a line that holds only one marker: {_STEP_FORM}" if case.steps else ""
        return self.model.call_with_ending(self._variables(case), "ask_step", ending)

    async def _ask_for_step(self, case: Case, ask: Ask) -> Row:
        request = self._request(case)
        reply = await self.model.whole_reply(request, ask)
        found = _judgement(read_marker(reply, _STEP, self.model.shown(self._variables(case))), case)
        if found is None:
            second = await self.model.follow_up(request, reply, _STEP_FORM, ask)
            found = _judgement(read_alone(second.text, _STEP), case)
        if found is None:
            raise CallError("The reply does not settle on [[STEP N]], [[YES]] or [[NO]].", "unreadable")
        return found

    async def _ask_for_chances(self, case: Case, ask: Ask) -> Row:
        request, critique = self._request(case), case.texts[0].blinded
        yes = await self._chance_of_yes(request, ask)
        found: dict[str, Any] = {"finds_error": int(yes > 0.5), "probability": yes}
        if yes < 0.5 or not case.steps:
            return found
        chances = {}
        for step in steps_named(critique, len(case.steps)):
            if HYPOTHESIS in request.params:
                about = replace(request, params={**request.params, HYPOTHESIS: f"Step {step} is wrong."})
            else:
                about = replace(request, prompt=_ONE_STEP.format(critique=critique, step=step))
            chances[step] = await self._chance_of_yes(about, ask)
        likeliest = max(chances, key=lambda step: chances[step], default=None)
        return {**found, "found_step": likeliest if likeliest and chances[likeliest] > 0.5 else None}

    async def _chance_of_yes(self, request: Request, ask: Ask) -> float:
        chances = first_word_chances((await ask(self.model.endpoint, request)).top_logprobs, (*_YES, *_NO))
        yes = sum(chances[: len(_YES)]) if chances else None
        if yes is None or yes == 0.5:
            raise CallError("The reply did not begin with yes or no.", "unreadable")
        return yes


class PointsReader(_ModelReader):
    """The `errors_found` metric: which points does a critique make, and which known errors do they match?"""

    def calls(self, case: Case) -> Sequence[Call]:
        return [self.model.call(self._variables(case))]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        ids = list(case.errors or ())
        found: Any
        found, _ = await self.model.findings(self._variables(case), _points_schema(len(ids)), ask)
        return [
            {"points": [(each.point.strip(), [ids[n - 1] for n in each.errors]) for each in found.points]}
        ]

    def _set_up(self, section: ScorerSection, label: str, study: StudyContext) -> None:
        super()._set_up(section, label, study)
        self.model.must_show("known_errors")

    def _default_prompt(self, model: str) -> str:
        return "errors_found"

    @staticmethod
    def _variables(case: Case) -> dict[str, Any]:
        return {**_ModelReader._variables(case), "known_errors": list((case.errors or {}).values())}


def steps_named(critique: str, last: int) -> list[int]:
    """Those that it calls by the label that they were shown with.

    A bare number will not do: a small model says yes to "Step 2 is wrong" of any accusation with a 2 in it.
    """
    numbers = dict.fromkeys(map(int, re.findall(r"(?i)\bstep[ #*]{0,3}([0-9]{1,4})(?![0-9])", critique)))
    return [number for number in numbers if 1 <= number <= last][:_MOST_STEPS]


def fixed_form(case: Case) -> Row | None:
    """The judgement that a critique of an answer in steps states in a fixed form, if it does."""
    return _judgement(read_marker(case.texts[0].text, _FIXED_FORM), case) if case.steps else None


def _judgement(value: str | None, case: Case) -> Row | None:
    """A step that the answer does not have is still an accusation, but it locates nothing."""
    if value in ("yes", "no"):
        return {"finds_error": int(value == "yes")}
    if value is None or not re.fullmatch("[1-9][0-9]{0,8}", value):
        return None
    return {"finds_error": 1, "found_step": int(value) if int(value) <= len(case.steps) else None}


@cache
def _points_schema(known: int) -> type[BaseModel]:
    """A reply that names an error which is not there does not fit it."""
    text = Annotated[str, StringConstraints(pattern=r"\w")]  # rejects a placeholder such as "..."
    number = Annotated[StrictInt, Field(ge=1, le=known)]
    point = create_model("Point", point=(text, ...), errors=(list[number], ...))
    return create_model("Points", points=(list[point], ...))  # type: ignore[valid-type]
