using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json;
using Microsoft.AspNetCore.Components;
using Microsoft.AspNetCore.Components.Rendering;
using Microsoft.JSInterop;
using static Bookkeeping.Tally;

namespace Demo;

public class Counter : ComponentBase
{
    IJSRuntime JS;
    int count;

    [Inject] IJSRuntime Runtime { get => JS; set { Hit("Counter.Runtime.set"); JS = value; } }

    public Counter() => Hit("Counter.Counter");

    protected override void BuildRenderTree(RenderTreeBuilder builder)
    {
        Hit("Counter.BuildRenderTree");
        foreach (var (id, action) in new (string, Action)[] { ("add", Increment), ("ask", Ask), ("spin", Spin) })
        {
            builder.OpenElement(0, "button");
            builder.AddAttribute(1, "id", id);
            builder.AddAttribute(2, "onclick", EventCallback.Factory.Create(this, action));
            builder.AddContent(3, $"{id} {count}");
            builder.CloseElement();
        }
    }

    void Increment() { Hit("Counter.Increment"); count = Next(count); }
    static int Next(int value) { Hit("Counter.Next"); return value + 1; }

    void Ask()
    {
        Hit("Counter.Ask");
        count += ((IJSInProcessRuntime)JS).Invoke<int>("demo.ask");
        _ = JS.InvokeVoidAsync("demo.notify");
    }

    void Spin()
    {
        var end = DateTime.UtcNow.AddSeconds(((IJSInProcessRuntime)JS).Invoke<double>("demo.spinSeconds"));
        while (DateTime.UtcNow < end) Load.Mixed(1);
        count++;
    }

    [JSInvokable("Answer")]
    public static int Reply() { Hit("Counter.Reply"); return 10; }
}

public static class Interop
{
    public static void Run() { Hit("Interop.Run"); Bookkeeping.Host.There(); Bookkeeping.Host.There(); }
    public static void CalledBack() => Hit("Interop.CalledBack");
    public static void Fail() { Hit("Interop.Fail"); throw new InvalidOperationException("for JS"); }
}

/// <summary>Work for the benchmarks. It keeps no tally.</summary>
public static class Load
{
    public static int Fib(int n) => n < 2 ? n : Fib(n - 1) + Fib(n - 2);

    public static int Mixed(int rounds)
    {
        var total = 0;
        for (var round = 0; round < rounds; round++)
        {
            var words = Enumerable.Range(0, 300).Select(n => (n * 7919 % 1000).ToString()).OrderBy(word => word, StringComparer.Ordinal);
            var groups = words.GroupBy(word => word[..1]).ToDictionary(group => group.Key, group => group.ToList());
            total += JsonSerializer.Deserialize<Dictionary<string, List<string>>>(JsonSerializer.Serialize(groups)).Count;
        }
        return total;
    }
}
