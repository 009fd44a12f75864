using System;
using System.Collections.Generic;
using System.Threading.Tasks;
using static Bookkeeping.Tally;

namespace Demo;

public static class Recursion
{
    public static void Run() { Hit("Recursion.Run"); Fib(15); Even(4); }
    static int Fib(int n) { Hit("Recursion.Fib"); return n < 2 ? n : Fib(n - 1) + Fib(n - 2); }
    static bool Even(int n) { Hit("Recursion.Even"); return n == 0 || Odd(n - 1); }
    static bool Odd(int n) { Hit("Recursion.Odd"); return n != 0 && Even(n - 1); }
}

/// <summary>Small enough to be inlined when their caller tiers up, so they count with plain fields.</summary>
public static class Tiny
{
    static int adds, rares, lates;

    public static void Run()
    {
        Hit("Tiny.Run");
        for (int i = 0, sum = 0; i < 1_000_000; i++)
        {
            sum = Add(sum, i);
            if (i >= 999_000) sum = Rare(sum) + Bookkeeping.Outside.Pass(i);
        }
        Hit("Tiny.Add", adds);
        Hit("Tiny.Rare", rares);
        Hit("Tiny.Late", lates);
    }

    static int Add(int a, int b) { adds++; return a + b; }
    static int Rare(int a) { rares++; return a; }
    public static int Late(int a) { lates++; return a; }
}

public class Box<T>
{
    public T Get(string name) { Hit(name); return default; }
    public void Map<U>(string name) => Hit(name);

    public class Lid
    {
        public static void Open(string name) => Hit(name);
    }
}

public static class Generics
{
    public static void Run()
    {
        Hit("Generics.Run");
        for (var i = 0; i < 3; i++) Id(i, "Generics.Id<int>");
        Id("", "Generics.Id<string>");
        Id(new List<float[]>(), "Generics.Id<List<float[]>>");
        new Box<long>().Get("Box<long>.Get");
        new Box<string>().Map<Point>("Box<string>.Map<Point>");
        Hit("Box<long>.Box");
        Hit("Box<string>.Box");
        Box<int?>.Lid.Open("Box<int?>.Lid.Open");
    }

    static T Id<T>(T value, string name) { Hit(name); return value; }
}

public static class Overloads
{
    public static void Run()
    {
        Hit("Overloads.Run");
        var number = 1;
        Put(1); Put(2); Put(""); Put(ref number); Put(new Dictionary<string, Point[]>(), new double[1, 1]); Put();
        Put<byte>(null, 0);
    }

    static void Put() => Hit("Overloads.Put()");
    static void Put(int value) => Hit("Overloads.Put(int)");
    static void Put(string value) => Hit("Overloads.Put(string)");
    static void Put(ref int value) => Hit("Overloads.Put(ref int)");
    static void Put(Dictionary<string, Point[]> a, double[,] b) => Hit("Overloads.Put(Dictionary<string, Point[]>, double[,])");
    static void Put<T>(T[] values, int? at) => Hit("Overloads.Put<byte>(T[], int?)");
}

public struct Point : IDisposable
{
    int x;

    public Point(int x) { Hit("Point.Point"); this.x = x; }
    public int X { get { Hit("Point.X.get"); return x; } set { Hit("Point.X.set"); x = value; } }
    public static Point operator +(Point a, Point b) { Hit("Point.operator +"); return a; }
    public static implicit operator int(Point a) { Hit("Point.implicit operator int"); return a.x; }
    void IDisposable.Dispose() => Hit("Point.IDisposable.Dispose");
}

public static class Properties
{
    static int Automatic { get; set; }

    public static void Run()
    {
        Hit("Properties.Run");
        var point = new Point(1);
        for (var i = 0; i < 5000; i++) { point.X += 1; Automatic = point.X; }
        Hit("Properties.Automatic.set", 5000);
        int sum = point + point;
        ((IDisposable)point).Dispose();
    }
}

public static class Lambdas
{
    public static void Run()
    {
        Hit("Lambdas.Run");
        var total = 0;
        Action<int> plain = _ => Hit("Lambdas.Run.<lambda 1>");
        Action<int> capturing = n => { Hit("Lambdas.Run.<lambda 2>"); total += Größe(n); };
        for (var i = 0; i < 4; i++) { plain(i); capturing(i); }
        plain(0);

        static int Größe(int n) { Hit("Lambdas.Run.Größe"); return 2 * n; }
    }
}

public static class Iterators
{
    public static void Run()
    {
        Hit("Iterators.Run");
        foreach (var _ in Count(5)) { }
        foreach (var _ in Count(5)) break;
        foreach (var _ in Repeat("a")) { }
    }

    static IEnumerable<int> Count(int n)
    {
        Hit("Iterators.Count");
        for (var i = 0; i < n; i++) yield return Item(i);
    }

    static IEnumerable<T> Repeat<T>(T value) { Hit("Iterators.Repeat<string>"); yield return value; }
    static int Item(int i) { Hit("Iterators.Item"); return i; }
}

public static class Async
{
    public static async Task Run()
    {
        Hit("Async.Run");
        await Load(3);
        await Load("at once");
        Func<Task> later = async () => { Hit("Async.Run.<lambda 1>"); await Task.Yield(); Step(); };
        await later();
        try { await Fail<int>(); } catch (InvalidOperationException) { Step(); }
    }

    static async Task Load(int times)
    {
        Hit("Async.Load(int)");
        for (var i = 0; i < times; i++) { await Task.Yield(); Step(); }
    }

    static async Task Load(string text) { Hit("Async.Load(string)"); await Task.CompletedTask; Step(); }
    static async Task<T> Fail<T>() { Hit("Async.Fail<int>"); await Task.Yield(); throw new InvalidOperationException("late"); }
    static void Step() => Hit("Async.Step");
}
