"""What a report is asked to show."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from collector.analysis.libraries import before_the_script, folds_by_default, library_mask
from collector.analysis.lines import PlaceFigures, Places
from collector.analysis.metrics import TIME, Metric
from collector.analysis.reshape import charging, focusing, folding
from collector.analysis.sections import Occurrence, chosen_ranges, section_tree
from collector.analysis.transforms import keep_nodes, without_idle_nodes
from collector.analysis.unprofiled import unprofiled_in
from collector.errors import CollectorError
from collector.model.profile import Profile
from collector.model.tree import CallTree, Ints, Mask
from collector.present.reshape_notes import focus_note

DEFAULT_ROWS = 40


@dataclass(frozen=True)
class Layout:
    view: str = "tree"
    metric: Metric = TIME
    # Rows for each table; 0 is no limit, and None the view's own.
    top: int | None = None
    # Nothing is folded, and no row is too small.
    everything: bool = False
    raw: bool = False

    def rows(self, default: int = DEFAULT_ROWS) -> int | None:
        """None is no limit."""
        return (None if self.everything else default) if self.top is None else self.top or None


@dataclass(frozen=True, eq=False)
class Focus:
    pattern: str
    functions: Mask
    left_out_us: int


@dataclass(frozen=True, eq=False)
class Request:
    profile: Profile
    # Only what ran in the section, and under the focus.
    tree: CallTree
    layout: Layout
    section: str | None = None
    occurrence: Occurrence | None = None
    focus: Focus | None = None
    # Those of the profile's tree that count, if not all do.
    nodes: Mask | None = None
    # Pyodide's own start, if that is left out.
    start: CallTree | None = None

    @classmethod
    def of(
        cls,
        profile: Profile,
        layout: Layout | None = None,
        section: str | None = None,
        occurrence: Occurrence | None = None,
    ) -> Request:
        layout = layout or Layout()
        layout.metric.check(profile)
        tree = section_tree(profile, section, occurrence)
        return cls(profile, without_idle_nodes(tree.raw if layout.raw else tree), layout, section, occurrence)

    def focused(self, pattern: str, functions: Mask) -> Request:
        tree = focusing(self.tree, functions[self.tree.function]).of(self.tree)
        if not len(tree):
            raise CollectorError(focus_note(repr(pattern), functions, self.tree, self.tree, tree))
        left_out_us = int(self.tree.self_us.sum() - tree.self_us.sum())
        nodes = self.profile.tree.at_or_below(functions[self.profile.tree.function])
        return replace(self, tree=tree, focus=Focus(pattern, functions, left_out_us), nodes=nodes)

    def without_start(self) -> Request:
        """For a run of one `.py` file, which Pyodide's own start would dwarf."""
        if self.section is not None or self.focus or self.layout.everything:
            return self
        if not (is_start := before_the_script(self.profile)).any():
            return self
        whole = self.profile.tree.raw if self.layout.raw else self.profile.tree
        tree = without_idle_nodes(keep_nodes(whole, ~is_start))
        return replace(self, tree=tree, nodes=~is_start, start=keep_nodes(whole, is_start))

    @cached_property
    def unprofiled_us(self) -> Ints:
        """By thread: the busy time that is in no function."""
        return unprofiled_in(self.profile, self.section, self.occurrence)

    @property
    def beside_tree_us(self) -> int:
        """What the whole holds besides the tree. A focus is a whole of its own."""
        is_whole = self.layout.metric == TIME and self.nodes is None
        return int(self.unprofiled_us.sum()) if is_whole else 0

    @cached_property
    def places(self) -> Places:
        return Places(self.profile, chosen_ranges(self.profile, self.section, self.occurrence), self.nodes)

    def place_figures(self, metric: Metric) -> PlaceFigures:
        return self.places.figures(metric, raw=self.layout.raw, folds=self.library & self.folds)

    @cached_property
    def library(self) -> Mask:
        """What is asked for by name is not folded away."""
        library = library_mask(self.profile.functions)
        return library & ~self.focus.functions if self.focus else library

    @cached_property
    def folds(self) -> bool:
        return not self.layout.everything and folds_by_default(self.tree, self.profile.functions)

    @property
    def charges(self) -> bool:
        """A function's count of calls must stay its own."""
        return self.folds and self.layout.metric.is_cost

    @cached_property
    def weighed(self) -> CallTree:
        return self.layout.metric.weighed(self.tree)

    @cached_property
    def folded(self) -> CallTree:
        """`weighed`, with only the frames that enter a library, if this report folds."""
        return folding(self.tree, self.library).of(self.weighed) if self.folds else self.weighed

    @cached_property
    def app_only(self) -> CallTree:
        """`weighed`, with no library frames under the app's, if this report folds."""
        return charging(self.tree, self.library).of(self.weighed) if self.folds else self.weighed

    @property
    def charged(self) -> CallTree:
        """The tree by which functions are ranked."""
        return self.app_only if self.charges else self.weighed
