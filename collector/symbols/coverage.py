"""How much of a profile's time has real names, and how to name the rest."""

from dataclasses import dataclass

from collector.analysis.totals import function_totals
from collector.model.notices import unnamed_functions
from collector.model.profile import Notice, Profile
from collector.symbols.source import Origin
from collector.symbols.toolchain import build_advice


@dataclass(frozen=True)
class Coverage:
    # The share of own time, from 0 to 1, spent in functions that have a name. 1 if no time was recorded.
    named_share: float
    # One for each module in which a function without a name ran, the costliest first.
    notices: list[Notice]


def name_coverage(profile: Profile) -> Coverage:
    totals = function_totals(profile.tree, len(profile.functions))
    unnamed: dict[str, list[int]] = {}
    for function_id, function in enumerate(profile.functions):
        ran = totals.calls[function_id] or totals.self_us[function_id]
        if ran and function.module_hash and function.name_source == Origin.NONE.value:
            unnamed.setdefault(function.module_hash, []).append(function_id)
    whole = max(int(totals.self_us.sum()), 1)
    shares = {digest: int(totals.self_us[ids].sum()) / whole for digest, ids in unnamed.items()}
    modules = {module.hash: module for module in profile.modules}
    notices = []
    for digest in sorted(shares, key=lambda digest: -shares[digest]):
        module, count = modules.get(digest), len(unnamed[digest])
        name = module.name if module else profile.functions[unnamed[digest][0]].module
        advice = build_advice(str(module.facts.get("toolchain")) if module else "")
        notices.append(unnamed_functions(module=name, count=count, share=shares[digest], advice=advice))
    return Coverage(max(1 - sum(shares.values()), 0.0), notices)
