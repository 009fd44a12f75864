using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;
using System.Text.RegularExpressions;

namespace Truth;

/// <summary>The phases to judge the profiler by. Nothing is tuned on them. Each gives a checksum.</summary>
public static class Judge
{
    sealed class Account
    {
        public long Balance { get; private set; }
        public int Rate { get; init; }
        public bool IsOverdrawn => Balance < 0;
        public void Deposit(long amount) => Balance += amount;
    }

    static int Next(ref uint seed) => (int)((seed = seed * 1664525 + 1013904223) >> 24);

    public static int Inlinable()
    {
        var accounts = new Account[256];
        for (var n = 0; n < accounts.Length; n++) accounts[n] = new Account { Rate = n % 9 };
        uint seed = 1;
        var overdrafts = 0;
        for (var step = 0; step < 1_100_000; step++)
        {
            var account = accounts[Next(ref seed)];
            account.Deposit(Math.Min(Next(ref seed), 200) - 118 - account.Rate);
            if (account.IsOverdrawn) overdrafts++;
        }
        return overdrafts;
    }

    interface IStage { int Apply(int value); }
    sealed class Offset(int amount) : IStage { public int Apply(int value) => value + amount; }
    sealed class Scramble : IStage { public int Apply(int value) => value ^ (value >> 7); }
    sealed class Custom(Func<int, int> rule) : IStage { public int Apply(int value) => rule(value); }

    public static int Virtual()
    {
        IStage[] stages = { new Offset(11), new Scramble(), new Custom(value => value * 5), new Offset(-3) };
        var result = 1;
        for (var round = 0; round < 230_000; round++)
            for (var n = 0; n < stages.Length; n++) result = stages[n].Apply(result);
        return result;
    }

    public static int Loop()
    {
        const int size = 1400;
        int[] above = new int[size + 1], row = new int[size + 1];
        for (var n = 0; n <= size; n++) above[n] = n;
        for (var down = 1; down <= 2 * size; down++)
        {
            row[0] = down;
            for (var across = 1; across <= size; across++)
            {
                var best = above[across - 1] + (((down * 7) & 15) == ((across * 11) & 15) ? 0 : 1);
                if (above[across] + 1 < best) best = above[across] + 1;
                if (row[across - 1] + 1 < best) best = row[across - 1] + 1;
                row[across] = best;
            }
            (above, row) = (row, above);
        }
        return above[size];
    }

    static int Queens(int all, int columns, int rising, int falling)
    {
        if (columns == all) return 1;
        var found = 0;
        for (var free = all & ~(columns | rising | falling); free != 0; free &= free - 1)
        {
            var place = free & -free;
            found += Queens(all, columns | place, (rising | place) << 1, (falling | place) >> 1);
        }
        return found;
    }

    public static int Recursion() => Queens((1 << 12) - 1, 0, 0, 0);

    static readonly Regex Entry = new(@"(\w+)=(\d+);");

    public static int Library()
    {
        var log = new StringBuilder();
        for (var n = 0; n < 3000; n++) log.AppendFormat(CultureInfo.InvariantCulture, "key{0}={1}; ", n * 37 % 211, n);
        var sums = new SortedDictionary<string, int>(StringComparer.Ordinal);
        foreach (Match match in Entry.Matches(log.ToString()))
        {
            sums.TryGetValue(match.Groups[1].Value, out var sum);
            sums[match.Groups[1].Value] = sum + int.Parse(match.Groups[2].Value, CultureInfo.InvariantCulture);
        }
        return string.Join(",", sums).Length;
    }
}
