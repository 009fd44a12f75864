// Runs three phases of known lengths, and prints what its own stopwatch says of each.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Shop;

static class Program
{
    static long sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin(int milliseconds)
    {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < milliseconds;)
            for (int turn = 0; turn < 20_000; turn++) sum += turn ^ sum;
    }

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Parse(int unit) => Spin(5 * unit);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Price(int unit, List<string> names) => Spin(3 * unit);

    [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
    static void Render(int unit) => Spin(2 * unit);

    static void Main(string[] arguments)
    {
        int unit = int.Parse(arguments[0]);
        new Thread(() => Thread.Sleep(Timeout.Infinite)) { IsBackground = true }.Start();
        var watch = Stopwatch.StartNew();
        Parse(unit);
        double parsed = watch.Elapsed.TotalMilliseconds;
        Price(unit, null);
        double priced = watch.Elapsed.TotalMilliseconds;
        Render(unit);
        double end = watch.Elapsed.TotalMilliseconds;
        Console.WriteLine($"{{\"Parse\": {parsed}, \"Price\": {priced - parsed}, \"Render\": {end - priced}}}");
    }
}
