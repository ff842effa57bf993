"""Runs a network over prompts, then over one new token at a time. All logits are float32, on the CPU.

A judge's prompts for one item differ only near their ends. `PrefixCache` keeps the attention keys and
values of the last prompt, and computes only what the next one adds.

transformers' `generate` is not used: it shares no prefix, and its seeded samples depend on the batch.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

#: Keys and values for each layer, each of shape (1, heads, tokens, width).
KeyValues = list[tuple[torch.Tensor, torch.Tensor]]


def has_plain_attention(model: Any) -> bool:
    """Whether the model's cache holds only keys and values for each token, so it can be cut or padded."""
    if model.config.is_encoder_decoder or getattr(model, "_is_stateful", False):
        return False
    layers = DynamicCache(config=model.config).layers
    return all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)


def use_float32_head(model: Any) -> None:
    """In bfloat16 the logits of "A" and "B" often tie exactly, which would read as a judge's tie."""
    head = model.get_output_embeddings()
    if head.weight.dtype != torch.float32:
        head.weight = torch.nn.Parameter(head.weight.float())  # a copy: the input embeddings may share it
        head.float().register_forward_pre_hook(lambda _, inputs: (inputs[0].float(),))


class PrefixCache:
    def __init__(self, model: Any) -> None:
        self._model = model
        self._tokens: list[int] = []
        self._key_values: KeyValues = []

    def read(self, tokens: list[int]) -> tuple[torch.Tensor, KeyValues]:
        """The logits for the token after `tokens`, and the keys and values to continue from."""
        most = min(len(self._tokens), len(tokens) - 1)
        shared = next((at for at in range(most) if self._tokens[at] != tokens[at]), most)
        cache = DynamicCache(
            [(keys[:, :, :shared], values[:, :, :shared]) for keys, values in self._key_values]
        )
        output = self._model(
            input_ids=torch.tensor([tokens[shared:]], device=self._model.device),
            cache=cache,
            use_cache=True,
            logits_to_keep=1,
        )
        self._tokens, self._key_values = tokens, [(keys, values) for keys, values, _ in cache]
        return output.logits[0, -1].float().cpu(), self._key_values


class PaddedBatch:
    """Replies that grow together, one token a step."""

    def __init__(self, model: Any, caches: Sequence[KeyValues]) -> None:
        self._model = model
        lengths = torch.tensor([key_values[0][0].shape[2] for key_values in caches], device=model.device)
        longest = int(lengths.max())

        def stacked(parts: Sequence[torch.Tensor]) -> torch.Tensor:
            return torch.cat([torch.nn.functional.pad(p, (0, 0, longest - p.shape[2], 0)) for p in parts])

        self._cache = DynamicCache(
            (stacked([keys for keys, _ in layer]), stacked([values for _, values in layer]))
            for layer in zip(*caches, strict=True)
        )
        self._mask = (torch.arange(longest, device=model.device) >= longest - lengths[:, None]).long()

    def step(self, rows: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        """Keep only these rows of the last step, give each its token, and return their next logits."""
        if len(rows) < len(self._mask):
            kept = torch.tensor(rows, device=self._model.device)
            self._cache.batch_select_indices(kept)
            self._mask = self._mask[kept]
        positions = self._mask.sum(1, keepdim=True)
        self._mask = torch.nn.functional.pad(self._mask, (0, 1), value=1)
        output = self._model(
            input_ids=torch.tensor(tokens, device=self._model.device)[:, None],
            attention_mask=self._mask,
            position_ids=positions,
            cache=self._cache,
            use_cache=True,
        )
        logits: torch.Tensor = output.logits[:, -1].float().cpu()
        return logits


class Single:
    """One reply from a model of any other design, such as T5 or Mamba, with the model's own cache."""

    def __init__(self, model: Any, prompt: list[int], prefill: list[int]) -> None:
        self._model = model
        self._state: dict[str, Any] = {}
        if model.config.is_encoder_decoder:
            tokens = torch.tensor([prompt], device=model.device)
            self._state["encoder_outputs"] = model.get_encoder()(input_ids=tokens)
            prompt = [model.generation_config.decoder_start_token_id]
        self.first_logits = self.step([0], prompt + prefill)[0]

    def step(self, rows: Sequence[int], tokens: Sequence[int]) -> torch.Tensor:
        name = "decoder_input_ids" if self._model.config.is_encoder_decoder else "input_ids"
        inputs = {name: torch.tensor([tokens], device=self._model.device)}
        output = self._model(**inputs, **self._state, use_cache=True)
        self._state["cache"] = output.cache
        logits: torch.Tensor = output.logits[rows, -1].float().cpu()
        return logits
