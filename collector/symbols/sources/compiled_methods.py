"""C# methods that were compiled ahead of time, named from the tables by which Mono finds their code."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from collector.errors import CollectorError
from collector.model.notices import assemblies_missing
from collector.runtimes.dotnet.aot_names import AotName, Part, is_aot_build
from collector.runtimes.dotnet.compiled.images import find_images
from collector.runtimes.dotnet.compiled.methods import CompiledMethods, name_methods
from collector.runtimes.dotnet.compiled.transitions import find_transitions
from collector.runtimes.dotnet.metadata.assembly import Assembly
from collector.runtimes.dotnet.metadata.tables import MetadataError
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError
from collector.symbols.source import Origin, SourceKind
from collector.wasm.module import WasmModule

# A published file may have a fingerprint after the assembly's name.
_ASSEMBLY_FILE = re.compile(r"((.+?)(?:\.[a-z0-9]{10})?)\.(?:wasm|dll|webcil)(?:\.gz)?")
# The image of the generic instances that assemblies share. Its own assembly is not published.
_SHARED_INSTANCES = "aot-instances"
# Naming takes about a second, and an app is loaded many times.
_named: WeakKeyDictionary[WasmModule, tuple[frozenset[str], CompiledMethods]] = WeakKeyDictionary()


class CompiledCode:
    def __init__(self, module: WasmModule, found: CompiledMethods) -> None:
        self._found = found
        missing = sorted(found.missing_assemblies)
        self.caveat = assemblies_missing(module=module.file, names=missing) if missing else None

    def methods(self, index: int) -> Sequence[AotName]:
        return self._found.methods.get(index, ())

    def starter(self, index: int) -> int:
        """The function whose calls this one continues, or else itself."""
        return self._found.starters.get(index, index)


def compiled_code(module: WasmModule, files: Iterable[bytes]) -> CompiledCode | None:
    """`files` may be any: an assembly is used only if its GUID is one that the module asks for."""
    if not is_aot_build(module):
        return None
    assemblies = {}
    for data in files:
        with suppress(MetadataError):
            assembly = Assembly(data)
            assemblies[assembly.guid] = assembly
    if module not in _named or _named[module][0] != assemblies.keys():
        try:
            found = name_methods(find_images(module), assemblies)
        except UnrecognisedRuntimeError as error:
            raise CollectorError(
                f"The C# methods in {module.file} cannot be named, because {error}. "
                "Use .NET 8, 9 or 10, or upgrade wasmscope."
            ) from error
        for index, way in find_transitions(module).items():
            found.methods[index] = [AotName(way, part=Part.TRANSITION)]
        _named[module] = frozenset(assemblies), found
    return CompiledCode(module, _named[module][1])


def assemblies_beside(module: WasmModule, path: Path) -> Iterator[Path]:
    """For a module that the user named on disk."""
    with suppress(UnrecognisedRuntimeError, OSError):
        wanted = set(assembly_names(module))
        for file in sorted(path.parent.iterdir()) if wanted else ():
            if (found := _ASSEMBLY_FILE.fullmatch(file.name)) and wanted.intersection(found.groups()):
                yield file


def assembly_names(module: WasmModule) -> list[str]:
    """Those whose metadata names its methods. Raises `UnrecognisedRuntimeError`."""
    images = find_images(module) if is_aot_build(module) else []
    names = {assembly.name for image in images for assembly in (image.own, *image.assemblies)}
    return sorted(names - {_SHARED_INSTANCES})


KIND = SourceKind(Origin.DOTNET_METADATA)
