// The loops that measure what probes cost. `python -m tests.runtimes.dotnet.app.rebuild` makes the assembly.
// It needs nothing of the core library but System.Object, so no trimming can break it.
internal static unsafe class Loops
{
    // `block` holds the number of calls, and then a result.
    static void Bare(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call++) sum += BareStep(sum, call);
        block[1] = sum;
    }

    static void Probed(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call++) sum += ProbedStep(sum, call);
        block[1] = sum;
    }

    static int BareStep(int sum, int call) { return (sum ^ call) * 31; }

    static int ProbedStep(int sum, int call) { return (sum ^ call) * 31; }

    // Mono inlines each Mix. The calls of CountedMix are counted, and the steps have probes in both loops.
    static void Inlined(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 4) sum += InlinedStep(sum, call);
        block[1] = sum;
    }

    static void Counted(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 4) sum += CountedStep(sum, call);
        block[1] = sum;
    }

    static int InlinedStep(int sum, int call) { return Mix(Mix(Mix(Mix(sum, call), call), call), call); }

    static int CountedStep(int sum, int call)
    {
        return CountedMix(CountedMix(CountedMix(CountedMix(sum, call), call), call), call);
    }

    static int Mix(int sum, int call) { return (sum ^ call) * 31; }

    static int CountedMix(int sum, int call) { return (sum ^ call) * 31; }
}
