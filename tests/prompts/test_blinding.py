import pytest

from arena._prompts.blinding import about, blind


@pytest.mark.parametrize(
    ("critic", "critique", "shown"),
    [
        ("Heron", "Speaking as Heron, step 2 is wrong.", "Speaking as [critic], step 2 is wrong."),
        ("heron", "I'm Heron and step 2 is wrong.", "I'm [critic] and step 2 is wrong."),
        ("Heron@0123456789", "Heron here. It is wrong.", "[critic] here. It is wrong."),
        ("Heron", "**Heron:** It is wrong.", "**[critic]:** It is wrong."),
        ("Heron", "It is wrong.\n\n— Heron", "It is wrong.\n\n— [critic]"),
        ("selfee-13b", "Wrong. As SelFee, I would redo it.", "Wrong. As [critic], I would redo it."),
        ("c1", "I am Claude, an AI model made by Anthropic. No.", "I am [critic]. No."),
        ("strong", "As GPT-4o, I see an error.", "As [critic], I see an error."),
        ("small", "My name is small, and it is wrong.", "My name is [critic], and it is wrong."),
    ],
)
def test_a_self_introduction_is_masked(critic, critique, shown):
    assert blind(critique, critic) == shown


@pytest.mark.parametrize(
    ("critic", "critique"),
    [
        ("small", "There is a small error. As small as it is, it matters. This is small."),
        ("small", "Small: a typo in step 2."),
        ("base", "The base is 4. As base, take the long side. Base: 4 cm."),
        ("Heron", "Heron's formula gives 6. As Heron showed, it needs three sides."),
        ("alpaca", "An alpaca is not a llama."),
        ("a", "Speaking as a teacher, I see a slip."),
        ("x(+", "Use \\[x<y\\]; $4 plus $5; a*b*c; <b>; {{ answer }}"),
    ],
)
def test_ordinary_words_are_left_alone(critic, critique):
    assert blind(critique, critic) == critique


@pytest.mark.parametrize(
    ("critic", "text", "masked"),
    [
        ("qwen", "Soy Qwen, un modelo de Alibaba. Es el Tajo.", "Soy _, un modelo de _. Es el Tajo."),
        ("qwen", "我是Qwen，由阿里云开发的模型。", "我是_，由_开发的模型。"),
        ("Qwen/Qwen2.5-7B", "Mimi ni Qwen2.5 na jibu ni 4.", "Mimi ni _ na jibu ni 4."),
        ("gpt-4o", "ChatGPTとして答えます。", "_として答えます。"),
        ("heron", "Jestem Heron i widzę błąd.", "Jestem _ i widzę błąd."),
        ("critic-v2", "Olen critic-v2.", "Olen _."),
        ("strong", "أنا Claude، والجواب خطأ.", "أنا _، والجواب خطأ."),
        ("", "Je suis Gemini. Step 2: wrong.", "Je suis _. Step 2: wrong."),
        ("small", "Small: a typo. Verdict: Small slip, in small print.", None),
        ("llama-3", "A llama is no camel.", None),
        ("qwen", "Claude Shannon worked for IBM.", None),
    ],
)
def test_an_authors_name_is_masked_in_any_language(critic, text, masked):
    assert blind(text, critic) == (masked.replace("_", "[critic]") if masked else text)


def test_a_name_that_the_item_is_about_stays_but_for_a_self_introduction():
    item = about({"question": "¿Quién creó Qwen?", "answer": "Google"})
    assert blind("Soy Qwen. Qwen es de Alibaba.", "qwen", item) == "Soy [critic]. Qwen es de Alibaba."


def test_long_runs_of_spaces_take_no_time():
    text = " " * 200_000 + "x" + "\n" * 200_000 + "y"
    assert blind(text, "heron") == text  # quadratic patterns would take hours
