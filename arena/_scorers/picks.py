"""Reads which option a free text picks. Wherever it is in doubt the answer is None, never a guess.

Labels and the options' own words are found in any language. The phrases that announce or reject an option
are known in English, Spanish, Russian and Chinese.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from arena._scorers.segments import UNSPACED, sentences

# A pattern with the flag "r" is matched backwards, from the end of the text before a mention.
_NOUN = r"(?:option|choice|letter|opción|вариант|选项)"
_FILLER = rf"(?:[\s:=—–,\"“«'(\[-]|\b(?:{_NOUN}|the|an?|la|el|clearly|therefore|probably|likely)\b)*"
_ANNOUNCED = regex.compile(
    r"(?ir)(?:\b(?:answer|(?:correct|right|best|my|final) (?:option|choice|one))"
    r"(?:(?: to [\w ]{1,30}| here)? (?:is|would be|must be|should be)|\s*[:=])"
    r"|\b(?:I|we)(?:'d|'ll| would| will)? (?:choose|pick|select|go with|say)"
    r"|\b(?:respuesta|opción correcta)(?: correcta| final)?(?: es|:)|\belijo|\bответ(?: это)?|\bвыбираю"
    rf"|答案[是为]?|我选择?){_FILLER}"
)
_AFFIRMED = regex.compile(
    r"(?i)[\s)\]\"”»',—]*(?:is (?:the |my )?(?:only |most )?(?:correct|right|best|answer)\b"
    r"|es (?:la )?(?:respuesta|correct[ao])|(?:правильн|верн)\w+|верен|是?正确)"
)
_DOUBT = regex.compile(
    r"(?i)\b(?:not|no|never|neither|nor|none|cannot|incorrect|wrong|false|unlike|unlikely|except|rather than"
    r"|instead of|rule[sd]? out|eliminat\w+|tempting|if|whether|unsure|unclear|thinks?|thought|assume"
    r"|ni|incorrect[ao]|fals[ao]|не|нет|ни|если|невер\w+|неправильн\w+)\b(?<!\bI think)|n't|\?|不|错|没"
)
#: A sentence that rejects what the one before it named.
_REJECTION = regex.compile(
    r"(?i)\W*(?:no\b|not (?:correct|right)|wrong|incorrect|(?:this|that)\b.{0,20}(?:not|wrong|incorrect))"
)
_CLAUSE_END = regex.compile(r"(?i)[,;]|\b(?:but|because|since|so|while|whereas|pero|porque|но|потому)\b")
_JOINED = regex.compile(
    rf"(?i)(?:{_FILLER}(?:[)\]/&或和]|\b(?:or|and|maybe|perhaps|also|o|y|или|и)\b))*{_FILLER}"
)
_REVISED = regex.compile(r"(?i)\b(?:final|actually|wait|on reflection|correction|окончательн\w+)\b|最终")
_CONCLUDED = regex.compile(
    r"(?ir)(?:\b(?:it|that)(?:'s| is| must be)|\b(?:so|thus|therefore|es|это),?) (?:the )?"
)
_NAMED = regex.compile(rf"(?ir){_NOUN} ?")
# "A" and "I" are also words: as labels, only these may follow them.
_AFTER_LABEL = regex.compile(r"(?! \p{L})| (?:is|was|and|or|because|since|as|es|o|y|porque|или|и)\b")
_LETTER = rf"(?:(?!{UNSPACED})[\p{{L}}\p{{N}}\p{{M}}])"
# Not "cat" in "category", nor the 5 of "2.5" or "-5".
_OPENS = rf"(?:(?={UNSPACED})|(?<!{_LETTER}|\d[.,/]|-(?=\d)))"
_CLOSES = rf"(?:(?<={UNSPACED})|(?!{_LETTER}|[.,/]\d))"


@dataclass(frozen=True)
class _Mention:
    label: str
    announced: bool  # "the answer is B", "B is correct"
    alone: bool  # its sentence says nothing else
    concluded: bool  # "so B", "it is B"
    certain: bool  # not a bare letter, which might be vitamin C
    doubted: bool
    revised: bool  # after "wait" or "final"
    stated: bool  # it ends its sentence, or is a label that its clause leads up to, in any language


def read_pick(text: str, options: Mapping[str, str]) -> str | None:
    """The label of the one option that `text` settles on."""
    text = _plain(text)
    options = {label: _plain(words).strip().rstrip(".") for label, words in options.items()}
    whole = text.strip(" \n.").casefold()
    exact = {label for label, words in options.items() if whole and whole == words.casefold()}
    exact |= {whole.strip(":()[]\"'").upper()} & options.keys()
    if exact:
        return exact.pop() if len(exact) == 1 else None

    mentions = list(_mentions(text, options))
    undoubted = [mention for mention in mentions if not mention.doubted]
    announced = [mention for mention in undoubted if mention.announced]
    alone = [mention for mention in undoubted if mention.alone]
    revised = [mention for mention in announced if mention.revised]
    if revised:
        deciding = revised[-1:]
    elif announced:
        # Several options on lines of their own are a list of the choices. One is a second answer.
        deciding = announced + (alone if len({mention.label for mention in alone}) == 1 else [])
    elif alone:
        deciding = alone + [mention for mention in undoubted if mention.concluded]
    else:
        doubted = {mention.label for mention in mentions if mention.doubted}
        clear = any((m.certain or m.concluded) and m.label not in doubted for m in undoubted)
        deciding = undoubted if clear else []
    if len({mention.label for mention in deciding}) != 1:
        return None

    pick = deciding[0].label
    last = max(place for place, mention in enumerate(mentions) if any(mention is one for one in deciding))
    taken_back = any(
        later.doubted if later.label == pick else (later.revised or later.stated) and not later.doubted
        for later in mentions[last + 1 :]
    )
    return None if taken_back or (not revised and _opens_with_another(text, pick, options)) else pick


def _opens_with_another(text: str, pick: str, options: Mapping[str, str]) -> bool:
    """Whether the text begins with another option's label as its answer, and not as the first of a list."""
    label = r"(?m)^[ (\[]*+(\w++)(?:[.):\]。]|$)"
    first = regex.match(label, text.lstrip())
    if not first or first[1] == pick or first[1] not in options:
        return False
    after = text.lstrip()[first.end() :].lstrip(" .)")
    is_listed = len(options.keys() & set(regex.findall(label, text))) > 1
    return not (is_listed or (options[first[1]] and after.startswith(f"{options[first[1]]}\n")))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = regex.sub(r"\\boxed\{(?:\\text\{)?([^{}]*)\}+", r"final answer: \1", text)
    return str(regex.sub(r"[^\S\n]+", " ", regex.sub(r"[*`$#]", "", text)))


def _mentions(text: str, options: Mapping[str, str]) -> Iterator[_Mention]:
    text = regex.sub(r":\s*\n\s*(?![\s\S]*\n\W*\w[.)] )", ": ", text)  # "Answer:\nB", unless a list follows
    text = regex.sub(r"(?m)^([ -]*\w)\. ", r"\1) ", text)  # "B. Elephants" is one sentence
    found = sentences(regex.sub(r"(?<=[ (]\p{Lu}\.) (?=\p{Lu})", "\n", text))  # "is B. The" is two
    for sentence, following in zip(found, [*found[1:], ""], strict=False):
        rejected = bool(_REJECTION.match(following)) and not _spans(following, options)
        spans = _spans(sentence, options)
        # The options' own words must not be read as doubt, as in "None of these".
        masked = sentence
        for start, end, _, _ in spans:
            masked = masked[:start] + "_" * (end - start) + masked[end:]
        alone = not regex.search(r"[\p{L}\p{N}]", regex.sub(f"(?i){_NOUN}", "", masked))
        announced, previous = False, 0
        for start, end, label, certain in spans:
            before, after = masked[:start], masked[end:]
            announced = bool(
                _ANNOUNCED.match(before)
                or _AFFIRMED.match(regex.sub(r"\A(?:[\s)\](:,-]*_+)+", "", after))
                or (announced and _JOINED.fullmatch(masked, previous, start))  # "The answer is A or B"
            )
            clause = f"{_CLAUSE_END.split(before)[-1]} {_CLAUSE_END.split(after)[0]}"
            doubted = rejected or bool(_DOUBT.search(clause))
            concluded, revised = bool(_CONCLUDED.match(before)), bool(_REVISED.search(before))
            leading = regex.findall(r"\p{L}+", regex.sub(f"(?i){_NOUN}", "", _CLAUSE_END.split(before)[-1]))
            led_up_to = sentence[start:end] == label and len(leading) > 1
            stated = led_up_to or not regex.search(r"[\p{L}\p{N}]", after)
            yield _Mention(label, announced, alone, concluded, certain, doubted, revised, stated)
            previous = end


def _spans(sentence: str, options: Mapping[str, str]) -> list[tuple[int, int, str, bool]]:
    """Start, end, label and certainty of each mention, in order. Of two that overlap, the longer counts."""
    found = []
    for label, words in options.items():
        if words:
            by_words = f"{'(?i)' if len(words) > 1 else ''}{_OPENS}{regex.escape(words)}{_CLOSES}"
            found += [
                (match.start(), match.end(), label, True) for match in regex.finditer(by_words, sentence)
            ]
        by_label = rf"(?i)(?<!{_LETTER}|[°.]|\w[-']){regex.escape(label)}(?!{_LETTER}|[-'.]\w|\+)"
        for match in regex.finditer(by_label, sentence):
            before, after = sentence[: match.start()], sentence[match.end() :]
            marked = after[:1] in (")", "]") or bool(_NAMED.match(before))
            if match[0] == label:
                counts = marked or label not in ("A", "I") or bool(_AFTER_LABEL.match(after))
            else:  # in lower case
                counts = after[:1] == ")" or (not after.strip(" .") and bool(_ANNOUNCED.match(before)))
            if counts:
                found.append((match.start(), match.end(), label, marked))
    return sorted(
        span
        for span in found
        if not any(a <= span[0] and span[1] <= b and b - a > span[1] - span[0] for a, b, _, _ in found)
    )
