"""LoRA fine-tuning (Hu et al. 2021), with the loss on the replies alone.

transformers' `Trainer` is not used: it cannot resume `checkpoint.pt`, and its checkpoints are not atomic.
"""

import math
import random
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch

from arena._core.errors import ArenaError
from arena._models.call import ADAPTER_FILE, ADAPTER_WEIGHTS
from arena._models.embedded.networks.loading import context_length, load_language_model
from arena._models.embedded.networks.tokens import plain_tokens, prompt_tokens

_WARM_UP = 0.05  # of all steps
_GPU_TOKENS = 2048  # in one forward pass


@dataclass(frozen=True)
class TrainingPair:
    tokens: list[int]
    reply_start: int

    @property
    def reply_length(self) -> int:
        return len(self.tokens) - self.reply_start


class Trainer:
    """A base model with a new adapter, which at first changes nothing."""

    def __init__(self, base: str, *, rank: int, seed: int) -> None:
        if Path(base, ADAPTER_FILE).is_file():
            raise ArenaError(f"{base} is itself an adapter. Give its base model as --base.")
        model, self._tokenizer = load_language_model(base)
        if model.config.is_encoder_decoder or self._tokenizer.eos_token_id is None:
            raise ArenaError(
                f'"{base}" cannot be trained here. '
                "Use a decoder-only language model, such as HuggingFaceTB/SmolLM2-360M-Instruct."
            )
        self._context = context_length(model)
        torch.manual_seed(seed)
        adapter = peft.LoraConfig(
            task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear"
        )
        # It stays in evaluation mode: with no dropout, a resumed run repeats an unbroken one.
        self._model: Any = peft.get_peft_model(model, adapter).eval()
        self._weights = {name: w for name, w in self._model.named_parameters() if w.requires_grad}
        self._optimizer = torch.optim.AdamW(self._weights.values(), weight_decay=0)
        self.device: str = model.device.type

    def example(self, prompt: str, route: str, prefill: str, reply: str) -> TrainingPair | None:
        """The same tokens that the model is given as a critic, then the reply. None if they do not fit."""
        start = prompt_tokens(self._tokenizer, prompt, route, prefill)
        gap = " " if self._tokenizer.decode(start[-1:]).strip() and (route == "text" or prefill) else ""
        tokens = [*start, *plain_tokens(self._tokenizer, gap + reply), self._tokenizer.eos_token_id]
        return TrainingPair(tokens, len(start)) if len(tokens) <= (self._context or math.inf) else None

    def loss(self, examples: Sequence[TrainingPair]) -> float:
        """Cross-entropy in nats per token of the replies."""
        with torch.no_grad():
            return sum(float(part) for part in self._loss_parts(examples))

    def step(self, examples: Sequence[TrainingPair], learning_rate: float) -> float:
        """Learn from one batch, and return its loss before the update."""
        total = 0.0
        try:
            for part in self._loss_parts(examples):
                part.backward()  # type: ignore[no-untyped-call]
                total += part.item()
        except torch.OutOfMemoryError:
            raise ArenaError(
                "The GPU ran out of memory. Use a smaller base model, or shorter rows."
            ) from None
        norm = torch.nn.utils.clip_grad_norm_(self._weights.values(), 1.0)
        if not math.isfinite(total + float(norm)):
            raise ArenaError("The loss is no longer a number. Train again with a lower --learning-rate.")
        self._optimizer.param_groups[0]["lr"] = learning_rate
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total

    def save_checkpoint(self, path: Path, steps_done: int) -> None:
        weights = {name: weight.detach() for name, weight in self._weights.items()}
        partial = path.with_suffix(".partial")
        state = {"steps": steps_done, "weights": weights, "optimizer": self._optimizer.state_dict()}
        torch.save(state, partial)
        partial.replace(path)

    def load_checkpoint(self, path: Path) -> int:
        """Returns the number of steps done."""
        try:
            state = torch.load(path, map_location="cpu", weights_only=True)
            self._optimizer.load_state_dict(state["optimizer"])
            with torch.no_grad():
                for name, weight in self._weights.items():
                    weight.copy_(state["weights"][name])
            return int(state["steps"])
        except Exception:  # a damaged file can fail in pickle, zip or torch
            raise ArenaError(f"{path} is damaged. Delete it to train from the start.") from None

    def save_adapter(self, folder: Path) -> None:
        with tempfile.TemporaryDirectory(dir=folder) as staging:
            self._model.save_pretrained(staging, save_embedding_layers=False)
            # The settings go last: with them, the folder looks like a finished model.
            for name in (ADAPTER_WEIGHTS, ADAPTER_FILE):
                Path(staging, name).replace(folder / name)

    def _loss_parts(self, examples: Sequence[TrainingPair]) -> Iterator[torch.Tensor]:
        """Terms that add up to the loss, one for each forward pass."""
        reply_tokens = sum(example.reply_length for example in examples)
        # On a CPU one row already fills the cores, and padding would only add work.
        for group in _groups(examples, 0 if self.device == "cpu" else _GPU_TOKENS):
            width, first = len(group[0].tokens), min(example.reply_start for example in group)
            # Padding on the right needs no mask: no real token looks ahead at it.
            tokens = torch.zeros(len(group), width, dtype=torch.long)
            targets = torch.full_like(tokens, -100)
            for row, example in enumerate(group):
                tokens[row, : len(example.tokens)] = torch.tensor(example.tokens)
                reply = slice(example.reply_start, len(example.tokens))
                targets[row, reply] = tokens[row, reply]
            inputs = tokens[:, :-1].to(self._model.device)
            logits = self._model(input_ids=inputs, logits_to_keep=width - first, use_cache=False).logits
            summed = torch.nn.functional.cross_entropy(
                logits[:, first - width :].flatten(0, 1).float(),
                targets[:, first:].flatten().to(logits.device),
                reduction="sum",
            )
            yield summed / reply_tokens


def batches(
    examples: Sequence[TrainingPair], *, size: int, epochs: int, seed: int
) -> list[list[TrainingPair]]:
    """Every step's examples, in an order that the seed alone decides."""
    shuffler = random.Random(seed)
    orders = [shuffler.sample(examples, len(examples)) for _ in range(epochs)]
    return [order[start : start + size] for order in orders for start in range(0, len(order), size)]


def learning_rate_factor(step: int, steps: int) -> float:
    """The share of the full learning rate at a step: a short warm-up, then a linear decay."""
    warm_up = math.ceil(_WARM_UP * steps)
    return min((step + 1) / warm_up, (steps - step) / (steps - warm_up + 1))


def _groups(examples: Sequence[TrainingPair], most_tokens: int) -> list[list[TrainingPair]]:
    groups: list[list[TrainingPair]] = []
    for example in sorted(examples, key=lambda example: -len(example.tokens)):
        if groups and (len(groups[-1]) + 1) * len(groups[-1][0].tokens) <= most_tokens:
            groups[-1].append(example)
        else:
            groups.append([example])
    return groups
