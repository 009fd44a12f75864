"""What the collector needs to know about a runtime."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from collector.model.profile import Function
from collector.runtimes.namespaces import symbol_scope, whole_module
from collector.wasm.module import WasmModule


@dataclass(frozen=True)
class Runtime:
    # What its adapter calls it. With a colon after it, this is its prefix in a filter.
    name: str
    title: str
    # The band of hues that its namespaces share in the UI: centre and width, in degrees. Width 0 is grey.
    hues: tuple[int, int] = (0, 0)
    # Of the app's code and of library code, from the palette of Chrome DevTools.
    devtools_colours: tuple[str, str] = ("secondary-light", "secondary-light")
    # The start of a function's name that is its namespace, or "".
    scope: Callable[[Function], str] = symbol_scope
    # The package, assembly or module that a function is shipped in.
    package: Callable[[Function], str] = whole_module
    # By field of a function, a regular expression that finds library code. The page reads them too, so each
    # means the same in JavaScript.
    library: Mapping[str, str] = field(default_factory=dict)
    # A Pygments name, where the name of a source file does not tell the language.
    language: str | None = None
    # Why a function has no source and how to get it: if its file is known, and if not even that is.
    no_source: str | None = None
    no_position: str | None = None
    # Finds, by name, the functions of its module that its adapter stands in for. See patch.py.
    hooks: Callable[[WasmModule], Mapping[str, int]] | None = None

    def is_library(self, function: Function) -> bool:
        return any(
            re.search(pattern, getattr(function, name) or "") for name, pattern in self.library.items()
        )
