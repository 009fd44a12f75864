"""Says what a reshaping left out, or why it left nothing."""

from collector.analysis.metrics import TIME, Metric
from collector.analysis.transforms import active_nodes
from collector.model.tree import NO_PARENT, CallTree, Mask


def focus_note(
    name: str,
    function: int | Mask,
    narrowed: CallTree,
    before: CallTree,
    after: CallTree,
    metric: Metric = TIME,
) -> str:
    """`function` is an id, or a mask of them. `narrowed` is the tree before any reshaping."""

    def ran_in(tree: CallTree) -> bool:
        ran = tree.function[active_nodes(tree)]
        return bool((ran == function if isinstance(function, int) else function[ran]).any())

    if len(after):
        outside = int(before.self_us.sum() - after.self_us.sum())
        return f"The focus on {name} leaves out {metric.format(outside)}." if outside else ""
    if not ran_in(narrowed):
        reason = "it did not run in the chosen section, range or thread. Widen that"
    elif not ran_in(before):
        reason = "an earlier step has folded, hidden or left it out. Undo that step"
    else:
        reason = "it ran, but not by the call path that was picked. Focus on the function"
    return f"Nothing matches the focus on {name}: {reason}, or remove the focus."


def hidden_roots_note(tree: CallTree, chosen: Mask) -> str:
    """`chosen` are the nodes to hide."""
    if not (chosen & (tree.parent == NO_PARENT)).any():
        return ""
    return "A hidden function with no caller keeps a row, which holds the time that no caller can take."
