"""Weighted rows as bits, so that one population count weighs 64 rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mipdisc.arrays import Floats, Ints, Mask

Words = NDArray[np.uint64]


class PackedRows(NamedTuple):
    """Rows in words of 64 bits. All the rows of one word are of the same kind, and count equally often.

    Attributes:
        bits: For each line, its words. A bit that stands for no row is 0.
        kinds: The kind of each word's rows. The words are in order of kind.
        copies: How often each row of the word counts.
    """

    bits: Words
    kinds: Ints
    copies: Floats


def packed(marks: Mask, kinds: Ints, copies: Floats) -> PackedRows:
    """Pack `marks`, which has a row for each line and a column for each row of the table.

    `copies` holds whole numbers. Rows that count equally often share words. Where that would leave most words
    nearly empty, a row instead goes into one word for each power of two in its number.
    """
    blocks, word_kinds, word_copies = [np.zeros((len(marks), 0), dtype=np.uint64)], [], []
    order = np.argsort(kinds, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1) if len(order) else ():
        own = copies[rows]
        powers = 2.0 ** np.arange(np.frexp(own.max())[1])
        groups = [(power, rows[np.floor(own / power) % 2 == 1]) for power in powers]
        distinct, sizes = np.unique(own, return_counts=True)
        if np.ceil(sizes / 64).sum() <= sum(-(-len(members) // 64) for _, members in groups):
            groups = [(number, rows[own == number]) for number in distinct]
        for number, members in groups:
            octets = np.packbits(marks[:, members], axis=1)
            blocks.append(
                np.ascontiguousarray(np.pad(octets, [(0, 0), (0, -octets.shape[1] % 8)])).view(np.uint64)
            )
            word_kinds += [kinds[rows[0]]] * blocks[-1].shape[1]
            word_copies += [number] * blocks[-1].shape[1]
    bits = np.ascontiguousarray(np.concatenate(blocks, axis=1))
    return PackedRows(bits, np.array(word_kinds, dtype=np.int64), np.array(word_copies, dtype=float))
