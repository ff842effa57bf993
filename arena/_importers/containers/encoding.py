"""Which encoding a text file has. A guess that may garble the text is refused."""

import codecs
import re
from pathlib import Path

from arena._core import limits
from arena._importers.containers.sheet import Sheet, too_long_a_row

_WITH_BYTE_ORDER_MARK = ("utf-8-sig", "utf-16", "utf-32")
_ADVICE = "Save it as UTF-8, or name its --encoding."
#: A word with a byte beyond ASCII. chardet sees only these, or the English around them would decide.
_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][0-9\x40-\xff]*")
#: How Windows-1252 reads the letters of Polish, Czech, Hungarian, Turkish, Baltic and Vietnamese files.
_MAY_BE_OTHER_LETTERS = frozenset("³¹¼¾Ÿ¯ÞþÐðÝýÆæØøÌìÒòÕõÛû")


def find_encoding(path: Path, sheet: Sheet, named: str | None) -> str:
    """An encoding that decodes the whole file. The one that the user named holds for files with no BOM."""
    with path.open("rb") as stream:
        start = stream.read(2**16)
    encoding = "utf-8-sig" if start.startswith(codecs.BOM_UTF8) else "utf-8"
    if b"\0" in start or start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        import chardet  # loading it takes as long as reading 100,000 votes

        unicode = (*_WITH_BYTE_ORDER_MARK, "utf-8", "utf-16-le", "utf-16-be")
        guess = chardet.detect(
            start, include_encodings=unicode, no_match_encoding="utf-8", compat_names=False
        )
        encoding = guess["encoding"] or encoding
    if named and encoding not in _WITH_BYTE_ORDER_MARK:
        encoding = named
    line = _first_bad_line(path, sheet, encoding)
    if line and encoding == "utf-8" and not named:
        encoding = _legacy_encoding(path, sheet, line)
        line = _first_bad_line(path, sheet, encoding)
    elif not codecs.lookup(encoding).name.startswith("utf-8"):
        sheet.notes.append(f"Encoding: {encoding}.")
    if line:
        raise sheet.fault(line, f"this is not {encoding} text. {_ADVICE}")
    return encoding


def _first_bad_line(path: Path, sheet: Sheet, encoding: str) -> int | None:
    """The first line that does not decode. On the way, it refuses a row that would fill the memory."""
    decoder = codecs.getincrementaldecoder(encoding)()
    line, unbroken, is_json = 1, 0, None
    with path.open("rb") as stream:
        while True:
            chunk = stream.read(2**20)
            try:
                text = decoder.decode(chunk, final=not chunk)
            except UnicodeError as error:
                return line + chunk.count(b"\n", 0, getattr(error, "start", 0))
            if not chunk:
                return None
            is_json = text.lstrip("\ufeff \t\r\n")[:1] in ("[", "{") if is_json is None else is_json
            # A JSON document may be one line, so there it is a text that must end.
            ends = '"' in text.replace('\\"', "") if is_json else "\n" in text or "\r" in text
            unbroken = 0 if ends else unbroken + len(text)
            if unbroken > limits.ROW_CHARACTERS:
                raise sheet.fault(line, too_long_a_row())
            line += text.count("\n")


def _legacy_encoding(path: Path, sheet: Sheet, line: int) -> str:
    import chardet

    words: dict[bytes, None] = {}
    with path.open("rb") as stream:
        while len(words) < 2_000 and (chunk := stream.read(2**20) + stream.readline(2**16)):
            words |= dict.fromkeys(() if chunk.isascii() else _WORD.findall(chunk))
    sample = b" ".join(words)[:50_000]
    as_utf8 = sample.decode("utf-8", "replace")
    if 2 * as_utf8.count("\ufffd") <= sum(not character.isascii() for character in as_utf8):
        raise sheet.fault(
            line,
            "most of the file is UTF-8, and this line is not. Retype it. If it is all in another encoding, "
            "name its --encoding.",
        )
    guesses = chardet.detect_all(
        sample, ignore_threshold=True, encoding_era=chardet.EncodingEra.MODERN_WEB, compat_names=False
    )
    readings: dict[str, tuple[float, str]] = {}
    for guess in guesses:
        if guess["encoding"]:
            readings.setdefault(
                sample.decode(guess["encoding"], "replace"), (guess["confidence"], guess["encoding"])
            )
    western = sample.decode("cp1252", "replace")
    (best, likeliest), (second, _) = [*readings.values(), (0.0, "cp1252"), (0.0, "")][:2]
    is_clear = best >= 2 * second
    # A few accents tell chardet little, and such a file is nearly always Western.
    if western in readings and (
        readings[western][0] >= best / 2
        if _MAY_BE_OTHER_LETTERS.isdisjoint(western)
        else readings[western][0] == best >= 0.04 and is_clear
    ):
        likeliest = "cp1252"
    elif not is_clear or best < 0.1:
        raise sheet.fault(
            line, f"this is not UTF-8, and its encoding is in doubt. It may be {likeliest}. {_ADVICE}"
        )
    name, word = likeliest.replace("cp", "Windows-"), sample.decode(likeliest, "replace").split(" ")[0][:24]
    sheet.warn(f'not UTF-8, so read as {name}, which gives "{word}". If wrong, name the --encoding.')
    return likeliest
