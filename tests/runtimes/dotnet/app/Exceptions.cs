using System;
using System.Reflection;
using Bookkeeping;
using static Bookkeeping.Tally;

namespace Demo;

/// <summary>Each case calls After once it has caught, which shows whether the stack was unwound rightly.</summary>
public static class Exceptions
{
    public static void Run()
    {
        Hit("Exceptions.Run");
        Filtered(); Finally(); Rethrow(); Reflected(); ThroughExcluded(); CaughtByExcluded(); Nested(3); FromRuntime(null);
        After();
    }

    static void Filtered()
    {
        Hit("Exceptions.Filtered");
        try { Middle(); }
        catch (Exception) when (Accept(false)) { }
        catch (Exception) when (Accept(true)) { After(); }
    }

    static void Finally() { Hit("Exceptions.Finally"); try { Guarded(); } catch (Exception) { After(); } }
    static void Guarded() { Hit("Exceptions.Guarded"); try { Middle(); } finally { Cleanup(); } }
    static void Rethrow() { Hit("Exceptions.Rethrow"); try { Again(); } catch (Exception) { After(); } }
    static void Again() { Hit("Exceptions.Again"); try { Throw(); } catch (Exception) { Cleanup(); throw; } }

    static void Reflected()
    {
        Hit("Exceptions.Reflected");
        var method = typeof(Exceptions).GetMethod(nameof(Middle), BindingFlags.Static | BindingFlags.NonPublic);
        // The runtime invokes in another way from the second call on.
        for (var i = 0; i < 3; i++)
            try { method.Invoke(null, null); } catch (TargetInvocationException) { After(); }
    }

    static void ThroughExcluded()
    {
        Hit("Exceptions.ThroughExcluded");
        try { Outside.Call(Middle); } catch (Exception) { After(); }
    }

    static void CaughtByExcluded() { Hit("Exceptions.CaughtByExcluded"); Outside.Swallow(Middle); After(); }

    // The method that catches is also among those that are unwound.
    static void Nested(int n)
    {
        Hit("Exceptions.Nested");
        if (n == 0) Throw();
        try { Nested(n - 1); } catch (Exception) when (n == 2) { After(); }
    }

    static void FromRuntime(string text)
    {
        Hit("Exceptions.FromRuntime");
        try { Length(text); } catch (NullReferenceException) { After(); }
    }

    static int Length(string text) { Hit("Exceptions.Length"); return text.Length; }
    static void Middle() { Hit("Exceptions.Middle"); Throw(); }
    static void Throw() { Hit("Exceptions.Throw"); throw new InvalidOperationException("<b>on purpose</b>"); }
    static bool Accept(bool answer) { Hit("Exceptions.Accept"); return answer; }
    static void Cleanup() => Hit("Exceptions.Cleanup");
    static void After() => Hit("Exceptions.After");
}

public static class Garbage
{
    public static void Run() { Hit("Garbage.Run"); GC.Collect(); GC.Collect(); GC.Collect(0); }
}
