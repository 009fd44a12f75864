using System;
using System.Runtime.CompilerServices;
using static Bookkeeping.Tally;

namespace Demo;

/// <summary>Hot enough for Mono to inline, so they count with plain fields.</summary>
public static class Inlined
{
    const MethodImplOptions Always = MethodImplOptions.AggressiveInlining, Never = MethodImplOptions.NoInlining;
    static int outers, inners, picks, apart, delegators, lambdas, checks, afters, descents, steps, loops, ints, longs;
    static int shares, holders, lefts, rights;

    public static void Run()
    {
        Hit("Inlined.Run");
        Func<int, int> lambda = n => ++lambdas;
        for (var i = 0; i < 6000; i++)
        {
            Outer(i);
            Delegator(lambda, i);
            try { Check(i); } catch (InvalidOperationException) { After(); }
            Descend(2);
            Loop(3);
            if (i % 5 < 3) Left(); else Right(i);
            Same(i, ref ints);
            if (i % 2 == 0) Same((long)i, ref longs);
        }
        Bookkeeping.Outside.Often();
        foreach (var (name, count) in new[]
        {
            ("Outer", outers), ("Inner", inners), ("Pick", picks), ("Apart", apart), ("Delegator", delegators),
            ("Run.<lambda 1>", lambdas), ("Check", checks), ("After", afters), ("Descend", descents),
            ("Step", steps), ("Loop", loops), ("Same<int>", ints), ("Same<long>", longs), ("Shared", shares),
            ("Holder", holders), ("Left", lefts), ("Right", rights),
        })
        {
            Hit("Inlined." + name, count);
        }
    }

    /// <summary>Makes `rounds` inlined calls of its own, and as many in Holder, before each of `pauses` calls to the page.</summary>
    public static void Interrupted(int pauses, int rounds)
    {
        for (var pause = 0; pause < pauses; pause++)
        {
            for (var i = 0; i < rounds; i++) { Step(); Holder(0); }
            Bookkeeping.Host.Interrupt(pause);
        }
    }

    [MethodImpl(Always)] static int Outer(int n) { outers++; return Inner(n) + Pick(n); }
    [MethodImpl(Always)] static int Inner(int n) { inners++; return n % 3 == 0 ? Apart() + Pick(n) : n; }
    [MethodImpl(Never)] static int Apart() => ++apart;

    [MethodImpl(Always)]
    static int Pick(int n)
    {
        picks++;
        switch (n & 3)
        {
            case 0: return 7;
            case 1: return Apart();
            case 2: return n;
            default: return -n;
        }
    }

    static int Delegator(Func<int, int> lambda, int n) { delegators++; return lambda(n); }
    [MethodImpl(Always)] static void Check(int n) { checks++; if (n % 1000 == 999) Bookkeeping.Outside.Refuse(); }
    [MethodImpl(Never)] static void After() => afters++;
    [MethodImpl(Never)] static void Descend(int n) { descents++; Step(); if (n > 0) Descend(n - 1); if (n == 2) Step(); }
    // Holder's counts wait while its caller stays the same. It also changes callers, recurses and throws.
    [MethodImpl(Never)] static void Left() { lefts++; Holder(0); }
    [MethodImpl(Never)] static void Right(int n) { rights++; try { Holder(n % 5); } catch (InvalidOperationException) { } }

    [MethodImpl(Never)]
    static void Holder(int n)
    {
        holders++;
        Step();
        if (n == 4) Holder(0);
        if (n == 4 && rights % 100 == 0) Bookkeeping.Outside.Refuse();
        if (n == 4) Step();
    }

    static void Step() => steps++;
    [MethodImpl(Always)] static void Loop(int n) { loops++; while (n-- > 0) Step(); }
    public static void Shared() => shares++;
    static T Same<T>(T value, ref int count) { count++; return value; }
}
