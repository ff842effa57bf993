"""The participants that write: the critic, the answerer and the reviser."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena._config.models import AnswererSection, CriticSection, ReviserSection
from arena._core.errors import ArenaError
from arena._models.call import Ask, Call, CallError
from arena._participants.case import Case, Row
from arena._participants.event_loop import wait_for
from arena._participants.functions import Function
from arena._participants.model import PromptedModel, StudyContext, raise_if_unusable
from arena._participants.respondent import Respondent, error_of, total_cost

#: In a trained critic's folder: the prompt that it was trained with.
PROMPT_FILE = "prompt.md"

#: A reviser that saw one of these would need no critique.
_GIVEAWAYS = {
    *("reference_answer", "reference_answers", "reference_critique", "reference_critiques"),
    *("key", "answer_correct", "error_step"),
}


@dataclass(frozen=True)
class Critique:
    text: str | None  # None after a failure
    #: Whether it hit its token cap, and is kept as far as it was written.
    truncated: bool
    cost: float | None  # dollars; None if the price is unknown
    error: str | None


class Critic(Respondent):
    """Writes critiques of answers.

    Args:
        model: A model's name, or a function from an item to its critique.
        keys: Any key of a [critics.NAME] section, such as prompt, params or api_base.
    """

    _section = CriticSection

    def critique(self, item: Any) -> Critique:
        """`item` is a dict of columns, such as question and answer."""
        return wait_for(self.acritique(item))

    async def acritique(self, item: Any) -> Critique:
        [row] = await self.rows([Case(self._item(item))])
        return Critique(row.get("critique"), bool(row.get("truncated")), total_cost([row]), error_of(row))

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        if self.model:
            return [await _write(self.model, "critique", case, ask)]
        critique = await self._function.of_item(case.item)
        if not isinstance(critique, str):
            raise CallError(f"The function returned {critique!r:.60}, not the text of a critique.")
        if not critique.strip():
            raise CallError("The function returned no text.", "empty")
        return [{"critique": critique.strip(), "truncated": 0}]

    def _set_up(self, section: CriticSection, label: str, study: StudyContext) -> None:
        self.notes = {"family": section.family} if section.family else {}
        if section.function:
            self._function = Function(section.given or section.function, label, study, section.concurrency)
            self.settings = {"function": self._function.version}
        else:
            default = "answer" if study.answers_compete else "critique"
            self.model = _writer(PromptedModel(section, section.prompt or default, label, study))
            self.settings = self.model.settings

    @staticmethod
    def _embedded_keys(folder: Path, answers_compete: bool) -> dict[str, str]:
        return {"prompt": str(folder / PROMPT_FILE)} if (folder / PROMPT_FILE).is_file() else {}


class Answerer(Respondent):
    """Answers the items that came with a question alone."""

    model: PromptedModel

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        return [{**await _write(self.model, "answer", case, ask), "answer_model": self.settings["model"]}]

    def _set_up(self, section: AnswererSection, label: str, study: StudyContext) -> None:
        self.model = _writer(PromptedModel(section, section.prompt, label, study))
        self.settings = self.model.settings


class Reviser(Respondent):
    """Rewrites an answer after a critique or, as the control, after none."""

    model: PromptedModel

    def calls(self, case: Case) -> Sequence[Call]:
        return [self.model.call(self._variables(case))]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        reply = await self.model.written(self._variables(case), ask)
        raise_if_unusable(reply)  # one that was cut off would be graded as a wrong answer
        return [{"revision": reply.text, "truncated": 0}]

    def _set_up(self, section: ReviserSection, label: str, study: StudyContext) -> None:
        self.model = PromptedModel(section, section.prompt, label, study)
        self.settings = self.model.settings
        advice = "Add it to the prompt, inside {% if critique %}: it is empty for the control."
        self.model.must_show("critique", advice=advice)
        for variable in sorted(_GIVEAWAYS & self.model.prompt.variables):
            path = self.model.prompt.path
            raise ArenaError(
                f"{path} uses {variable}, which gives the answer away to the reviser. Remove it."
            )

    @staticmethod
    def _variables(case: Case) -> Row:
        return {**case.item, "critique": case.texts[0].blinded if case.texts else ""}


def _writer(model: PromptedModel) -> PromptedModel:
    if not model.prompt.variables:
        raise ArenaError(
            f"{model.prompt.path} has no variables, so {model.endpoint.label} would get the same text for "
            "every item. Write them as {{ question }} and {{ answer }}."
        )
    return model


async def _write(model: PromptedModel, column: str, case: Case, ask: Ask) -> Row:
    reply = await model.written(case.item, ask)
    truncated = bool(reply.text) and reply.finish_reason == "length"
    if not truncated:
        raise_if_unusable(reply)
    return {column: reply.text, "truncated": int(truncated)}
