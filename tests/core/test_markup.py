import re
import unicodedata
from html import unescape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arena._core.markup import maths, to_html


def seen(text, render="markdown"):
    return unescape(re.sub(r"<[^>]*>", "", to_html(text, render))).strip()


@pytest.mark.parametrize(
    "text",
    [
        "a*b*c and 2**3 + 4**5 and (a+b)*(c+d)*(e)",
        "List<String> and <b>bold</b> and <!-- a comment --> and &lt;",
        "$4 plus $5, $4-$5, and $5 per item (in US$)",
        "4$ or 5$",
        "from $5 to 10$, or $266M NZD$",
        "¡Cuesta $5 o 10$ visitarlo! 价格是$5或10$。 It is $5-10$.",
        r"$\not a$ and \(\rlap{/}=\) and \(1 \\ 2\)",
        "It costs $5. With x$ more",
        "it should be $28-2*20=$-12",
        r"/^1?$|^(11+?)\1+$/ and ^a.*$|^b$",
        r"the end ($), then \1, and the end again ($).",
        "5 *3 and 4* 2",
        "Price: $$ or $$$, not $$, $$$",
        "__init__ and _private_ and snake_case_name",
        r"C:\*.txt and \d+\.\d+ and \\server",
        "handlers[i](event) and ![chart](https://example.org/a.png) and <https://example.org>",
        "[1]: https://example.org/source",
        ">>> print(1)",
        "def f(*args, **kwargs):\n    return 1",
        "/* one */ x /* two */ and *.py or test.*",
        "echo $HOME/$USER and $a.$b",
        "#### 42",
        "# a comment",
        "| a | b |\n|---|---|\n| 1 | 2 | spare |",
        r"$\frac{1}{$ and \(\phantom{x}\) and \(\cancel{5}\)",
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
    ],
)
def test_text_that_only_looks_like_markup_stays_as_typed(text):
    assert seen(text) == text
    assert seen(text, "plain") == text


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("**Wrong:** it is *not* so", "<strong>Wrong:</strong> it is <em>not</em> so"),
        ("这是**重点**内容", "<strong>重点</strong>"),
        ("**答案：**天空是因为**瑞利（Rayleigh）**的作用", "<strong>答案：</strong>天空是因为<strong>瑞利"),
        ("这叫做**“散射”**现象", "<strong>“散射”</strong>"),
        ("直接观察，骨头", 'lang="zh-Hans"'),
        ("直接観察する", 'lang="ja"'),
        (r"$a \not= b$", "<mo>≠</mo>"),
        (r"$x \not\le 3$", "<mo>≰</mo>"),
        (r"\[a \\[2pt] b\] and \[x^2\]", "<msup>"),
        ("1. **Python**: افتح المفسر ثم اكتب\n2. استدع الدالة", '<ol dir="rtl">'),
        ("Python لغة سهلة جدا", '<p dir="rtl">'),
        ("مرحبا means hello in Arabic", '<p dir="ltr">'),
        ("| a | b |\n|---|--:|\n| 1 | 2 |", "<td>1</td>"),
        ("```java\nList<String> x;\n```", "<code>List&lt;String&gt; x;\n</code>"),
        ("2. first\n5. second", '<li value="5">'),
        ("so $x^2$ grows", "<msup><mi>x</mi><mn>2</mn></msup>"),
        ("**$|x|$** grows", '<strong><span class="formula'),
        ("near ($0^+$)", "<msup>"),
        (r"$50\%$ and $2 + xy$", "</span> and <span"),
        (r"so \(\frac{1}{2}\)", "<mfrac>"),
        ("Then\n$$\na\n- b\n$$\nfollows", '<math displaystyle="true">'),
        (r"\[ 50% + 1 \]", "<mn>1</mn>"),
        (r"$\text{<img src=x>}$", "&lt;img"),
    ],
)
def test_tables_code_and_maths_are_laid_out(text, part):
    assert part in to_html(text, "markdown")


PIECES = [*"*_`$|#-+>\n \\{}[]()<&%^QZ", "\n\n", "```", "$$", "\n|-|-|\n", "    ", r"\href", r"\frac", "<a "]


@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_no_letter_is_lost_and_nothing_can_load(text):
    assert [seen(text).count(letter) for letter in "QZ"] == [text.count(letter) for letter in "QZ"]
    assert not re.search(r"<(a|img|script|style)\b|<[^>]*(href|src)=", to_html(text, "markdown"))


@pytest.mark.parametrize("render", ["plain", "markdown"])
def test_code_and_sums_in_right_to_left_text_read_from_left_to_right(render):
    text = "اكتب i++ ثم (انظر f(x)) في C#. | سيدني | 5 ملايين | الناتج: 10 - 3 = 7."
    assert re.findall('<bdi dir="ltr">(.*?)</bdi>', to_html(text, render)) == [
        "i++",
        "f(x)",
        "C#",
        "10 - 3 = 7",
    ]
    assert seen(text, render) == text


def test_a_diff_with_no_fence_is_a_diff():
    patch = (
        "--- a/app.py\n+++ b/app.py\n@@ -1,3 +1,3 @@\n # load it\n-def f(**kw):\n+def g(**kw):\n \n- x = 1"
    )
    shown = to_html(f"My patch:\n{patch}\n\nIt is **done**.", "markdown")
    assert seen(re.search("<pre.*</pre>", shown, re.DOTALL)[0], "plain").count("added") == 2
    assert patch in unescape(re.sub("<[^>]*>", "", shown)) and "<strong>done" in shown and "<li" not in shown


def test_a_long_sum_is_in_pieces_that_can_wrap_and_keeps_each_minus_with_its_number():
    pieces = re.findall("<math>(.*?)</math>", to_html(r"\(120 + (-135) - 5 = -20\)", "markdown"))
    assert [re.sub("<[^>]*>", "", piece) for piece in pieces] == ["120+", "(−135)−", "5=", "−20"]


def test_openings_with_no_end_are_each_read_only_as_far_as_the_next():
    """Or else the time would grow with the square of the length."""
    for opening in (r"\[", r"\("):
        assert maths._ANY.match(f"{opening}\n" * 1000 + r"x\]\)") is None
    assert "exact" in to_html("\\[\n" * 66_000, "markdown")


RELATIONS = [
    "=",
    "<",
    ">",
    r"\le",
    r"\in",
    r"\mid",
    r"\equiv",
    r"\subset",
    r"\Rightarrow",
    r"\sim",
    r"\perp",
    "{=}",
]
TERMS = st.recursive(
    st.integers(-999, 9999).map(str) | st.sampled_from(["x", "0.5", r"\neg p", r"\pi"]),
    lambda terms: st.builds(
        lambda form, a, b: form.replace("A", a).replace("B", b),
        st.sampled_from(
            [
                *("A + B", "A - B", "(A)(B)", r"\frac{A}{B}", "{A}^{B}", r"\sqrt[A]{B}", r"\overline{A} B"),
                *(r"\left(A\right) B", r"\phantom{A} B", r"\boxed{A} B", r"\cancel{A} B", r"A \neq B"),
                *(f"A {sign} B" for sign in RELATIONS),
                *(rf"A \not{sign} B" for sign in RELATIONS),
            ]
        ),
        terms,
        terms,
    ),
    max_leaves=6,
)


@settings(max_examples=300)
@given(TERMS, st.sampled_from([r"\(%s\)", "$$%s$$", "so $%s$ it is"]))
def test_drawn_maths_keeps_every_negation_and_digit(tex, frame):
    html = to_html(frame % tex, "markdown")
    if "<math" not in html:
        assert seen(frame % tex) == frame % tex
        return
    drawn = unicodedata.normalize("NFD", seen(frame % tex))
    assert sorted(re.findall(r"\d", drawn)) == sorted(re.findall(r"\d", tex))
    assert drawn.count("\u0338") == tex.count(r"\not") + tex.count(r"\neq")
    assert (drawn.count("¬"), drawn.count("−")) == (tex.count(r"\neg"), tex.count("-"))
    assert "mpadded" not in html and "mphantom" not in html
