"""Every runtime. A new one is an adapter in the shim, and a record here."""

from collector.model.profile import DOTNET, JS, PYTHON, WASM, Function
from collector.runtimes import micropython
from collector.runtimes.namespaces import module_scope, top_package, type_scope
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
            package=top_package,
            library={"file": r"^(/lib/python|<frozen )"},
            language="python",
            no_source="Python has no text for this code: it is frozen, generated, or only a `.pyc`. "
            "Ship the `.py` file, or give `compile` the name of a file that exists.",
            no_position="This function is written in C. To see inside it, record with `--native`.",
        ),
        Runtime(
            "micropython",
            "MicroPython",
            hues=(175, 50),
            devtools_colours=("primary-dark", "primary-light"),
            scope=module_scope,
            package=top_package,
            library={"file": r"^(/lib/|<frozen |(\./|/)?pyscript/)"},
            language="python",
            no_source="MicroPython has no text for this code: it is frozen, generated, or only a `.mpy`. "
            "Ship the `.py` file.",
            hooks=micropython.locate_hooks,
        ),
        Runtime(
            DOTNET,
            ".NET",
            hues=(335, 80),
            devtools_colours=("secondary", "secondary-light"),
            scope=type_scope,
            library={"module": r"^(System|Microsoft)(\.|$)|^(mscorlib|netstandard)$|^aot[.-]instances"},
            no_source="A PDB gives the file and line, but not the text, which is in your source folder.",
            no_position="The app served no PDB for this assembly. A debug build gives files and lines.",
        ),
        Runtime(
            WASM,
            "WebAssembly",
            hues=(65, 70),
            devtools_colours=("tertiary", "tertiary-light"),
            library={
                "name": r"^(<?(std|core|alloc|__rustc|dlmalloc|__cxxabiv1|emscripten)::|~lib/)"
                r"|^(runtime\.|__wasm_)|^\[(wrapper|compiled|interpreted)\b",
                "file": r"(^|/)(emsdk|rustc|sysroot|system/lib|wasi-libc|\.cargo|~lib)/|^wasisdk:",
            },
            no_source="The build gives the file and line, but not the text, which is in your source folder. "
            "A source map that has `sourcesContent` puts it in the profile.",
            no_position="The module has no DWARF or source map for this function. Build it with `-g` "
            "(Rust: `debug = 1`), or give such a build with `--symbols`.",
        ),
        Runtime(
            JS,
            "JavaScript",
            hues=(128, 24),
            devtools_colours=("tertiary-dark", "tertiary-dark"),
            library={
                "file": r"^node:|/(node_modules|_framework|@vite|@?pyscript)/"
                r"|/(pyodide(\.asm)?|micropython)\.m?js$"
            },
            no_source="The script is in the page, is minified, or could not be fetched. "
            "A source map that has `sourcesContent` puts it in the profile.",
            no_position="This is a call into JavaScript, known only by name. Find it in DevTools.",
        ),
    )
}


def runtime_named(name: str) -> Runtime:
    """The profiler's own frames, and those of a runtime that this release does not know, get a plain one."""
    return RUNTIMES.get(name) or Runtime(name, name.capitalize())


def runtime_of(function: Function) -> Runtime:
    return runtime_named(function.runtime)


def namespace_of(function: Function) -> str:
    return runtime_of(function).scope(function) or function.module or function.runtime


def package_of(function: Function) -> str:
    runtime = runtime_of(function)
    return runtime.package(function) or f"({runtime.title})"
