"""Every runtime. A new one is an adapter in the shim, and a record here."""

from collector.model.profile import DOTNET, JS, PYTHON, WASM, Function
from collector.runtimes.namespaces import module_scope, type_scope
from collector.runtimes.runtime import Runtime

RUNTIMES = {
    runtime.name: runtime
    for runtime in (
        Runtime(
            PYTHON,
            "Python",
            hues=(222, 130),
            devtools_colours=("primary", "primary-light"),
            scope=module_scope,
            library={"file": r"^(/lib/python|<frozen )"},
            language="python",
            no_source="Not in the profile: it was recorded with `--no-source`, "
            "or Python has no text for this code.",
        ),
        Runtime(
            DOTNET,
            ".NET",
            hues=(335, 80),
            devtools_colours=("secondary", "secondary-light"),
            scope=type_scope,
            library={"module": r"^(System|Microsoft)(\.|$)|^(mscorlib|netstandard)$|^aot\.instances"},
        ),
        Runtime(
            WASM,
            "WebAssembly",
            hues=(65, 70),
            devtools_colours=("tertiary", "tertiary-light"),
            library={
                "name": r"^(<?(std|core|alloc|dlmalloc|__cxxabiv1|emscripten)::|~lib/|runtime\.|__wasm_)",
                "file": r"(^|/)(emsdk|rustc|sysroot|system/lib|wasi-libc|\.cargo|~lib)/|^wasisdk:",
            },
        ),
        Runtime(JS, "JavaScript", hues=(128, 24), devtools_colours=("tertiary-dark", "tertiary-dark")),
    )
}


def runtime_named(name: str) -> Runtime:
    """The profiler's own frames, and those of a runtime that this release does not know, get a plain one."""
    return RUNTIMES.get(name) or Runtime(name, name.capitalize())


def runtime_of(function: Function) -> Runtime:
    return runtime_named(function.runtime)


def namespace_of(function: Function) -> str:
    return runtime_of(function).scope(function) or function.module or function.runtime
