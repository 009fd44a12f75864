"""Runs every `bench_*` module, or the named ones, and fails if a check fails or a target is missed."""

import importlib
import pkgutil
import sys
from pathlib import Path

from benchmarks.figures import Figure

PREFIX = "bench_"


def main(chosen: list[str]) -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    names = [module.name.removeprefix(PREFIX) for module in modules if module.name.startswith(PREFIX)]
    if unknown := set(chosen) - set(names):
        sys.exit(f"No benchmark is named {', '.join(sorted(unknown))}. There are: {', '.join(names)}.")
    figures: list[Figure] = []
    for name in chosen or names:
        print(f"\n{name}", flush=True)
        for figure in importlib.import_module(f"benchmarks.{PREFIX}{name}").run():
            print(f"  {figure}", flush=True)
            figures.append(figure)
    missed = sum(not figure.met for figure in figures)
    print(f"\n{len(figures)} figures, {missed} missed their target")
    return 1 if missed else 0


sys.exit(main(sys.argv[1:]))
