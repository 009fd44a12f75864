using System;
using System.Runtime.InteropServices.JavaScript;

namespace Truth;

/// <summary>`python -m tests.runtimes.dotnet.app.rebuild` makes Truth.dll.</summary>
public static partial class Phases
{
    public static void Main() { }

    [JSExport]
    public static int Run(string set, string phase) => (set, phase) switch
    {
        ("Develop", "Inlinable") => Develop.Inlinable(),
        ("Develop", "Virtual") => Develop.Virtual(),
        ("Develop", "Loop") => Develop.Loop(),
        ("Develop", "Recursion") => Develop.Recursion(),
        ("Develop", "Library") => Develop.Library(),
        ("Develop", "Formatting") => Develop.Formatting(),
        ("Develop", "Collections") => Develop.Collections(),
        ("Develop", "Iterators") => Develop.Iterators(),
        ("Judge", "Inlinable") => Judge.Inlinable(),
        ("Judge", "Virtual") => Judge.Virtual(),
        ("Judge", "Loop") => Judge.Loop(),
        ("Judge", "Recursion") => Judge.Recursion(),
        ("Judge", "Library") => Judge.Library(),
        _ => throw new ArgumentException($"There is no phase {set}.{phase}."),
    };
}
