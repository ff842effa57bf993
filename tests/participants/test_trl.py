"""TRL's own trainers take steps with our reward and on our export."""

import importlib.util
import math

import pandas as pd
import pytest

import arena
from tests.models.tiny import make_model
from tests.needs import lacking

pytestmark = pytest.mark.slow

CHAT = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}<|end|>{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
ITEMS = [{"item_id": str(n), "question": f"What is {n} + {n}?", "answer": str(2 * n + 1)} for n in range(4)]


@pytest.fixture
def model(tmp_path):
    if not importlib.util.find_spec("trl"):
        lacking('TRL, from the "dev" extra')
    return make_model(tmp_path / "model", chat=CHAT, spread=0.02)


@pytest.fixture
def settings(tmp_path):
    quiet = {"report_to": "none", "save_strategy": "no", "disable_tqdm": True, "logging_steps": 1}
    on_cpu = {"use_cpu": True, "bf16": False, "gradient_checkpointing": False}
    return {"output_dir": str(tmp_path / "out"), "max_steps": 3, "learning_rate": 0.01, **quiet, **on_cpu}


@pytest.mark.parametrize("as_messages", [False, True])
def test_grpo_takes_steps_with_a_judges_reward(model, settings, provider, as_messages):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    def prefers_the_later_in_the_alphabet(call):
        a, b = (call.prompt.partition(f"<critique_{side}>")[2] for side in "AB")
        return "[[A]]" if a > b else "[[B]]"

    provider.reply = prefers_the_later_in_the_alphabet
    prompts = [f"Review: {item['question']} {item['answer']}" for item in ITEMS]
    prompts = [[{"role": "user", "content": text}] for text in prompts] if as_messages else prompts
    trainer = GRPOTrainer(
        model,
        reward_funcs=arena.Judge("hosted_vllm/j", api_base=provider.url).reward(),
        train_dataset=Dataset.from_list(ITEMS).add_column("prompt", prompts),
        args=GRPOConfig(
            num_generations=3, per_device_train_batch_size=6, max_completion_length=6, **settings
        ),
    )
    trainer.train()
    steps = [step for step in trainer.state.log_history if "rewards/judge/mean" in step]
    assert [step["rewards/judge/mean"] for step in steps] == pytest.approx([0.5] * 3)
    assert all(step["rewards/judge/std"] > 0 and step["grad_norm"] > 0 for step in steps)
    assert provider.count == 3 * 2 * 6  # steps, items, and pairs in both orders


def test_dpo_learns_from_the_preferences_export(model, settings, tmp_path):
    from datasets import Dataset
    from trl import DPOConfig, DPOTrainer

    study = arena.Study.create(tmp_path / "study")
    study.import_files(pd.DataFrame(ITEMS))
    study.add_critic("sharp", lambda item: "Off by one.")
    study.add_critic("blunt", lambda item: "Fine.")
    study.add_judge("j", lambda item, a, b: "a" if "one" in a else "b")
    study.run()
    [file] = study.export(tmp_path / "pairs.jsonl", format="preferences")
    pairs = Dataset.from_json(str(file), cache_dir=str(tmp_path / "cache"))
    trainer = DPOTrainer(
        model, train_dataset=pairs, args=DPOConfig(per_device_train_batch_size=4, **settings)
    )
    trainer.train()
    losses = [step["loss"] for step in trainer.state.log_history if "loss" in step]
    assert losses[0] == pytest.approx(math.log(2), abs=0.01) and losses[-1] < 0.6
