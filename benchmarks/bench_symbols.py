"""How long naming takes on large released modules, and how much of Pyodide it reaches."""

import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figures import Figure
from collector.symbols.naming import name_module
from collector.symbols.source import Origin
from collector.wasm.parser import parse_module
