"""The [voting] section."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from arena._config.section import Section


class KnownAnswer(Section):
    """A pair whose better side is obvious. It tests the person, and is not stored as a vote.

    A labelling task shows one side: `better` deserves a yes, and `worse` a no.
    """

    question: str
    answer: str | None = None
    better: str
    worse: str
    context: str | None = None
    reference_answer: str | None = None


class Practice(KnownAnswer):
    """A first task, after which the person is told which side is better, and why."""

    explanation: str = Field(min_length=1)


class VotingSection(Section):
    task: Literal["pairwise", "likert", "label"] = "pairwise"
    #: What a label is about. Where answers are compared, the first two mean the same.
    label: Literal["critique", "answer", "finds_error"] = "critique"
    #: In place of the usual question of the task.
    question: str | None = Field(None, min_length=1)
    language: str = "en"
    show_reference: bool = False
    render: Literal["plain", "markdown"] = "markdown"

    #: It changes nothing: every draw is random. Studies of formats 1 and 2 may have the key.
    strategy: Literal["random", "active"] = "random"
    votes_per_comparison: int | None = Field(None, ge=1)
    votes_per_person: int | None = Field(None, ge=1)
    overlap: float | None = Field(None, ge=0, lt=1)
    hold_minutes: float = Field(15, gt=0)
    max_skips: int | None = Field(None, ge=0)

    attention_checks: int = Field(0, ge=0)
    attention_failures: int = Field(2, ge=1)
    known_answers: list[KnownAnswer] = Field(default_factory=list)
    practice: list[Practice] = Field(default_factory=list)

    completion_code: str | None = Field(None, min_length=1)
    no_consent_code: str | None = Field(None, min_length=1)
    failed_attention_code: str | None = Field(None, min_length=1)
    ran_out_code: str | None = Field(None, min_length=1)
    skipped_out_code: str | None = Field(None, min_length=1)
    excluded_code: str | None = Field(None, min_length=1)
    return_url: str | None = None

    public_url: str | None = None
    requests_per_minute: int = Field(300, ge=1)
    verify_prolific: bool = False
    prolific_keys_url: str = "https://api.prolific.com/.well-known/study/jwks.json"

    @property
    def skip_limit(self) -> int | None:
        """A study with no quota and no code pays nobody, so by default it has no limit."""
        if self.max_skips is None and (self.votes_per_person or self.completion_code):
            return max(10, (self.votes_per_person or 0) // 2)
        return self.max_skips

    @property
    def overlap_share(self) -> float:
        """The share of draws that go to a comparison which someone else already took."""
        if self.overlap is not None:
            return self.overlap
        # With a set number of votes, comparisons fill up as fast as new ones are begun.
        return 1 - 1 / self.votes_per_comparison if self.votes_per_comparison else 0.2

    @field_validator("return_url", "public_url", "prolific_keys_url")
    @classmethod
    def _check_address(cls, url: str | None) -> str | None:
        if url is not None and not (urlsplit(url).scheme in ("http", "https") and urlsplit(url).hostname):
            raise ValueError("this should be a full address that starts with https:// or http://.")
        return url

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if "label" in self.model_fields_set and self.task != "label":
            raise ValueError(f'label says what people label, and task is "{self.task}". Set task = "label".')
        if self.failed_attention_code and self.attention_checks < self.attention_failures:
            raise ValueError(
                f"nobody could get failed_attention_code: it takes {self.attention_failures} failures, and "
                f"attention_checks is {self.attention_checks}. Raise attention_checks, or remove the code."
            )
        return self
