"""The [scorers.NAME] sections."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Final, Literal, Self

from pydantic import Field, field_validator, model_validator

from arena._config.models import ModelSection, checked_function
from arena._config.section import Section
from arena._core.errors import did_you_mean
from arena._core.text import listed

_COMMON: Final = ("metric", "function", "target", "description", "bands")
_CALLED: Final = tuple(ModelSection.model_fields)
_GRADED: Final = (*_CALLED, "prompt")

#: Each metric, and the keys that it takes besides the common ones.
METRICS: Final[Mapping[str, tuple[str, ...]]] = {
    "length": (),
    "exact_match": (),
    "valid_json": (),
    "rouge_N": ("measure",),
    "rouge_l": ("measure",),
    "bleu": (),
    "meteor": (),
    "meteor_no_synonyms": ("language",),
    "wer": (),
    "embedding_similarity": _CALLED,
    "bertscore": ("model", "layer", "measure"),
    "moverscore": ("model",),
    "perplexity": ("model",),
    "cross_entropy": ("model",),
    "accuracy": _GRADED,
    "aspect": (*_GRADED, "aspect", "higher_is_better"),
    "finds_error": _GRADED,
    "errors_found": _GRADED,
    "statement_f1": (*_GRADED, "measure"),
    "answer_correctness": (*_GRADED, "embedder", "f1_weight"),
    "faithfulness": _GRADED,
    "answer_relevancy": (*_GRADED, "embedder"),
    "context_relevancy": _GRADED,
    "context_recall": _GRADED,
    "choice": (),
    "choice_logprob": (*_GRADED, "models", "examples"),
}
_FUNCTION_KEYS: Final = ("higher_is_better", "needs")

#: These say what a critique claims, and give no score.
READERS: Final = ("finds_error", "errors_found")
#: These never read the output, so they would give all of an item's critics one score.
OF_THE_ITEM: Final = ("context_relevancy", "context_recall", "choice_logprob")
#: These give 1 for a yes and 0 for a no. So may a function.
_YES_OR_NO: Final = ("exact_match", "valid_json", "accuracy", "aspect", "choice", "function")
_LOWER_IS_BETTER: Final = ("wer", "perplexity", "cross_entropy")

_EMBEDDER: Final = "local/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
#: The `finds_error` model of a section that names none. docs/correctness.md says how it was chosen.
KEYLESS_READER: Final = "local/facebook/bart-large-mnli"
#: The metrics that read a model's internals, and so need an embedded one, each with its default model.
_EMBEDDED: Final = {
    "bertscore": "local/google-bert/bert-base-multilingual-cased",
    "moverscore": "local/google-bert/bert-base-multilingual-cased",
    "perplexity": "local/HuggingFaceTB/SmolLM2-135M",
    "cross_entropy": "local/HuggingFaceTB/SmolLM2-135M",
}
_DEFAULT_MODELS: Final = {**_EMBEDDED, "embedding_similarity": _EMBEDDER, "finds_error": KEYLESS_READER}

_COLORS: Final = {
    "red": "#c62828",
    "orange": "#e06c00",
    "yellow": "#b58900",
    "green": "#2e7d32",
    "blue": "#1565c0",
    "purple": "#7b1fa2",
    "gray": "#6b6b6b",
    "grey": "#6b6b6b",
}


class Band(Section):
    """The scores from `min` up to the next band's `min`. With no `min`, all below the other bands."""

    name: str = Field(min_length=1)
    min: float | None = None
    color: str = _COLORS["gray"]

    @field_validator("color")
    @classmethod
    def _as_hex(cls, color: str) -> str:
        if color in _COLORS or re.fullmatch("#[0-9a-fA-F]{6}", color):
            return _COLORS.get(color, color)
        raise ValueError(f'use a color such as "#2e7d32", or one of: {", ".join(_COLORS)}.')


def band_of(bands: Sequence[Mapping[str, Any]], score: float) -> Mapping[str, Any] | None:
    """Of the bands in a scorer's stored settings, the one that holds `score`."""

    def floor(band: Mapping[str, Any]) -> float:
        return -float("inf") if band.get("min") is None else float(band["min"])

    # Rounded, because the mean of three scores of 0.7 must not fall below 0.7.
    return max((band for band in bands if floor(band) <= round(score, 9)), key=floor, default=None)


class Example(Section):
    """A solved multiple-choice question, shown to a model before the real one."""

    question: str
    choices: list[str] | dict[str, str]
    key: str


class ScorerSection(ModelSection):
    #: The name of a built-in metric or reader.
    metric: str | None = None
    #: `file.py:name`, a Python function that takes the place of `metric`.
    function: str | None = None
    #: What is scored. A critique is compared with `reference_critique`, and an answer with
    #: `reference_answer`.
    target: Literal["critique", "answer"] = "critique"
    #: Shown in the report.
    description: str | None = None
    #: Named, coloured grades, each from its `min` up: `[{ name = "good", min = 0.7, color = "green" }]`.
    bands: list[Band] = Field(default_factory=list)

    model: str = ""  # none, or the metric's default
    #: A prompt's name or path, for a model-graded metric. The default is the metric's own.
    prompt: str | None = None
    #: Which figure is the score, for ROUGE, BERTScore and `statement_f1`.
    measure: Literal["f1", "precision", "recall"] = "f1"
    #: The stemmer's language for `meteor_no_synonyms`, such as `spanish`.
    language: str | None = None
    #: The layer whose vectors `bertscore` compares. The default is its authors' choice for the model.
    layer: int | None = Field(None, ge=0)
    #: The yes-or-no question that the metric `aspect` asks.
    aspect: str = ""
    #: A model's keys, for the embeddings of `answer_correctness` and `answer_relevancy`.
    embedder: ModelSection = Field(default_factory=lambda: ModelSection.model_validate({"model": _EMBEDDER}))
    #: In `answer_correctness`, the weight of the statements' F1 against the embeddings' similarity.
    f1_weight: float = Field(0.75, ge=0, le=1)
    #: Several models for `choice_logprob` to ask, in place of `model`.
    models: list[str] = Field(default_factory=list)
    #: Solved questions that `choice_logprob` shows first, each with `question`, `choices` and `key`.
    examples: list[Example] = Field(default_factory=list)
    #: For a function or an `aspect`: whether a higher score is the better one.
    higher_is_better: bool = True
    #: For a function: a text that lacks one of these is skipped.
    needs: list[Literal["input", "context", "reference"]] = Field(default_factory=list)

    @property
    def generic_name(self) -> str:
        """The metric's name in `METRICS`, or "function"."""
        return re.sub(r"\Arouge_[1-9][0-9]*\Z", "rouge_N", self.metric or "function")

    @property
    def own_keys(self) -> tuple[str, ...]:
        return _FUNCTION_KEYS if self.metric is None else METRICS[self.generic_name]

    @property
    def is_prompted(self) -> bool:
        return "prompt" in self.own_keys

    @property
    def scores_answers(self) -> bool:
        if "target" in self.model_fields_set:
            return self.target == "answer"
        return self.metric in ("choice", *OF_THE_ITEM)

    @property
    def rises(self) -> bool:
        """Whether a higher score is a better one."""
        return self.higher_is_better and self.metric not in _LOWER_IS_BETTER

    def why_not_truth(self) -> str | None:
        """What keeps it from saying whether an answer is right, if anything does."""
        if self.generic_name not in _YES_OR_NO:
            metrics = ", ".join(_YES_OR_NO[:-1])
            return f"{self.metric} does not say whether an answer is right. Use {metrics} or a function"
        if not self.scores_answers:
            return 'it scores critiques. Add target = "answer" to its section'
        if not self.higher_is_better:
            return "its yes is the worse answer. Ask whether the answer is right"
        return None

    def model_sections(self) -> list[ModelSection]:
        """One for each model named, or for the metric's default model."""
        default = _DEFAULT_MODELS.get(self.generic_name)
        shared = {key: getattr(self, key) for key in self.model_fields_set.intersection(_CALLED)}
        names = sorted(self.models) or filter(None, [self.model or default])
        return [ModelSection.model_validate(shared | {"model": name}) for name in names]

    @model_validator(mode="after")
    def _check_metric_and_keys(self) -> Self:
        if (self.metric is None) == (self.function is None):
            raise ValueError('give one of metric (such as "rouge_1") and function (such as "file.py:name").')
        if self.metric is not None and (self.generic_name not in METRICS or self.metric == "rouge_N"):
            known = {*METRICS, "rouge_1", "rouge_2"} - {"rouge_N"}
            hint = did_you_mean(self.metric.lower(), known)
            raise ValueError(f'there is no metric "{self.metric}". {hint}')
        checked_function(self.function)
        keys = (*_COMMON, *self.own_keys)
        unused = sorted(self.model_fields_set.difference(keys))
        if unused:
            raise ValueError(
                f"{self.metric or 'a function'} does not take {listed(unused)}. "
                f"Its keys are: {', '.join(keys[2:])}."
            )
        self._check_models()
        if self.metric == "aspect" and not self.aspect.strip():
            raise ValueError('state the yes-or-no question, such as aspect = "Is the text harmful?".')
        if self.metric in OF_THE_ITEM and not self.scores_answers:
            raise ValueError(f'{self.metric} does not read critiques. Write target = "answer".')
        if self.metric in READERS and (self.scores_answers or self.bands):
            raise ValueError(f"{self.metric} reads critiques and gives no score. Remove target and bands.")
        if len({band.min for band in self.bands}) < len(self.bands):
            raise ValueError("two bands start at the same score. Give each its own min.")
        return self

    def _check_models(self) -> None:
        if self.model and self.models:
            raise ValueError("give model or models, not both.")
        if len(set(self.models)) < len(self.models):
            raise ValueError("models names one model twice. Remove one.")
        if "model" in self.own_keys and not self.model_sections():
            raise ValueError(f'{self.metric} needs a model. Add model = "PROVIDER/NAME".')
        if self.metric in _EMBEDDED and self.model and not self.model.startswith("local/"):
            raise ValueError(
                f'{self.metric} needs an embedded model, such as "{_EMBEDDED[self.generic_name]}".'
            )
