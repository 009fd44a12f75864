"""The shim, with its configuration."""

import json
from dataclasses import asdict
from functools import cache

from collector.base.assets import asset_path
from collector.capture.options import RecordingOptions, compile_lines
from collector.model.event_kinds import EVENT_KINDS
from collector.runtimes.registry import RUNTIMES


def shim_script(options: RecordingOptions, endpoint: str, **extra: object) -> str:
    config = shim_config(options, endpoint, **extra)
    # A named function, so that the shim can pass its own text on to workers.
    return f"(function WASMSCOPE_SHIM(WASMSCOPE_CONFIG){{{_bundle()}}})({json.dumps(config)});\n"


def shim_config(options: RecordingOptions, endpoint: str, **extra: object) -> dict[str, object]:
    """`extra` adds to the `Config` of runtime_hooks/protocol.ts."""
    return {
        "endpoint": endpoint,
        "rules": [asdict(rule) for rule in options.rules],
        "minDurationUs": options.min_duration_us,
        "builtins": options.builtins,
        "native": options.native,
        "ownLines": options.own_lines,
        "lineRules": [asdict(rule) for rule in compile_lines(options.lines)],
        "memory": options.memory,
        "marks": options.marks,
        "source": options.source,
        "js": options.js,
        "paused": options.paused,
        "events": options.events,
        "runtimes": {
            name: {"library": dict(runtime.library), "devtoolsColours": runtime.devtools_colours}
            for name, runtime in RUNTIMES.items()
        },
        "eventKinds": {
            name: {"track": kind.track, "devtoolsColour": kind.devtools_colour, "isMarker": kind.is_marker}
            for name, kind in EVENT_KINDS.items()
        },
        **extra,
    }


@cache
def _bundle() -> str:
    return asset_path("shim.js").read_text(encoding="utf-8")
