// Prints the type arguments of each generic method in a profile, which aprofutil leaves out.
using System;
using System.IO;
using System.Linq;
using Mono.Profiler.Aot;

static class ListInstances
{
    static void Main(string[] arguments)
    {
        var profile = new ProfileReader().ReadAllData(File.OpenRead(arguments[0]));
        foreach (var method in profile.Methods.Where(each => each.GenericInst != null))
            Console.WriteLine($"{method.Type}:{method.Name}{method.GenericInst} {method.ParamCount}");
    }
}
