"""Conflicts in a crowded region of memory, where comparing each two footprints would take quadratic time.

A row of shadow memory per lane holds its latest access to each piece. Earlier ones need no order of their own, as a
pipe's steps end in turn; nor do those behind a write, which has been paired with them.
"""

from collections.abc import Sequence

import numpy as np

from emulator.isa.layout import Array, ranges

WRITES, READS = 0, 1  # Kinds of access. Higher ones are the atomic modes. Only writes conflict with their own kind.


def shadow_pairs(runs: Sequence[Array], footprint: Array, kind: Array, lane: Array) -> Array:
    """`runs` has each footprint's bytes, and the rest a row per access, in order. Gives (earlier, later) columns."""
    edges = np.unique(np.concatenate(runs))
    pieces: list[slice | Array] = []
    for each in runs:
        first, last = np.searchsorted(edges, each).T
        pieces.append(slice(first[0], last[0]) if len(each) == 1 else ranges(first, last - first))
    lanes, row = np.unique(np.stack([kind, lane], axis=1), axis=0, return_inverse=True)
    conflicting = {its: np.flatnonzero(lanes[:, 0] != its)[:, None] for its in np.unique(kind).tolist()}
    shadow = np.zeros((len(lanes), len(edges)), np.int32)  # Accesses count from 1.
    earlier, counts = [], []
    columns = zip(footprint.tolist(), kind.tolist(), row.ravel().tolist(), strict=True)
    for access, (its_footprint, its_kind, its_row) in enumerate(columns, 1):
        where = pieces[its_footprint]
        if its_kind == WRITES:
            latest = shadow[:, where].max(axis=1)
            shadow[:, where] = 0
        else:
            latest = shadow[conflicting[its_kind], where].max(axis=-1)
        shadow[its_row, where] = access
        earlier.append(latest[latest > 0])
        counts.append(len(earlier[-1]))
    return np.stack([np.concatenate(earlier) - 1, np.repeat(np.arange(len(counts)), counts)])
