"""Tells the app's own code from that of its libraries."""

from collections.abc import Sequence

import numpy as np

from collector.analysis.transforms import active_nodes
from collector.model.profile import JS, PROFILER, Function
from collector.model.tree import CallTree, Mask


def library_mask(functions: Sequence[Function]) -> Mask:
    return np.array([function.library for function in functions], np.bool_)


def app_mask(functions: Sequence[Function]) -> Mask:
    """Interop frames and the profiler's stand-ins are not library code, but are not the app's either."""
    return np.array([not one.library and one.runtime not in (JS, PROFILER) for one in functions], np.bool_)


def folds_by_default(tree: CallTree, functions: Sequence[Function]) -> bool:
    """Both the app's own code and library code ran. With no app code, folding would leave nothing to read."""
    ran = tree.function[active_nodes(tree)]
    return bool(app_mask(functions)[ran].any() and library_mask(functions)[ran].any())
