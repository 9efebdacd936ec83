"""Even picks among the options."""

from rulecheck.wasm.kernel.lists import alike, mixed
from rulecheck.wasm.kernel.memory import at, g, i64, rules, u8, u32


def pick_from_list(luck: int) -> int:
    count = rules.options()
    if count > 0:
        g.pick = i64[at.options + 8 * ((luck >> 32) * count >> 32)]
    return count


def stirred(luck: int, number: int) -> int:
    """Luck for another try, which owes nothing to the place that the last one gave."""
    return mixed(mixed(luck, 0x1F83D9ABFB41BD6B), number) * 0x2545F4914F6CDD1D


def nth_piece(counts: int, before: int) -> int:
    """The kind of the piece that has so many before it, in a bag with one byte to a kind."""
    place = counts
    while True:
        # Bytes beyond the bag may be anything, but come only after those that matter.
        word = i64[place]
        pairs = (word & 0x00FF00FF00FF00FF) + (word >> 8 & 0x00FF00FF00FF00FF)
        total = pairs * 0x0001000100010001 >> 48
        if before < total:
            break
        before, place = before - total, place + 8
    while before >= u8[place]:
        before, place = before - u8[place], place + 1
    return place - counts


def try_candidates(count: int, luck: int, has_repeats: int, depth: int) -> int:
    """Tries those in `at.options` in random order, and gives whether one passed.

    Each has in `at.weights` its first place, above 8 bits for its test. A repeated option counts only at the
    first place where it passes, so that it is no likelier than the others.
    """
    while count:
        place = (luck >> 32) * count >> 32
        pick, tag = i64[at.options + 8 * place], u32[at.weights + 4 * place]
        is_fit = not tag & 255 or rules.passes(tag & 255, pick)
        for other in range(count if is_fit and has_repeats else 0):
            earlier, rival = u32[at.weights + 4 * other], i64[at.options + 8 * other]
            if earlier < tag and (rival == pick or (depth and alike(rival, pick, depth))):
                is_fit = is_fit and not rules.passes(earlier & 255, rival)
        if is_fit:
            g.pick = pick
            return 1
        count, luck = count - 1, stirred(luck, count)
        i64[at.options + 8 * place], u32[at.weights + 4 * place] = (
            i64[at.options + 8 * count],
            u32[at.weights + 4 * count],
        )
    return 0
