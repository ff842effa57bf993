import pytest

from arena._prompts.thinking import without_thinking


@pytest.mark.parametrize(
    "form",
    [
        "Let me add it up.</think>\n\n{}",
        "Let me add it up.\n</think>{}",
        "<think>Add.</think>{}",
        "<think>Add.</think>\n<think>Again.</think>\n{}",
        "<thinking>\nAdd.\n</thinking>\n{}",
        "[THINK]Add.[/THINK]{}",
        "◁think▷Add.◁/think▷{}",
        "<seed:think>Add.</seed:think>{}",
        "<think>Add.</think><answer>{}</answer>",
        "\n<answer>\n{}\n</answer>",  # the server has taken out the thinking
        "<|begin_of_thought|>Add.<|end_of_thought|>\n<|begin_of_solution|>{}<|end_of_solution|>",
        "<|channel|>analysis<|message|>Add.<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "analysisAdd it up.assistantfinal{}",
        "Here is my thought process:\nAdd.\nHere is my response:\n{}",
    ],
)
def test_the_reply_is_what_follows_the_thinking(form):
    assert without_thinking(form.format("The sum is wrong.")) == "The sum is wrong."


def test_thinking_that_never_ends_leaves_no_reply():
    assert without_thinking(" <think>So [[A]], or") == ""


@pytest.mark.parametrize(
    "reply",
    [
        "The answer leaves a stray </think> tag in its output.",
        "Remove the `</think>`.",
        "It wraps the sum in <think>2+2</think>\nwhich is wrong.",
        "It prints\n```\n</think>\n```\nby mistake.",
    ],
)
def test_a_mark_that_is_spoken_of_stays(reply):
    assert without_thinking(reply) == reply


def test_thinking_may_stop_in_mid_sentence():
    assert without_thinking("so that makes 5 </think>The sum is wrong.") == "The sum is wrong."


@pytest.mark.parametrize("filler", ["\n", " ", "<think></think>", "a </think> b", "<answer>"])
def test_a_megabyte_of_anything_is_read_in_one_pass(filler):
    """In quadratic time this would take hours."""
    middle = filler * (10**6 // len(filler))
    assert without_thinking(f"<think>Add.</think><answer>X{middle}Y</answer>") == f"X{middle}Y"
    assert without_thinking(f"{middle}Y").endswith("Y")
