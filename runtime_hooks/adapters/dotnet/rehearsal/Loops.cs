// The loops that measure what probes cost. `python -m tests.runtimes.dotnet.app.rebuild` makes the assembly.
// It needs nothing of the core library but System.Object, so no trimming can break it.
internal static unsafe class Loops
{
    // `block` holds the number of calls, a result, and four 64-bit counts.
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

    static void Inlined(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 4)
        {
            sum = (sum ^ call) * 31;
            sum = (sum ^ call) * 33;
            sum = (sum ^ call) * 35;
            sum = (sum ^ call) * 37;
        }
        block[1] = sum;
    }

    static void Counted(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 4)
        {
            *(long*)(block + 2) += 1;
            sum = (sum ^ call) * 31;
            *(long*)(block + 4) += 1;
            sum = (sum ^ call) * 33;
            *(long*)(block + 6) += 1;
            sum = (sum ^ call) * 35;
            *(long*)(block + 8) += 1;
            sum = (sum ^ call) * 37;
        }
        block[1] = sum;
    }
}
