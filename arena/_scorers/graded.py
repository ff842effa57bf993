"""Metrics that a model grades in one call. It says yes or no, or lists findings to be counted here."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any, Protocol

from pydantic import BaseModel, Field, StrictBool, StringConstraints

from arena._models.call import Ask, Call, CallError, Endpoint
from arena._prompts.replies import Schema
from arena._scorers.sample import Sample, Score, f_measures
from arena._scorers.segments import sentences
from arena._scorers.semantic import Embedder

_Text = Annotated[str, StringConstraints(pattern=r"\w")]  # rejects a placeholder such as "..."


class _Statement(BaseModel):
    statement: _Text
    supported: StrictBool


class _Statements(BaseModel):
    statements: list[_Statement] = Field(min_length=1)


class _BothWays(_Statements):
    reference_statements: list[_Statement] = Field(min_length=1)


class _Questions(BaseModel):
    questions: list[_Text] = Field(min_length=1)


class _Sentence(BaseModel):
    number: int
    verdict: StrictBool


class _Sentences(BaseModel):
    sentences: list[_Sentence]


class GradingModel(Protocol):
    endpoint: Endpoint

    def call(self, variables: Mapping[str, Any], top_logprobs: int = 0) -> Call: ...
    async def yes_or_no(self, variables: Mapping[str, Any], text: str, ask: Ask) -> tuple[bool, str]: ...
    async def findings(
        self, variables: Mapping[str, Any], schema: type[Schema], ask: Ask
    ) -> tuple[Schema, str]: ...


@dataclass(frozen=True)
class Grader:
    model: GradingModel
    #: The prompt's variables that are the same for every sample.
    constants: Mapping[str, Any]
    #: The field of the sample that fills the prompt's `sentences`: "context" or "reference".
    numbered: str | None = None

    def variables(self, sample: Sample) -> dict[str, Any]:
        return {
            **sample.metadata,
            "output": sample.output,
            "critique": sample.output,
            "reference": sample.reference,
            "references": sample.references,
            "sentences": sentences(getattr(sample, self.numbered)) if self.numbered else [],
            **self.constants,
        }

    def call(self, sample: Sample, top_logprobs: int = 0) -> Call:
        return self.model.call(self.variables(sample), top_logprobs)

    async def findings(self, sample: Sample, ask: Ask, schema: type[Schema]) -> tuple[Schema, str]:
        return await self.model.findings(self.variables(sample), schema, ask)


async def yes_or_no(sample: Sample, ask: Ask, grader: Grader) -> Score:
    return Score(*await grader.model.yes_or_no(grader.variables(sample), sample.output, ask))


async def statement_f1(sample: Sample, ask: Ask, grader: Grader, measure: str) -> Score:
    measures, reply = await _statement_measures(sample, ask, grader)
    return Score(measures.pop(measure), reply, measures)


async def answer_correctness(
    sample: Sample, ask: Ask, grader: Grader, embedder: Embedder, f1_weight: float
) -> Score:
    # The cheap call first: if it fails, no grade has been paid for.
    similarity = await embedder.similarity(sample, ask)
    measures, reply = await _statement_measures(sample, ask, grader)
    value = f1_weight * measures["f1"] + (1 - f1_weight) * similarity
    return Score(value, reply, {"f1": measures["f1"], "similarity": similarity})


async def faithfulness(sample: Sample, ask: Ask, grader: Grader) -> Score:
    found, reply = await grader.findings(sample, ask, _Statements)
    return Score(_supported(found.statements), reply)


async def answer_relevancy(sample: Sample, ask: Ask, grader: Grader, embedder: Embedder) -> Score:
    found, reply = await grader.findings(sample, ask, _Questions)
    return Score(fmean(await embedder.cosines(str(sample.input), found.questions, ask)), reply)


async def share_of_sentences(sample: Sample, ask: Ask, grader: Grader) -> Score:
    found, reply = await grader.findings(sample, ask, _Sentences)
    count = len(grader.variables(sample)["sentences"])
    if sorted(sentence.number for sentence in found.sentences) != list(range(1, count + 1)):
        raise CallError(
            f"The reply does not give one verdict on each of sentences 1 to {count}.", "unreadable"
        )
    return Score(fmean(sentence.verdict for sentence in found.sentences), reply)


async def _statement_measures(sample: Sample, ask: Ask, grader: Grader) -> tuple[dict[str, float], str]:
    found, reply = await grader.findings(sample, ask, _BothWays)
    return f_measures(_supported(found.statements), _supported(found.reference_statements)), reply


def _supported(statements: list[_Statement]) -> float:
    return fmean(statement.supported for statement in statements)
