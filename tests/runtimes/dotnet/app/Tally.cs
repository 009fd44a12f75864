using System.Collections.Generic;
using System.Linq;

namespace Bookkeeping;

/// <summary>The app's own count of its calls, under the names that a profile should show.</summary>
public static class Tally
{
    static readonly Dictionary<string, int> Calls = new();

    public static void Hit(string name, int times = 1) => Calls[name] = Calls.GetValueOrDefault(name) + times;

    public static string Lines() => string.Join("\n", Calls.Select(pair => $"{pair.Value} Demo.{pair.Key}"));
}

/// <summary>Frames that a filter on Demo leaves out.</summary>
public static class Outside
{
    public static void Call(System.Action action) => action();

    public static void Swallow(System.Action action)
    {
        try { action(); } catch (System.InvalidOperationException) { }
    }

    public static void Refuse() => throw new System.InvalidOperationException("refused");

    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    public static void Often()
    {
        for (var i = 0; i < 3000; i++) Demo.Inlined.Shared();
    }

    public static int Pass(int value) => Demo.Tiny.Late(value);
}
