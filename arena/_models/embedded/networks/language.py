"""A language model in this process, which answers many requests at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import torch

from arena._models.call import CallError, Reply, Request
from arena._models.embedded.networks import forward
from arena._models.embedded.networks.loading import context_length, load_language_model
from arena._models.embedded.networks.sampling import Sampling, choose, random_stream, read_sampling
from arena._models.embedded.networks.tokens import end_tokens, plain_tokens, prompt_tokens

# A batch's memory grows with its rows times its longest row.
_BATCH_TOKENS = 12_000
# For a model that states no limit: its attention would still need memory for every pair of tokens.
_DEFAULT_CONTEXT = 2048


@dataclass
class _Generation:
    request: Request
    sampling: Sampling
    prompt: list[int]
    room: int  # for the reply, in tokens
    stream: torch.Generator
    on_end: Callable[[Reply | CallError], object]
    tokens: list[int] = field(default_factory=list)
    top_logprobs: list[tuple[tuple[str, float], ...]] = field(default_factory=list)
    outcome: Reply | CallError | None = None

    def end(self, outcome: Reply | CallError) -> None:
        if self.outcome is None:
            self.outcome = outcome
            self.on_end(outcome)


class LanguageModel:
    """Use it from one thread at a time. A fault that would fail every request is an ArenaError."""

    def __init__(self, name_or_folder: str) -> None:
        self._name = str(name_or_folder)
        self._model, self._tokenizer = load_language_model(self._name)
        self._dtype = str(self._model.dtype).removeprefix("torch.")
        forward.use_float32_head(self._model)
        self._end_tokens = end_tokens(self._model, self._tokenizer)
        self._context = context_length(self._model) or _DEFAULT_CONTEXT
        can_batch = forward.has_plain_attention(self._model)
        self._prefix_cache = forward.PrefixCache(self._model) if can_batch else None

    def generate(
        self,
        requests: Sequence[Request],
        on_end: Callable[[int, Reply | CallError], object] = lambda number, outcome: None,
    ) -> list[Reply | CallError]:
        """One result for each request, in order. Prompts that share a prefix are best sent together.

        `on_end` gets each result as soon as it is there, with its request's index: a batch may take minutes.
        """
        jobs = [self._prepare(request, partial(on_end, number)) for number, request in enumerate(requests)]
        # Sorted, each prompt follows the one with which it shares the longest prefix.
        waiting = sorted((job for job in jobs if job.outcome is None), key=lambda job: job.prompt)
        with torch.inference_mode():
            for batch in self._batches(waiting):
                try:
                    self._generate_batch(batch)
                except torch.OutOfMemoryError:
                    for job in batch:
                        job.end(CallError("The GPU ran out of memory. Lower this model's concurrency."))
        return [job.outcome or CallError("The model wrote no reply.") for job in jobs]

    def _prepare(self, request: Request, on_end: Callable[[Reply | CallError], object]) -> _Generation:
        sampling = read_sampling(request.params, self._name)
        seq2seq = self._model.config.is_encoder_decoder  # its reply does not continue its prompt
        prefill = "" if seq2seq else sampling.prefill
        prompt = prompt_tokens(self._tokenizer, request.prompt, request.route, prefill)
        free = self._context - len(prompt)
        room = min(sampling.max_tokens, self._context if seq2seq else free)
        job = _Generation(request, sampling, prompt, room, random_stream(sampling, request.prompt), on_end)
        if free < 1:
            message = (
                f"The prompt has {len(prompt):,} tokens, and the model's context holds {self._context:,}."
            )
            job.end(CallError(message, "too_long"))
        if not prompt:
            job.end(CallError("The prompt is empty."))
        return job

    def _batches(self, jobs: list[_Generation]) -> list[list[_Generation]]:
        batches: list[list[_Generation]] = []
        for job in jobs:
            grown = [*batches[-1], job] if batches and self._prefix_cache else []
            if grown and len(grown) * max(len(d.prompt) + d.room for d in grown) <= _BATCH_TOKENS:
                batches[-1] = grown
            else:
                batches.append([job])
        return batches

    def _generate_batch(self, jobs: list[_Generation]) -> None:
        batch: forward.PaddedBatch | forward.Single
        if self._prefix_cache is None:
            (job,) = jobs
            seq2seq = self._model.config.is_encoder_decoder
            prefill = plain_tokens(self._tokenizer, job.sampling.prefill) if seq2seq else []
            batch = forward.Single(self._model, job.prompt, prefill)
            self._add_token(job, batch.first_logits)
        else:
            caches = []
            for job in jobs:
                logits, key_values = self._prefix_cache.read(job.prompt)
                self._add_token(job, logits)
                if job.outcome is None:
                    caches.append(key_values)
            jobs = [job for job in jobs if job.outcome is None]
            if not jobs:
                return
            batch = forward.PaddedBatch(self._model, caches)
            del caches
        while any(job.outcome is None for job in jobs):
            rows = [row for row, job in enumerate(jobs) if job.outcome is None]
            jobs = [jobs[row] for row in rows]
            for job, logits in zip(jobs, batch.step(rows, [job.tokens[-1] for job in jobs]), strict=True):
                self._add_token(job, logits)

    def _add_token(self, job: _Generation, logits: torch.Tensor) -> None:
        """Add one token to the reply, and finish it if it is complete."""
        if logits.isnan().any():
            job.end(CallError("The model's output is not a number. Its weights may be damaged."))
            return
        token = choose(logits, job.sampling, job.tokens, job.stream)
        job.tokens.append(token)
        if job.request.top_logprobs:
            values, tokens = logits.log_softmax(-1).topk(min(job.request.top_logprobs, len(logits)))
            texts = [self._tokenizer.decode([token]) for token in tokens.tolist()]
            job.top_logprobs.append(tuple(zip(texts, values.tolist(), strict=True)))
        if token in self._end_tokens:
            self._finish(job, self._text(job.prompt, job.tokens[:-1]), "stop")
            return
        full = len(job.tokens) >= job.room
        if full or job.sampling.stop:
            text = self._text(job.prompt, job.tokens)
            stops = [text.index(stop) for stop in job.sampling.stop if stop in text]
            if stops:
                self._finish(job, text[: min(stops)], "stop")
            elif full:
                self._finish(job, text, "length")

    def _text(self, prompt: list[int], reply: list[int]) -> str:
        # Decoded alone, a reply would lose its first space with some tokenizers.
        lead = prompt[-1:]
        before, both = (
            self._tokenizer.decode(tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False)
            for tokens in (lead, lead + reply)
        )
        return str(both.removeprefix(before))

    def _finish(self, job: _Generation, text: str, finish_reason: str) -> None:
        sent = job.sampling.model_dump(mode="json", exclude_defaults=True)
        sent |= {"max_tokens": job.room, "temperature": job.sampling.temperature, "dtype": self._dtype}
        counts = len(job.prompt), len(job.tokens)
        job.end(Reply(text, finish_reason, sent, *counts, cost=0.0, top_logprobs=tuple(job.top_logprobs)))
