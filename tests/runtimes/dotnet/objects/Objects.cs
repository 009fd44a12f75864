using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices.JavaScript;

namespace Shop;

public class Order { public long Id; public string Name; public int Amount; }

public struct Point { public float X, Y, Z; }

public class Box<T> { public class Lid<U> { public T First; public U Second; } }

/// <summary>Each method makes one object of each of its types, Count times.</summary>
public static partial class Objects
{
    const int Count = 100;
    static object kept;

    public static void Main() { }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Classes()
    {
        for (int i = 0; i < Count; i++)
        {
            kept = new Order();
            kept = i;
            kept = new Box<Order[]>.Lid<KeyValuePair<string, double>>();
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Arrays()
    {
        for (int i = 0; i < Count; i++)
        {
            kept = new byte[i * 301];
            kept = new Point[i];
            kept = new Order[i];
            kept = new short[i, 3];
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Strings()
    {
        for (int i = 0; i < Count; i++) kept = new string('x', i + 1);
    }

    /// <summary>Hot enough to be compiled, and to be sampled.</summary>
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Many()
    {
        for (int i = 0; i < 10000 * Count; i++) kept = new Order();
    }

    /// <summary>The runtime allocates too, as it prepares a method.</summary>
    [JSExport]
    public static void Prepare()
    {
        Classes();
        Arrays();
        Strings();
    }

    /// <summary>The bytes that the garbage collector says a method allocated.</summary>
    [JSExport]
    public static double Measure(int method)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        if (method == 0) Classes();
        if (method == 1) Arrays();
        if (method == 2) Strings();
        if (method == 3) Many();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
