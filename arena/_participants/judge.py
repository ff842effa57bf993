"""The judge: it compares two critiques, or scores one."""

import asyncio
import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from arena._config.models import JudgeSection
from arena._core.errors import UsageError
from arena._core.records import OVERALL
from arena._models.call import Ask, Call, CallError, Request
from arena._participants.case import Case, Row, Text
from arena._participants.event_loop import wait_for
from arena._participants.functions import Function
from arena._participants.model import PromptedModel, StudyContext, raise_if_unusable
from arena._participants.respondent import Respondent, checked_text, error_of, total_cost
from arena._participants.reward import Reward
from arena._prompts.blinding import about
from arena._prompts.criteria import answer_lines, ask_alone, ask_together, read_answers
from arena._prompts.judge_modes import JUDGE_MODES
from arena._prompts.markers import LIKERT, VERDICT, Markers
from arena._prompts.replies import read_alone, read_letter_chances
from arena._prompts.template import inside_tags

#: Five is the most that every provider gives.
_SERVED_LOGPROBS, _EMBEDDED_LOGPROBS = 5, 20
_SCALE = tuple("1234567")
_WORTH = {"a": 1.0, "b": 0.0, "tie": 0.5}

_REFERENCE = "This reference answer is known to be right.\n\n<reference_answer>\n{}\n</reference_answer>\n\n"


@dataclass(frozen=True)
class Comparison:
    #: From 0 to 1 for the first text: the mean over both orders. None after a failure, as `winner` is.
    outcome: float | None
    winner: Literal["a", "b", "tie"] | None
    #: Whether both orders agree. None after a failure, and for a judge that scores each text alone.
    consistent: bool | None
    #: The judge's reasons in each call. In the second order, its "A" is the text `b`.
    reasons: tuple[str, ...]
    cost: float | None  # dollars; None if the price is unknown
    error: str | None


class Judge(Respondent):
    """Says which of two critiques is the better.

    Args:
        model: A model's name, or a function from an item and two critiques to "a", "b" or "tie".
        keys: Any key of a [judges.NAME] section, such as mode, prompt or concurrency.
    """

    _section = JudgeSection
    _arguments = ("item", "a", "b")

    def compare(self, item: Any, a: str, b: str) -> Comparison:
        """In both orders, and blinded. `item` is a dict of columns, such as question and answer."""
        return wait_for(self.acompare(item, a, b))

    async def acompare(self, item: Any, a: str, b: str) -> Comparison:
        return (await self._compare_all(item, [a, b]))[0, 1]

    def rank(self, item: Any, texts: Iterable[str]) -> list[float | None]:
        """Each text's win rate against the others, in the order given. None if it has no comparison.

        A comparison that fails is left out, with a warning. Copies of one text tie, at no cost.
        """
        return wait_for(self.arank(item, texts))

    async def arank(self, item: Any, texts: Iterable[str]) -> list[float | None]:
        if isinstance(texts, str):
            raise UsageError("rank takes a list of texts, and not one text.")
        texts = [checked_text(text) for text in texts]
        place = {text: number for number, text in enumerate(dict.fromkeys(texts))}
        compared = await self._compare_all(item, list(place))
        errors = [comparison.error for comparison in compared.values() if comparison.error]
        if errors:
            warnings.warn(f"Comparisons that failed are left out of the ranking. {errors[0]}", stacklevel=1)
        outcomes: dict[tuple[int, int], float] = {}
        for (a, b), comparison in compared.items():
            if comparison.outcome is not None:
                outcomes |= {(a, b): comparison.outcome, (b, a): 1 - comparison.outcome}
        # A tie with its own copy says nothing of a text that could not be compared with any other.
        judged = {a for a, _ in outcomes} if compared else place.values()
        outcomes |= {(a, a): 0.5 for a in judged}
        rates = []
        for number, text in enumerate(texts):
            pairs = [(place[text], place[rival]) for other, rival in enumerate(texts) if other != number]
            known = [outcomes[pair] for pair in pairs if pair in outcomes]
            rates.append(fmean(known) if known else None)
        return rates

    def reward(self) -> Reward:
        """A reward function for TRL: each completion's win rate among those of the same item."""
        self._try_one_first = False  # a whole training step waits for it, and a refused call costs nothing
        return Reward(self.arank, self._needed_columns)

    @property
    def questions(self) -> list[list[str]]:
        """The criteria that each call answers. One letter answers one, and a function only the overall."""
        names = [OVERALL, *self._criteria] if self.model else [OVERALL]
        return [[name] for name in names] if self.mode.logprobs else [names]

    def calls(self, case: Case) -> Sequence[Call]:
        if not self.model:
            return []
        return [(self.model.endpoint, self._request(self.model, part)) for part in self._parts(case)]

    async def answer(self, case: Case, ask: Ask) -> Sequence[Row]:
        if not self.model:
            return [await self._ask_function(case)]
        if self.mode.logprobs:
            return [await self._ask_for_letter(self.model, case, ask)]
        parts = self._parts(case)
        if len(parts) == 1:
            return await self._ask_for_markers(self.model, case, ask)
        [a], [b] = await asyncio.gather(*(self._ask_for_markers(self.model, part, ask) for part in parts))
        failures = [row for row in (a, b) if "score" not in row]
        return failures[:1] or [{"winner": _side(0.5 + a["score"] - b["score"])}]

    def _set_up(self, section: JudgeSection, label: str, study: StudyContext) -> None:
        self.mode, self.repeats = JUDGE_MODES[section.mode], section.repeats
        self._criteria, self._show_reference = study.criteria, section.show_reference
        own = section.markers.model_dump(exclude_defaults=True) if section.markers else {}
        self._markers = Markers(own, own=True) if own else VERDICT if self.mode.compares_pairs else LIKERT
        self.notes = {key: value for key, value in [("family", section.family), ("markers", own)] if value}
        if section.function:
            self._function = Function(section.given or section.function, label, study, section.concurrency)
            self.settings = {"function": self._function.version, "mode": section.mode}
            return
        default = f"{section.mode}_answers" if study.answers_compete else section.mode
        self.model = PromptedModel(section, section.prompt or default, label, study)
        self._text_names = ["critique_a", "critique_b"] if self.mode.compares_pairs else ["critique"]
        for name in self._text_names:
            self.model.must_show(name)
        self.settings = {**self.model.settings, "mode": section.mode}
        if section.show_reference:
            self.settings["show_reference"] = True
        self.rereadable = not self.mode.logprobs  # token probabilities are not stored

    @staticmethod
    def _embedded_keys(folder: Path, answers_compete: bool) -> dict[str, str]:
        """A small model seldom ends its reasoning with a readable verdict, so it is asked for one letter."""
        return {"mode": "logprob"} if answers_compete else {"mode": "logprob", "prompt": "embedded"}

    async def _compare_all(self, item: Any, texts: Sequence[str]) -> dict[tuple[int, int], Comparison]:
        """Every pair of the texts, by their places in the list."""
        variables = self._item(item)
        given = [Text(checked_text(text), "", about(variables)) for text in texts]
        pairs = list(combinations(range(len(texts)), 2))
        sides = {(a, b): [(a, b), (b, a)] if self.mode.compares_pairs else [(a,), (b,)] for a, b in pairs}
        asked = sorted({side for both in sides.values() for side in both}) * self.repeats
        answers = await self.rows([Case(variables, [given[place] for place in side]) for side in asked])
        rows = defaultdict(list)
        for side, row in zip(asked, answers, strict=True):
            rows[side].append(row)
        return {pair: comparison_of(rows[first], rows[second]) for pair, (first, second) in sides.items()}

    def _parts(self, case: Case) -> list[Case]:
        """A judge that scores each text alone compares two with a call for each."""
        return [case] if self.mode.compares_pairs else [replace(case, texts=[text]) for text in case.texts]

    def _variables(self, case: Case) -> Row:
        texts = dict(zip(self._text_names, (text.blinded for text in case.texts), strict=True))
        return {**case.item, **texts, "show_reference": self._show_reference}

    def _request(self, model: PromptedModel, case: Case) -> Request:
        criteria, top_logprobs = "", 0
        if self.mode.logprobs:
            top_logprobs = _EMBEDDED_LOGPROBS if model.embedded else _SERVED_LOGPROBS
            criteria = ask_alone(self._criteria[case.asked[0]]) if case.asked else ""
        elif case.asked:
            criteria = ask_together({name: self._criteria[name] for name in case.asked}, self._markers)
        request = model.call_with_ending(self._variables(case), "ask_criteria", criteria, top_logprobs)
        reference = case.item["reference_answer"]
        if self._show_reference and reference and "reference_answer" not in model.prompt.variables:
            shown = _REFERENCE.format(inside_tags(reference, ["reference_answer"]))
            return replace(request, prompt=shown + request.prompt)
        return request

    async def _ask_for_markers(self, model: PromptedModel, case: Case, ask: Ask) -> list[Row]:
        request = self._request(model, case)
        reply = await model.whole_reply(request, ask)
        asked = {name: self._criteria[name] for name in case.asked}
        found = self._on_scale(read_answers(reply, self._markers, asked, model.shown(self._variables(case))))
        missing = [name for name in (*asked, OVERALL) if name not in found and name not in case.answered]
        if missing == [OVERALL]:
            second = await model.follow_up(request, reply, f"{self._markers.form}.", ask)
            alone = read_alone(second.text, self._markers)
            found |= self._on_scale(
                {OVERALL: alone or read_answers(second.text, self._markers, asked)[OVERALL]}
            )
        elif missing:
            second = await model.follow_up(request, reply, answer_lines(missing, self._markers), ask)
            found = self._on_scale(read_answers(second.text, self._markers, asked)) | found
        return [
            {**found[name], "reason": reply.strip()} if name in found else self._unreadable(name)
            for name in case.criteria
        ]

    def _on_scale(self, values: dict[str, str | None]) -> dict[str, Row]:
        """The columns for each criterion that has a valid answer."""
        if self.mode.compares_pairs:
            return {name: {"winner": value} for name, value in values.items() if value}
        return {name: {"score": int(value)} for name, value in values.items() if value and value in _SCALE}

    def _unreadable(self, criterion: str) -> Row:
        about = f' on the criterion "{criterion}"' if criterion else ""
        return {"status": "unreadable", "error": f"The reply did not settle on {self._markers.form}{about}."}

    async def _ask_for_letter(self, model: PromptedModel, case: Case, ask: Ask) -> Row:
        request = self._request(model, case)
        reply = await model.reply(request, ask)
        found = read_letter_chances(reply.top_logprobs, reply.text)
        # Probabilities are read from the first word, so a reply that was cut off after it still counts.
        if reply.finish_reason == "content_filter" or not (found or reply.text.strip()):
            raise_if_unusable(reply)
        if not reply.top_logprobs:
            raise CallError('The model gave no token probabilities. Set mode = "pairwise".')
        if not found:
            second = await model.follow_up(request, reply.text, "the letter alone.", ask)
            found = read_letter_chances(second.top_logprobs, second.text)
        if not found:
            raise CallError("The reply did not begin with the letter A, B or C.", "unreadable")
        return {"winner": found[0], "p_a": found[1]}

    async def _ask_function(self, case: Case) -> Row:
        said = await self._function.of_item(case.item, *(text.blinded for text in case.texts))
        winner = said.strip().lower() if isinstance(said, str) else None
        if winner not in _WORTH:
            raise CallError(f'The function returned {said!r:.60}, not "a", "b" or "tie".', "unreadable")
        return {"winner": winner}


def comparison_of(first: Sequence[Row], second: Sequence[Row]) -> Comparison:
    """From the rows of each order, or of each text's scores."""
    rows = [*first, *second]
    reasons = tuple(row["reason"] for row in rows if row.get("reason"))
    error = next(filter(None, map(error_of, rows)), None)
    if error:
        return Comparison(None, None, None, reasons, total_cost(rows), error)
    if "score" in rows[0]:
        lead = fmean(row["score"] for row in first) - fmean(row["score"] for row in second)
        outcome, consistent = _WORTH[_side(0.5 + lead)], None
    else:
        forward, backward = (
            fmean(row.get("p_a", _WORTH[row["winner"]]) for row in each) for each in (first, second)
        )
        outcome, consistent = (forward + 1 - backward) / 2, _side(forward) == _side(1 - backward)
    return Comparison(outcome, _side(outcome), consistent, reasons, total_cost(rows), None)


def _side(outcome: float) -> Literal["a", "b", "tie"]:
    lead = round(outcome - 0.5, 9)
    return "a" if lead > 0 else "b" if lead < 0 else "tie"
