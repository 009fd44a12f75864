"""Says which C# methods each function of a module holds, from its images and the app's assemblies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from collector.runtimes.dotnet.aot_names import AotName, Part
from collector.runtimes.dotnet.compiled.images import Image
from collector.runtimes.dotnet.compiled.references import MissingAssemblyError, References, Wrapper
from collector.runtimes.dotnet.metadata.assembly import Assembly
from collector.runtimes.dotnet.metadata.csharp_names import as_compiled, describe_method
from collector.runtimes.dotnet.metadata.tables import MetadataError
from collector.runtimes.dotnet.metadata.tokens import MethodRef
from collector.runtimes.dotnet.search import UnrecognisedRuntimeError

_CORE_LIBRARY = "System.Private.CoreLib"
# What a state machine's step and the method that starts it have in common.
_Key = tuple[Assembly, int, tuple[str, ...]]


@dataclass
class CompiledMethods:
    # By function. An optimiser gives methods with the same code one function. One that could not be named
    # has an empty name.
    methods: dict[int, list[AotName]] = field(default_factory=dict)
    # For the function of a state machine's step, that of the method that starts it.
    starters: dict[int, int] = field(default_factory=dict)
    missing_assemblies: set[str] = field(default_factory=set)


def name_methods(images: Sequence[Image], assemblies: Mapping[str, Assembly]) -> CompiledMethods:
    """`assemblies` go by GUID. Raises `UnrecognisedRuntimeError` if they contradict the images."""
    found = CompiledMethods()
    methods: dict[int, list[AotName]] = defaultdict(list)
    functions: dict[tuple[_Key, Part], list[int]] = defaultdict(list)
    for image in images:
        for function, method, key in _methods_of(image, assemblies, found.missing_assemblies):
            if method not in methods[function]:
                methods[function].append(method)
                if key:
                    functions[key, method.part].append(function)
    for (key, part), steps in functions.items():
        starts = functions.get((key, Part.METHOD), []) if part == Part.STEP else []
        if len(steps) == len(starts) == 1 and len(methods[steps[0]]) == len(methods[starts[0]]) == 1:
            found.starters[steps[0]] = starts[0]
    namesakes: Counter[tuple[str, str]] = Counter()
    for function, held in methods.items():
        first, *others = sorted(held, key=_unlikeliness)
        if function not in found.starters and first.name:
            # Names leave out namespaces of arguments, and which overload a lambda is in, so two can be equal.
            namesakes[first.assembly, first.name] += 1
            if (rank := namesakes[first.assembly, first.name]) > 1 and first.assembly:
                first = first._replace(rank=rank)
        found.methods[function] = [first, *others]
    return found


def _unlikeliness(method: AotName) -> tuple[bool, ...]:
    """Of methods with the same code, one of the framework's is the likeliest to be what runs."""
    is_framework = method.assembly.startswith("System.")
    return not method.name, not method.is_recorded, method.assembly != _CORE_LIBRARY, not is_framework


def _methods_of(
    image: Image, assemblies: Mapping[str, Assembly], missing: set[str]
) -> Iterator[tuple[int, AotName, _Key | None]]:
    references, own = References(image, assemblies), assemblies.get(image.own.guid)
    for number, function in image.functions.items():
        try:
            if number in image.extras:
                method = references.method_at(image.extras[number])
            elif not own:
                raise MissingAssemblyError(image.own.name)
            elif number >= own.method_count or own.is_abstract(number + 1):
                raise UnrecognisedRuntimeError(f"it has code for a method that {own.name} has no body for")
            else:
                # The code in a generic method's own row is shared by all instances over reference types.
                row = number + 1
                method = MethodRef(
                    own, row, (*own.type_of(row).type_parameters, *own.method_type_parameters(row))
                )
            named, key = _described(method)
            yield function, named, key
            if number in image.unboxers:
                yield image.unboxers[number], *_described(Wrapper(f"unbox: {named.name}"))
        except (MetadataError, RecursionError) as error:
            if isinstance(error, MissingAssemblyError):
                missing.add(str(error))
            yield function, AotName("", image.own.name), None


def _described(method: MethodRef | Wrapper) -> tuple[AotName, _Key | None]:
    if isinstance(method, MethodRef) and method.assembly.is_extern(method.row):
        method = Wrapper(f"managed to native: {method.name}")
    if isinstance(method, Wrapper):
        return AotName(f"[wrapper] {method.description}", part=Part.WRAPPER), None
    written = describe_method(*method)
    part = Part.PLUMBING if not written else Part.METHOD if written.definition == method.row else Part.STEP
    name, definition, namespace, type_, declared = written or as_compiled(*method)
    named = AotName(name, method.assembly.name, namespace, type_, declared, part)
    return named, (method.assembly, definition, method.type_arguments)
