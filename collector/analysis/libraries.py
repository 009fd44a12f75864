"""Tells the app's own code from that of its libraries."""

from collections.abc import Sequence
from pathlib import PureWindowsPath

import numpy as np

from collector.analysis.transforms import active_nodes
from collector.model.profile import JS, PROFILER, Function, Profile
from collector.model.samples import sampled_mask
from collector.model.tree import NO_PARENT, CallTree, Mask


def library_mask(functions: Sequence[Function]) -> Mask:
    return np.array([function.library for function in functions], np.bool_)


def app_mask(functions: Sequence[Function]) -> Mask:
    return np.array([not one.library and not _is_glue(one) for one in functions], np.bool_)


def _is_glue(function: Function) -> bool:
    """Neither a library's nor the app's: interop, a stand-in, or the top of a snippet such as `import x`."""
    is_snippet = function.name.endswith("<module>") and (function.file or "").startswith("<")
    return is_snippet or function.runtime == PROFILER or (function.runtime == JS and not function.sampled)


def folds_by_default(tree: CallTree, functions: Sequence[Function]) -> bool:
    """Both the app's own code and library code ran. With no app code, folding would leave nothing to read."""
    ran = tree.function[active_nodes(tree)]
    # The few lines of JavaScript that start a library are no reason to fold it away.
    exact = ran[~sampled_mask(functions)[ran]]
    ran = np.append(exact, ran[library_mask(functions)[ran]]) if len(exact) else ran
    return bool(app_mask(functions)[ran].any() and library_mask(functions)[ran].any())


def script_module(profile: Profile) -> str:
    """The module's name, if the profile is a run of one `.py` file."""
    # This kind of path splits at either kind of slash.
    target = PureWindowsPath(str(profile.info.options.get("target", "")))
    return target.stem if target.suffix == ".py" else ""


def before_the_script(profile: Profile) -> Mask:
    """In a run of one `.py` file, the nodes of Pyodide's own start, which no edit to the file can change."""
    tree = profile.tree
    is_app = app_mask(profile.functions)[tree.function]
    if not script_module(profile) or not is_app.any():
        return np.zeros(len(tree), np.bool_)
    # Nodes are numbered as they first run.
    is_early = (tree.parent == NO_PARENT) & (np.arange(len(tree)) < is_app.argmax())
    return tree.at_or_below(is_early & ~tree.at_or_above(is_app))
