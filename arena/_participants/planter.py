"""The planter: it gives a right answer a twin with one known error."""

import json
import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import zip_longest

from arena._config.models import PlanterSection
from arena._models.backends import backend_for
from arena._models.call import Ask, Call, CallError, Endpoint
from arena._participants.case import Case, Row, Text
from arena._participants.functions import Function
from arena._participants.model import PromptedModel, StudyContext, raise_if_unusable
from arena._participants.respondent import Respondent
from arena._prompts.template import shown_answer, steps_of

_FORM = "the whole new answer in <new_answer> tags, and then what is wrong with it in <planted_error> tags."
_OPENS, _CLOSES = "<new_answer>", re.compile(r"</new_answer>\s*+<planted_error>")
_LONGEST_QUOTE = 200
_PUNCTUATION = ",.;:!?\"'*"


class Planter(Respondent):
    #: The scorer that says whether an answer is right, if the study has one. A twin must not pass it.
    truth: Respondent | None = None

    @property
    def endpoints(self) -> Sequence[Endpoint]:
        return [*super().endpoints, *(self.truth.endpoints if self.truth else ())]

    def calls(self, case: Case) -> Sequence[Call]:
        checks = self.truth.calls(_as_answer(case, case.item["answer"])) if self.truth else ()
        return [*super().calls(case), *checks]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        """Gives the twin's `answer`, `steps` and `error_step`, and what was `planted`."""
        old = case.item["answer"]
        new, planted = await (
            self._ask_model(self.model, case, ask) if self.model else self._ask_function(case)
        )
        if _same(new, old):
            raise CallError("The answer was left as it is.", "not_wrong")
        twin: dict[str, object] = {"answer": new, "planted": planted or _what_changed(old, new)}
        await self._check_wrong(_as_answer(case, new), ask)
        steps = steps_of(new)
        if steps and case.steps:
            pairs = enumerate(zip_longest(case.steps, steps, fillvalue=""), 1)
            first = next((number for number, pair in pairs if not _same(*pair)), len(steps))
            twin |= {"steps": json.dumps(steps, ensure_ascii=False), "error_step": min(first, len(steps))}
        return [twin]

    def _set_up(self, section: PlanterSection, label: str, study: StudyContext) -> None:
        if section.function:
            self._function = Function(section.function, label, study, section.concurrency)
            self.settings = {"function": self._function.version}
            return
        default = "embedded_plant" if backend_for(section.model).in_process else "plant"
        self.model = PromptedModel(section, section.prompt or default, label, study)
        self.model.must_show("answer")
        self.settings = self.model.settings

    async def _ask_model(self, model: PromptedModel, case: Case, ask: Ask) -> tuple[str, str]:
        if _OPENS not in model.prompt.source:  # the whole reply is then the new answer
            written = await model.written(case.item, ask)
            raise_if_unusable(written)
            return written.text, ""
        _, request = model.call(case.item)
        reply = await model.whole_reply(request, ask)
        found = _read(reply, request.prompt)
        found = found or _read((await model.follow_up(request, reply, _FORM, ask)).text, request.prompt)
        if not found:
            raise CallError(f"The reply does not end with {_FORM}", "unreadable")
        return found

    async def _ask_function(self, case: Case) -> tuple[str, str]:
        match said := await self._function.of_item(case.item):
            case [list(steps), str(planted)] if steps and all(isinstance(step, str) for step in steps):
                new = shown_answer({"steps": json.dumps(steps)})
            case [str(new), str(planted)]:
                pass
            case _:
                raise CallError(f"The function returned {said!r:.60}, not (new answer, what is now wrong).")
        if not (new.strip() and planted.strip()):
            raise CallError("The function returned no answer, or did not say what is wrong.", "empty")
        return new, planted.strip()

    async def _check_wrong(self, twin: Case, ask: Ask) -> None:
        if self.truth is None:
            return
        try:
            [grade] = await self.truth.answer(twin, ask)
        except CallError as error:
            # A scorer that lacks its reference, or has no model to ask again, will never say.
            if error.status == "skipped" or (error.status == "unreadable" and not self.truth.endpoints):
                return
            raise CallError(f"The truth scorer could not grade the twin: {error}", error.status) from None
        if grade.get("score") == 1:
            raise CallError("The truth scorer still calls the new answer right.", "not_wrong")


def _as_answer(case: Case, answer: str) -> Case:
    return Case({**case.item, "answer": answer, "answer_correct": None}, [Text(answer, None)])


def _read(reply: str, prompt: str) -> tuple[str, str] | None:
    """The last new answer in a reply that ends with its error. A copy of the prompt's outline is none."""
    _, opened, rest = reply.rpartition(_OPENS)
    parts = _CLOSES.split(rest.rstrip(" \r\n`"))
    if not opened or len(parts) != 2 or not parts[1].endswith("</planted_error>"):
        return None
    new, planted = parts[0].strip("\r\n"), parts[1].removesuffix("</planted_error>").strip()
    outline = f"{_OPENS}\n{new}\n" in prompt or f"<planted_error>\n{planted}\n" in prompt
    return (new, planted) if new.strip() and planted and not outline else None


def _same(one: str, other: str) -> bool:
    """Whether they differ only in blank lines, or in spaces inside a line. Indentation can be an error."""

    def lines(text: str) -> list[tuple[int, list[str]]]:
        return [
            (len(line) - len(line.lstrip()), line.split())
            for line in text.strip().splitlines()
            if line.strip()
        ]

    return lines(one) == lines(other)


def _what_changed(old: str, new: str) -> str:
    """The first words that were replaced, with two on each side, for a planter that does not say what it did.

    A small model often only adds a comma, a preamble or an omission, and the answer is then still right.
    """
    before, after = old.split(), new.split()
    plain = ([word.strip(_PUNCTUATION).casefold() for word in words] for words in (before, after))
    for change, start, end, new_start, new_end in SequenceMatcher(
        None, next(plain), next(plain)
    ).get_opcodes():
        if change == "replace":
            was = " ".join(before[max(start - 2, 0) : end + 2])[:_LONGEST_QUOTE]
            now = " ".join(after[max(new_start - 2, 0) : new_end + 2])[:_LONGEST_QUOTE]
            return f'It says "{now}" where the right answer has "{was}".'
    raise CallError("No word of the answer was replaced, so it may well still be right.", "not_wrong")
