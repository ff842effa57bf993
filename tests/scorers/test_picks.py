import pytest

from arena._scorers.picks import read_pick

ANIMALS = {"A": "Kangaroos", "B": "Elephants", "C": "Pigeons", "D": "None of these", "E": ""}


@pytest.mark.parametrize(
    "text",
    [
        "B",
        "(B)",
        " b.\n",
        "**B**",
        "[[B]]",
        "B)",
        "Ｂ",
        "B. Elephants",
        "B: Elephants",
        "(B) Elephants, because they fell trees.",
        "elephants",
        "Option B",
        "It's B.",
        "It is the elephants that do so.",
        "I think elephants.",
        "I think it is B.",
        "Answer: B",
        "answer: b",
        "Answer:\nB",
        "The answer is (b).",
        "The correct answer is B, not A.",
        "The correct option is: **B. Elephants**",
        "The answer is B because pigeons are small.",
        "The answer is B. A is tempting, and C is a bird.",
        "The answer is B. A kangaroo eats only grass.",
        "The answer is B, and A is wrong.",
        "A herd can clear a forest, so B is correct.",
        "B is the best answer; C is not.",
        "Not A. Not C. Elephants.",
        "A is wrong and C is wrong, so B.",
        "It is not kangaroos but elephants.",
        "Elephants, rather than pigeons.",
        "B. Elephants fell trees, unlike pigeons.",
        "A) Kangaroos\nThis is wrong.\nIt is elephants.",
        "The answer is 'B'.",
        "B\n\nKangaroos graze, and pigeons peck.",
        "Option A is tempting, but kangaroos only graze. Option C names a bird. So the answer is B.",
        "Kangaroos (A) graze and pigeons (C) peck. Elephants (B) fell trees, so I choose B.",
        "A) Kangaroos: incorrect.\nB) Elephants: correct.\nC) Pigeons: incorrect.",
        "A. Kangaroos\nB. Elephants\nC. Pigeons\nAnswer: B",
        "Some might think the answer is A, but the right answer is B.",
        "The answer is A. Wait, they only graze. Final answer: B",
        "The answer is not A. The answer is B.",
        "The answer is B. I did not choose C.",
        r"So we get $\boxed{B}$.",
        "La respuesta correcta es la B, no la A.",
        "A los canguros les falta fuerza. La opción B es correcta.",
        "Вариант A неверен. Правильный ответ: B.",
        "A不对，答案是B。",
    ],
)
def test_the_pick_is_read_out_of_free_text(text):
    assert read_pick(text, ANIMALS) == "B"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "I do not know.",
        "A good question!",
        "F",
        "A or B",
        "A, B",
        "The answer is A or B.",
        "The answer is A, B and C.",
        "The answer is either B or C.",
        "The answer is B, or maybe C.",
        "Both A and B are correct.",
        "Kangaroos and elephants.",
        "A is correct. B is correct.",
        "The answer is A. The answer is B.",
        "The answer is A. Actually, A is wrong.",
        "The answer is A. Wait, it is B.",
        "The answer is not B.",
        "B is incorrect.",
        "Elephants.\nNo, that cannot be.",
        "A) Kangaroos\nThey only graze.\nSo it is elephants.",
        "It isn't elephants.",
        "Is it B?",
        "If the answer is B, I am surprised.",
        "B. Kangaroos",
        "The answer is B. Kangaroos",
        "The answer is B (kangaroos).",
        "They all need vitamin C.",
        "They like 25 °C.",
        "The answer is a mystery.",
        "The answer is C++.",
        "A. Kangaroos\nB. Elephants\nC. Pigeons",
        "The options are:\nA) Kangaroos\nB) Elephants",
        "Ответ: В",  # Cyrillic: it looks like B, and is that alphabet's third letter
    ],
)
def test_a_text_that_settles_on_no_one_option_has_no_pick(text):
    assert read_pick(text, ANIMALS) is None


@pytest.mark.parametrize(
    ("text", "options", "pick"),
    [
        ("A", ANIMALS, "A"),
        ("A is correct, and B is wrong.", ANIMALS, "A"),
        ("The answer is A because they graze.", ANIMALS, "A"),
        ("None of these.", ANIMALS, "D"),
        ("The answer is none of these", ANIMALS, "D"),
        ("It is South America.", {"A": "America", "B": "South America"}, "B"),
        ("It needs vitamin A.", {"A": "vitamin C", "B": "vitamin A"}, "B"),
        ("It makes 2.5", {"A": "2", "B": "5", "C": "2.5"}, "C"),
        ("It makes -5", {"A": "5", "B": "6"}, None),
        ("15", {"A": "1", "B": "5"}, None),
        ("2 + 3 = 5, so the answer is 5.", {"A": "2", "B": "3", "C": "5"}, "C"),
        ("A category", {"A": "dog", "B": "cat"}, None),
        ("Это Волга.", {"A": "Дон", "B": "Волга"}, "B"),
        ("Es Bogota\u0301.", {"A": "Lima", "B": "Bogotá"}, "B"),
        ("是长江。", {"A": "黄河", "B": "长江"}, "B"),
        ("Ответ: Б", {"А": "Дон", "Б": "Волга"}, "Б"),
        ("Ice melts. Seas rise.", {"A": "Ice melts. Seas rise.", "B": "Ice melts"}, "A"),
        ("Rain", {"A": "rain", "B": "rain"}, None),
        ("B", {"A": "B", "B": "O"}, None),  # a label, or the first option's blood group
    ],
)
def test_options_of_any_wording_are_told_apart(text, options, pick):
    assert read_pick(text, options) == pick


@pytest.mark.parametrize(
    "text",
    [
        "The answer is B. Wait, that is wrong. It must be C.",
        "The answer is B. Hmm, let me check that again. Yes, C.",
        "Answer: B. Nein, es muss doch C sein.",
        "The answer is B. Sorry, I meant (C), the pigeons, which peck.",
        "C. If it had corners, the answer would be B.",
        "(C) Had it a trunk, the answer would be B.",
        "C) Pigeons. With a trunk, the answer is B.",
        "The answer is C. If it had a trunk, the answer would be B.",
        "I pick C. Were it larger, I would choose B.",
    ],
)
def test_an_option_that_is_taken_back_or_only_supposed_is_not_the_pick(text):
    assert read_pick(text, ANIMALS) in ("C", None)
