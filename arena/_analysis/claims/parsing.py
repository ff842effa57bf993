"""Reads a claim such as `new>old`, or `humans:new>old` for one rater."""

from collections.abc import Iterator, Sequence

from arena._core.errors import ArenaError, UsageError, did_you_mean


def parse_claim(claim: str, critics: Sequence[str], raters: Sequence[str]) -> tuple[str | None, str, str]:
    """Names may hold ">", ":" and spaces, so every way to split the claim is tried against the data."""
    readings: list[tuple[str | None, str, str]] = []
    for left, worse in _splits(claim, ">"):
        readings += [(None, left, worse), *((rater, better, worse) for rater, better in _splits(left, ":"))]
    if not readings:
        raise UsageError(f"The requirement \"{claim}\" should read 'new>old' or 'rater:new>old', in quotes.")

    def unknown(reading: tuple[str | None, str, str]) -> list[str]:
        rater, *pair = reading
        faults = [f'there is no critic "{c}". {did_you_mean(c, critics)}' for c in pair if c not in critics]
        if rater is not None and rater not in raters:
            faults.append(f'"{rater}" has no leaderboard. {did_you_mean(rater, raters)}')
        return faults

    # Of readings that are equally wrong, the one with more names right gives the better message.
    best = min(readings, key=lambda one: (len(unknown(one)), bool(unknown(one)) and one[0] is None))
    faults = unknown(best)
    if faults:
        raise ArenaError(f'In the requirement "{claim}", {faults[0]}')
    if best[1] == best[2]:
        raise UsageError(f'The requirement "{claim}" sets a critic against itself. Name two critics.')
    return best


def _splits(text: str, mark: str) -> Iterator[tuple[str, str]]:
    for place in (place for place, character in enumerate(text) if character == mark):
        left, right = text[:place], text[place + 1 :]
        if left.strip() and right.strip():
            yield from dict.fromkeys([(left, right), (left.strip(), right.strip())][::-1])
