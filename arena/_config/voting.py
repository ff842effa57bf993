"""The [voting] section."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from arena._config.section import Section


class KnownAnswer(Section):
    """A pair whose better side is obvious. It tests the person, and is not stored as a vote.

    A labelling task shows one side: `better` deserves a yes, and `worse` a no.
    """

    #: The question that the pair is about.
    question: str
    #: The answer under review. Unset where answers are compared.
    answer: str | None = None
    #: The better text.
    better: str
    #: The worse text.
    worse: str
    #: Give it if the study's items have one, or the check will stand out.
    context: str | None = None
    #: Give it if the study shows reference answers.
    reference_answer: str | None = None


class Practice(KnownAnswer):
    """A first task, after which the person is told which side is better, and why."""

    #: Why the better text is better.
    explanation: str = Field(min_length=1)


class VotingSection(Section):
    #: What people do: choose between two texts, score each of an item's texts from 1 to 7, or say yes or no
    #: to one text.
    task: Literal["pairwise", "likert", "label"] = "pairwise"
    #: What a label is about: a contestant's text, the item's own answer, or whether a critique says that the
    #: answer is wrong.
    label: Literal["critique", "answer", "finds_error"] = "critique"
    #: What each task asks. Unset, the task's usual question.
    question: str | None = Field(None, min_length=1)
    #: A shipped translation of the pages: "en" or "ar". Files that you have changed win over it.
    language: str = "en"
    #: Show the item's reference answer. Its context is always shown.
    show_reference: bool = False
    #: Lay out texts as Markdown, or show them character for character.
    render: Literal["plain", "markdown"] = "markdown"

    #: It changes nothing: every draw is random. Studies of formats 1 and 2 may have the key.
    strategy: Literal["random", "active"] = "random"
    #: Votes from different people on each comparison, item or text. Unset, there is no limit.
    votes_per_comparison: int | None = Field(None, ge=1)
    #: The quota. Practice, checks and skips do not count towards it. Unset, there is none.
    votes_per_person: int | None = Field(None, ge=1)
    #: The share of draws that repeat what others took. Unset, 1 - 1 / votes_per_comparison, or else 0.2.
    overlap: float | None = Field(None, ge=0, lt=1)
    #: After this long, an unanswered task goes back to the pool.
    hold_minutes: float = Field(15, gt=0)
    #: One more skip ends a session. Unset: with a quota or a completion code, 10 or half the quota if that is
    #: more, and otherwise no limit.
    max_skips: int | None = Field(None, ge=0)

    #: Attention checks in each submission.
    attention_checks: int = Field(0, ge=0)
    #: So many failed attention checks give the outcome failed_attention. If they are at least a quarter of
    #: that person's checks, reports leave out their votes.
    attention_failures: int = Field(2, ge=1)
    #: Pairs with an obvious answer, mixed among each person's tasks.
    known_answers: list[KnownAnswer] = Field(default_factory=list)
    #: Pairs that come first, each followed by its explanation.
    practice: list[Practice] = Field(default_factory=list)

    #: The code for those who did the work. An outcome whose code is unset shows none.
    completion_code: str | None = Field(None, min_length=1)
    #: The code for those who do not consent.
    no_consent_code: str | None = Field(None, min_length=1)
    #: The code for those who failed the attention checks.
    failed_attention_code: str | None = Field(None, min_length=1)
    #: The code for those who ran out of tasks. Unset, completion_code if they gave a vote.
    ran_out_code: str | None = Field(None, min_length=1)
    #: The code for those who skipped too much.
    skipped_out_code: str | None = Field(None, min_length=1)
    #: The code for those whom you exclude before they finish.
    excluded_code: str | None = Field(None, min_length=1)
    #: Where the last screen leads, with {code} for the code. Unset, Prolific for those who came from it.
    return_url: str | None = None

    #: The site's address behind a proxy. Setting it makes the site public, so voters need its token.
    public_url: str | None = None
    #: The most actions by one person, on each server.
    requests_per_minute: int = Field(300, ge=1)
    #: Let in only the links that Prolific has signed.
    verify_prolific: bool = False
    #: Where Prolific publishes the keys of its signatures.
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
