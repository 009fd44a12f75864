"""The small module that a page times, with probes and without, to learn what they cost there."""

import base64
from functools import cache

from collector.base.assets import asset_path
from collector.capture.instrument.recorder_layout import REHEARSED_FUNCTION
from collector.capture.instrument.rewriter import Engine, rewrite
from collector.wasm.module import Kind
from collector.wasm.parser import parse_module


@cache
def rehearsal_modules(engine: Engine) -> dict[str, str]:
    """As the manifest holds them. The exports are the loops, and have no probes."""
    module = parse_module(asset_path("rehearsal.wasm").read_bytes())
    callees = set(range(module.function_count)).difference(module.exported(Kind.FUNCTION).values())
    probed = rewrite(module, "rehearsal", callees, engine, first_id=REHEARSED_FUNCTION).data
    return {"probed": base64.b64encode(probed).decode(), "bare": base64.b64encode(module.data).decode()}
