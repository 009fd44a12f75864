"""Tells the app's own code from that of its libraries."""

from collections.abc import Sequence

import numpy as np

from collector.analysis.transforms import active_nodes
from collector.model.profile import JS, PROFILER, Function
from collector.model.tree import CallTree, Mask


def library_mask(functions: Sequence[Function]) -> Mask:
    return np.array([function.library for function in functions], np.bool_)


def app_mask(functions: Sequence[Function]) -> Mask:
    return np.array([not one.library and not _is_glue(one) for one in functions], np.bool_)


def _is_glue(function: Function) -> bool:
    """Neither a library's nor the app's: interop, a stand-in, or the top of a snippet such as `import x`."""
    is_snippet = function.name.endswith("<module>") and (function.file or "").startswith("<")
    return is_snippet or function.runtime in (JS, PROFILER)


def folds_by_default(tree: CallTree, functions: Sequence[Function]) -> bool:
    """Both the app's own code and library code ran. With no app code, folding would leave nothing to read."""
    ran = tree.function[active_nodes(tree)]
    return bool(app_mask(functions)[ran].any() and library_mask(functions)[ran].any())
