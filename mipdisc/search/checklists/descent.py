"""A depth-first search through sets of lines, for one threshold M and at most K lines.

A line *harms* a negative row that meets it, and a positive row that does not. A negative row is wrong once M
lines have harmed it. A positive row is sure to be wrong once K - M + 1 lines have, whatever is added later.
The weight of those rows bounds every checklist that contains the lines chosen so far.

Each level keeps, for every count h, the rows that at least h of its lines have harmed. A further line adds to
the bound only through the rows that are one harm short, so it is judged by one pass over the words. A line
that alone lifts the bound to the cutoff is struck from the candidates of the whole subtree.
"""

from typing import NamedTuple

import numpy as np

from mipdisc.arrays import Floats, Ints, Mask
from mipdisc.compiled import kernel
from mipdisc.search.checklists.bitsets import Words

WORD_WORK, LINE_WORK, LEVEL_WORK = 0.5, 6.0, 40.0  # in about nanoseconds


class Lines(NamedTuple):
    """The lines, as the rows that each one harms.

    Attributes:
        harms: For each line, the words of the negative rows and then those of the positive rows.
        weights: The weight of each row in a word.
        negative_words: How many of the words are of negative rows.
        caps: The most weight of each class that may be wrong.
        limit_met: For each line, the rows that meet it, among the rows that count in a limit.
        limit_factors: For each limit and word, what predicting one of its rows positive adds to the limit.
        limit_room: The most that these may add up to, for each limit.
    """

    harms: Words
    weights: Floats
    negative_words: int
    caps: Floats
    limit_met: Words
    limit_factors: Floats
    limit_room: Floats


@kernel(inline="always")
def _ones(word: np.uint64) -> np.int32:
    """The number of set bits. LLVM compiles this idiom to the processor's own instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int32((word * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel(fastmath={"reassoc", "contract"})
def _shared_weight(first: Words, second: Words, weights: Floats, start: int | np.int64, end: int) -> float:
    total = 0.0
    for word in range(np.uint64(start), np.uint64(end)):
        total += weights[word] * _ones(first[word] & second[word])
    return total


@kernel
def _keeps_limits(lines: Lines, path: Ints, size: int, threshold: int, meeting: Words) -> bool:
    """Whether the checklist of the first `size` lines of the path keeps the limits. `meeting` is scratch."""
    words = lines.limit_met.shape[1]
    for count in range(threshold + 1):
        for word in range(words):
            meeting[count, word] = np.uint64(0) if count else ~np.uint64(0)
    for place in range(size):
        met = lines.limit_met[path[place]]
        for count in range(min(threshold, place + 1), 0, -1):
            for word in range(words):
                meeting[count, word] |= meeting[count - 1, word] & met[word]
    selected = meeting[threshold]
    for limit in range(len(lines.limit_room)):
        if (
            _shared_weight(selected, selected, lines.limit_factors[limit], np.int64(0), words)
            > lines.limit_room[limit]
        ):
            return False
    return True


@kernel
def descend(  # noqa: C901 (one compiled loop, with its own stack)
    lines: Lines,
    threshold: int,
    path: Ints,
    top: int,
    first: int,
    last: int,
    limit: float,
    budget: float,
    stop: Mask,
    resume: Ints,
) -> tuple[int, int, float, int, float]:
    """Search the checklists that have the lines `path[:top]`, one line from `first` to before `last`, and any
    lines before that one, until one makes at most `limit` errors or the budget of work is spent.

    Returns:
        The deepest level that is still open, or `top - 1` if none is; the number of lines of a checklist that
        was found, which then stands in `path`, or 0; its errors; the nodes; and the work. On each open level,
        the lines from `resume[level]` on are still to be tried.
    """
    harms, weights, split = lines.harms, lines.weights, lines.negative_words
    most, words, zero = len(path), len(weights), np.int64(0)  # a literal 0 would compile each callee twice
    fatal = most - threshold + 1  # the harms that make a positive row wrong
    counts = max(threshold, fatal) + 1
    harmed = np.zeros((most, counts, words), dtype=np.uint64)
    short = np.empty(words, dtype=np.uint64)
    meeting = np.empty((threshold + 1, lines.limit_met.shape[1]), dtype=np.uint64)
    # For each level: its candidates, the sure errors of each class with each of them, and the next to try.
    listed, sure = np.empty((most, last), dtype=np.int64), np.empty((most, last, 2))
    length, turn = np.zeros(most, dtype=np.int64), np.zeros(most, dtype=np.int64)
    for word in range(words):
        for own in range(most):
            harmed[own, 0, word] = ~np.uint64(0)
    level, nodes, work, is_new = 0, 0, 0.0, True
    alarms = misses = 0.0
    while level >= top or is_new:
        if is_new:  # `path[:level]` has just been chosen, and has these sure alarms and misses
            is_new, here = False, harmed[level]
            if level:
                before, harm = harmed[level - 1], harms[path[level - 1]]
                for count in range(1, min(counts, level + 1)):
                    for word in range(words):
                        here[count, word] = before[count, word] | (before[count - 1, word] & harm[word])
            work += LEVEL_WORK + WORD_WORK * words * min(counts, level + 1)
            if level < top:
                level, is_new = level + 1, True
                continue
            if level == top:
                alarms = _shared_weight(here[threshold], here[threshold], weights, zero, split)
                misses = _shared_weight(here[fatal], here[fatal], weights, split, words)
            for word in range(split):
                short[word] = here[threshold - 1, word] & ~here[threshold, word]
            for word in range(split, words):
                short[word] = here[fatal - 1, word] & ~here[fatal, word]
            kept, tried = 0, last if level == top else turn[level - 1] - 1
            turn[level] = 0
            for place in range(tried):
                line = place if level == top else listed[level - 1, place]
                more_alarms = alarms + _shared_weight(short, harms[line], weights, zero, split)
                if more_alarms + misses > limit or more_alarms > lines.caps[0]:
                    continue
                more_misses = misses + _shared_weight(short, harms[line], weights, split, words)
                if more_alarms + more_misses <= limit and more_misses <= lines.caps[1]:
                    listed[level, kept], sure[level, kept, 0], sure[level, kept, 1] = (
                        line,
                        more_alarms,
                        more_misses,
                    )
                    kept += 1
                    if level == top and line < first:
                        turn[level] = kept
            length[level], resume[level] = kept, first if level == top else 0
            nodes, work = nodes + 1, work + tried * (LINE_WORK + WORD_WORK * words)
        if turn[level] == length[level]:
            level -= 1
            continue
        place, size = turn[level], level + 1
        line, alarms, misses = listed[level, place], sure[level, place, 0], sure[level, place, 1]
        path[level], turn[level], resume[level] = line, place + 1, line + 1
        missed = misses if size == most else np.inf  # by the checklist that ends with this line
        if threshold <= size < most:
            here, needed = harmed[level], size - threshold + 1
            for word in range(split, words):
                short[word] = here[needed, word] | (here[needed - 1, word] & harms[line, word])
            missed = _shared_weight(short, short, weights, split, words)
        is_found = alarms + missed <= limit and missed <= lines.caps[1]
        if is_found and len(lines.limit_room):
            work += LINE_WORK + WORD_WORK * meeting.shape[1] * (size * threshold + len(lines.limit_room))
            is_found = _keeps_limits(lines, path, size, threshold, meeting)
        has_children = size < most and place >= max(1, threshold - size)
        if is_found or work >= budget or stop[0]:
            if has_children:
                level += 1
                resume[level] = 0
            return level, size if is_found else 0, alarms + missed, nodes, work
        if has_children:
            level, is_new = level + 1, True
    return top - 1, 0, np.inf, nodes, work
