using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;
using System.Text.Json;

namespace Truth;

/// <summary>The phases to tune the profiler on. Each gives a checksum.</summary>
public static class Develop
{
    readonly struct Vector
    {
        public Vector(int x, int y) { X = x; Y = y; }
        public int X { get; }
        public int Y { get; }
        public int Dot(Vector other) => X * other.X + Y * other.Y;
    }

    static int Clamp(int value, int limit) => value > limit ? limit : value;

    static int Mix(int hash, int value) => hash * 31 + value;

    public static int Inlinable()
    {
        var points = new List<Vector>();
        for (var n = 0; n < 1000; n++) points.Add(new Vector(n % 37, n % 91));
        var hash = 0;
        for (var round = 0; round < 800; round++)
        {
            var axis = new Vector(round & 15, 3);
            for (var n = 0; n < points.Count; n++) hash = Mix(hash, Clamp(points[n].Dot(axis), 500));
        }
        return hash;
    }

    abstract class Shape { public abstract int Area(); }
    sealed class Square(int side) : Shape { public override int Area() => side * side; }
    sealed class Oblong(int width, int height) : Shape { public override int Area() => width * height; }
    sealed class Wedge(int width, int height) : Shape { public override int Area() => width * height / 2; }

    public static int Virtual()
    {
        var shapes = new Shape[600];
        for (var n = 0; n < shapes.Length; n++)
            shapes[n] = (n % 3) switch { 0 => new Square(n), 1 => new Oblong(n, 7), _ => new Wedge(n, 5) };
        var total = 0;
        for (var round = 0; round < 1800; round++)
            foreach (var shape in shapes) total += shape.Area();
        return total;
    }

    public static int Loop()
    {
        var crossed = new bool[200_000];
        var primes = 0;
        for (var round = 0; round < 11; round++)
        {
            for (var n = 0; n < crossed.Length; n++) crossed[n] = false;
            for (var n = 2; n < crossed.Length; n++)
            {
                if (crossed[n]) continue;
                primes++;
                for (var multiple = 2 * n; multiple < crossed.Length; multiple += n) crossed[multiple] = true;
            }
        }
        return primes;
    }

    static int Paths(int across, int down) => across == 0 || down == 0 ? 1 : Paths(across - 1, down) + Paths(across, down - 1);

    public static int Recursion() => Paths(11, 11);

    public static int Library()
    {
        var total = 0;
        for (var round = 0; round < 18; round++)
        {
            var codes = Enumerable.Range(round, 400).Select(n => (n * 613 % 997).ToString("D4"));
            var byEnding = codes.OrderBy(code => code, StringComparer.Ordinal).GroupBy(code => code[^1..]);
            var text = JsonSerializer.Serialize(byEnding.ToDictionary(group => group.Key, group => group.ToArray()));
            total += text.Length + JsonSerializer.Deserialize<Dictionary<string, string[]>>(text).Sum(pair => pair.Value.Length);
        }
        return total;
    }

    public static int Formatting()
    {
        var text = new StringBuilder();
        var total = 0;
        for (var n = 0; n < 2500; n++)
        {
            var day = new DateTime(2020, 1, 1).AddHours(n * 7);
            text.Clear().AppendFormat(CultureInfo.InvariantCulture, "{0:yyyy-MM-dd HH:mm};{1:N2}", day, n / 8m);
            var parts = text.ToString().Split(';');
            total += DateTime.Parse(parts[0], CultureInfo.InvariantCulture).Day;
            total += (int)decimal.Parse(parts[1], CultureInfo.InvariantCulture);
        }
        return total;
    }

    public static int Collections()
    {
        var counts = new Dictionary<int, int>();
        var waiting = new Queue<int>();
        var kept = new List<int>();
        for (var n = 0; n < 130_000; n++)
        {
            var key = n * 7919 % 1013;
            counts[key] = counts.GetValueOrDefault(key) + 1;
            waiting.Enqueue(key);
            if (waiting.Count > 50) kept.Add(waiting.Dequeue());
        }
        return counts.Count + kept.Count;
    }

    static IEnumerable<int> Numbers(int count)
    {
        for (var n = 0; n < count; n++) yield return n;
    }

    static IEnumerable<int> Odd(IEnumerable<int> numbers)
    {
        foreach (var n in numbers)
            if (n % 2 == 1) yield return n;
    }

    public static int Iterators()
    {
        var total = 0;
        foreach (var n in Odd(Numbers(350_000))) total += n & 7;
        return total;
    }
}
