"""Hiding who wrote a critique, from judges and people alike."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

MASK = "[critic]"

#: Models introduce themselves by these names, whatever a study calls them.
_ASSISTANTS = (
    "Alpaca|Bard|ChatGPT|Claude|DeepSeek|Gemini|Gemma|GPT|Granite|Grok|Llama|Mistral|Qwen|SelFee|"
    "Shepherd|SmolLM|Vicuna|WizardLM"
)
_VERSION = r"(?:[-_]?[0-9]\w*(?:[-.]\w+)*)?"
_MAKER = (
    r"(?:,? (?:an? [\w -]{1,40}? )?"
    r"(?:made|created|developed|trained|built) (?:by|at) [A-Z]\w*(?: [A-Z]\w*)?)?"
)
_SENTENCE_START = r"(?:^|(?<=[.!?] ))[ *_]*+"
_NAME_ENDS = r"(?=[*_]*(?:[,.;:!)]|$| and\b| here\b| I\b| [-–—]))"
#: Not `\b`: Chinese and Japanese put no space around a name.
_BEFORE, _AFTER = r"(?<![A-Za-z0-9_./-])", r"(?![A-Za-z0-9_])"
#: "I am", for a model that introduces itself by another name than the study gave it.
_I_AM = "Soy|Sou|Sono|Je suis|Ich bin|Ik ben|Saya|Я|أنا|मैं|我是|我叫|私は|저는"
#: A maker who is named in the rest of the sentence gives the author away as well.
_MAKERS = re.compile(
    rf"{_BEFORE}(?:Alibaba(?: Cloud)?|Anthropic|Google(?: DeepMind)?|IBM|Meta|OpenAI|xAI){_AFTER}"
    "|阿里云|阿里巴巴|通义千问|深度求索"
)
_REST_OF_SENTENCE = re.compile(re.escape(MASK) + r"[^.!?。！？؟\n]{0,80}")


def about(item: Mapping[str, Any]) -> str:
    """An item's own texts, for `blind`."""
    return "\n".join(str(item.get(column) or "") for column in ("question", "answer", "context"))


def blind(critique: str, critic: str, about: str = "") -> str:
    """The critique with its author's name masked, and nothing else changed.

    A self-introduction is always masked. So is any other mention of the author, in any language, unless
    the item's texts in `about` mention it too. The result does not depend on the study's other critics.
    """
    masked = critique
    for pattern in _introductions(critic):
        masked = pattern.sub(_masked, masked)
    family, mention = _own_name(critic)
    if mention and not re.search(f"(?<![a-z]){re.escape(family)}(?![a-z])", about.lower()):
        masked = mention.sub(_masked, masked)
    if masked == critique:
        return critique
    return _REST_OF_SENTENCE.sub(
        lambda rest: _MAKERS.sub(lambda maker: maker[0] if maker[0] in about else MASK, rest[0]), masked
    )


def _masked(match: re.Match[str]) -> str:
    return match["before"] + MASK


@lru_cache(maxsize=1024)
def _own_name(critic: str) -> tuple[str, re.Pattern[str] | None]:
    """The word by which an item could be about this critic, and what counts as a mention of it."""
    name = re.sub(r"@(?:[0-9a-f]{10}|imported)$", "", critic).rpartition("/")[2]
    known = re.search(f"(?i)(?<![a-z])(?:{_ASSISTANTS})(?![a-z])", name)
    if known:
        family = known[0].lower().removeprefix("chat")
        # In lower case and with no version, "llama" and "shepherd" are ordinary words.
        spelled = rf"(?![a-z]+(?![\w-]))(?i:(?:chat)?{family})(?a:{_VERSION})"
    elif len(name) < 3 or not re.search(r"[^\W\d]", name):
        return "", None
    elif name.isalpha() and name.isascii():
        # It may be an ordinary word. It is a name where it alone has a capital, inside the first sentence.
        opening = r"(?P<before>\A[^.!?。\n]{0,60}?(?:[^\W\d_] |[^\W\x00-\x7f]))"
        return name.lower(), re.compile(f"{opening}{name[0].upper()}{name[1:]}(?! [A-Z0-9]){_AFTER}")
    else:
        family, spelled = name.lower(), f"(?i:{re.escape(name)})"
    return family, re.compile(f"(?P<before>{_BEFORE}){spelled}{_AFTER}")


@lru_cache(maxsize=1024)
def _introductions(critic: str) -> list[re.Pattern[str]]:
    critic = re.sub(r"@(?:[0-9a-f]{10}|imported)$", "", critic)
    last_part = critic.rpartition("/")[2]
    family = re.match(r"[^\W\d_]{3,}", last_part)
    spellings = {critic, last_part, family[0] if family else critic} - {""}
    own = "".join(f"{re.escape(name)}|" for name in sorted(spellings, key=len, reverse=True))
    any_case = rf"(?i:{own}{_ASSISTANTS}){_VERSION}(?![\w-])"
    # "small" and "base" are words. They are names only with a capital, or with a digit or hyphen.
    as_a_name = rf"(?![a-z]+\b(?![-_.]?[0-9]|-\w)){any_case}"
    # And even with a capital they are words at the start of a sentence: "Small: a typo in step 2."
    surely = "" if not critic or (critic.isalpha() and critic.islower()) else f"{re.escape(critic)}|"
    surely_a_name = rf"(?:{surely}(?![a-z]+\b)(?i:{_ASSISTANTS}){_VERSION})(?![\w-])"
    places = (
        (
            r"\b(?i:speaking as|writing as|my name is) [*_]*",
            rf"(?:{any_case}|[A-Z][\w-]+){_MAKER}{_NAME_ENDS}",
        ),
        (r"\b(?:I am|I['’]m|I,) [*_]*", rf"{as_a_name}{_MAKER}{_NAME_ENDS}"),
        (rf"{_SENTENCE_START}As (?:the )?[*_]*", rf"{as_a_name}{_MAKER}(?=[*_]*(?: model)?(?:,| I\b))"),
        (r"(?:^[ \t]*+(?:[-–—]{1,2} ?)|[–—] ?|-- ?|(?i:signed|regards),?\s++)", rf"{as_a_name}(?=\.?\s*+\Z)"),
        (
            r"\A\s*+(?i:(?:hi|hello)[,!] )?(?i:this is )?[*_#\[ ]*+",
            rf"{surely_a_name}(?=[*_\]]*(?::| here\b))",
        ),
        (r"\A\s*+(?i:(?:hi|hello)[,!] )?(?i:this is) ", rf"{surely_a_name}{_MAKER}{_NAME_ENDS}"),
        (r"\b(?i:(?:critique|review|feedback) (?:by|from)) ", surely_a_name),
        (rf"(?<![A-Za-z])(?i:{_I_AM}) ?[*_]*+", rf"(?:{_ASSISTANTS})(?a:{_VERSION}){_AFTER}"),
    )
    return [re.compile(f"(?P<before>{before}){name}", re.MULTILINE) for before, name in places]
