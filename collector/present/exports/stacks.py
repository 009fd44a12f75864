"""Spells out each call path, for the formats that want a whole stack per record."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from collector.model.tree import CallTree


def walk_stacks(
    tree: CallTree, frames: Sequence[bytes], *, leaf_first: bool = False
) -> Iterator[tuple[int, bytes]]:
    """Each node, depth first, with the `frames` of the functions on its path joined together."""
    order = np.argsort(tree.preorder)
    stack, lengths = b"", [0]
    for node, function, depth in zip(
        order.tolist(), tree.function[order].tolist(), tree.depth[order].tolist(), strict=True
    ):
        kept = lengths[depth]
        frame = frames[function]
        stack = frame + stack[len(stack) - kept :] if leaf_first else stack[:kept] + frame
        lengths[depth + 1 :] = [len(stack)]
        yield node, stack
