"""The readers, which say what a critique claims. Whether it is right is for the analysis to say."""

import re
from collections.abc import Sequence

from arena._config.scorers import ScorerSection
from arena._models.backends import backend_for
from arena._models.call import Ask, Call, CallError
from arena._participants.case import Case, Row
from arena._participants.model import PromptedModel, StudyContext
from arena._participants.respondent import Respondent
from arena._prompts.replies import first_word_chances

_LOGPROBS = 20
#: How the names of entailment models go, as in bart-large-mnli and nli-deberta-v3-base.
_ENTAILMENT = re.compile(r"(?i)(?<![a-z])[amsx]?nli(?![a-z])")
_YES, _NO = ("Yes", "yes", "YES"), ("No", "no", "NO")


class JudgementReader(Respondent):
    """The `finds_error` metric: does a critique call the answer wrong?"""

    model: PromptedModel

    def calls(self, case: Case) -> Sequence[Call]:
        return [self.model.call(_variables(case), _LOGPROBS if self.model.embedded else 0)]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        if not self.model.embedded:
            says, _ = await self.model.yes_or_no(_variables(case), case.texts[0].blinded, ask)
            return [{"finds_error": int(says)}]
        chances = first_word_chances((await ask(*self.calls(case)[0])).top_logprobs, (*_YES, *_NO))
        yes = sum(chances[: len(_YES)]) if chances else None
        if yes is None or yes == 0.5:
            raise CallError("The reply did not begin with yes or no.", "unreadable")
        return [{"finds_error": int(yes > 0.5), "probability": yes}]

    def _set_up(self, section: ScorerSection, label: str, study: StudyContext) -> None:
        [model] = section.model_sections()
        default = "finds_error"
        # A small model seldom writes a readable marker, so it is asked for one word.
        if backend_for(model.model).in_process:
            entails = _ENTAILMENT.search(model.model.rpartition("/")[2])
            default = "entailment_finds_error" if entails else "embedded_finds_error"
        self.model = PromptedModel(model, section.prompt or default, label, study)
        self.model.must_show("critique", "output")
        self.settings = {"metric": section.metric, **self.model.settings}
        self.notes = section.model_dump(include={"description"})
        self.rereadable = not self.model.embedded


def _variables(case: Case) -> Row:
    return {**case.item, **dict.fromkeys(["critique", "output"], case.texts[0].blinded)}
