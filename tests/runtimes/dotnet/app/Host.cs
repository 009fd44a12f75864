using System;
using System.Runtime.InteropServices.JavaScript;
using System.Threading.Tasks;
using Demo;
using Microsoft.AspNetCore.Components.WebAssembly.Hosting;

namespace Bookkeeping;

/// <summary>Blazor runs Main. A plain dotnet.js page only calls the exports.</summary>
public static partial class Host
{
    public static Task Main(string[] arguments)
    {
        var builder = WebAssemblyHostBuilder.CreateDefault(arguments);
        builder.RootComponents.Add<Counter>("#app");
        return builder.Build().RunAsync();
    }

    [JSExport]
    public static async Task RunCases()
    {
        Recursion.Run(); Tiny.Run(); Inlined.Run(); Generics.Run(); Overloads.Run(); Properties.Run(); Lambdas.Run();
        Iterators.Run(); Exceptions.Run(); Garbage.Run(); Interop.Run();
        await Async.Run();
    }

    [JSExport]
    public static void RunExceptions() => Exceptions.Run();

    [JSExport]
    public static string Tallies() => Tally.Lines();

    [JSExport]
    public static int Fib(int n) => Load.Fib(n);

    [JSExport]
    public static int Mixed(int rounds) => Load.Mixed(rounds);

    [JSExport]
    public static void Back() => Interop.CalledBack();

    [JSExport]
    public static void Fail() => Interop.Fail();

    [JSExport]
    public static void Interrupted(int pauses, int rounds) => Inlined.Interrupted(pauses, rounds);

    [JSImport("globalThis.demo.interrupt")]
    public static partial void Interrupt(int pause);

    [JSImport("globalThis.demo.there")]
    public static partial void There();
}
