"""The ways in which a judge can be asked. Each has a prompt of its name, and one with "_answers" after it."""

from dataclasses import dataclass

from arena._core.records import SCORES, VERDICTS, Table


@dataclass(frozen=True)
class JudgeMode:
    #: VERDICTS, with a row for each pair in each order, or SCORES, with a row for each critique.
    table: Table
    #: Whether the call asks for token probabilities, and not for reasons.
    logprobs: bool = False

    @property
    def compares_pairs(self) -> bool:
        return self.table is VERDICTS


JUDGE_MODES = {
    "pairwise": JudgeMode(VERDICTS),
    "logprob": JudgeMode(VERDICTS, logprobs=True),
    "likert": JudgeMode(SCORES),
}
