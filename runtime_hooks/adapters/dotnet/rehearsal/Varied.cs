// A turn of these loops makes 128 inlined calls, each in other surroundings. With their counting, that is more
// than a processor can predict of the interpreter's jumps, as most of a real app is.
// The two classes are the same: Mono asks once about each method, and only the second's calls are counted.
internal static unsafe class Varied
{
    static void Loop(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 128)
        {
            sum = Step0(Step1(Step2(Step3(sum + call))));
            sum = Step4(Step5(Step6(Step7(sum))));
            sum = Step8(Step9(Step10(Step11(sum))));
            sum = Step12(Step13(Step14(Step15(sum))));
        }
        block[1] = sum;
    }

    static int Step0(int n) => Not(Shl(Shr(Xor(Mul(Neg(Cut(Add(n))))))));
    static int Step1(int n) => Not(Shl(Mul(Add(Neg(Xor(Cut(Shr(n))))))));
    static int Step2(int n) => Add(Xor(Cut(Mul(Shr(Shl(Not(Neg(n))))))));
    static int Step3(int n) => Not(Cut(Xor(Shl(Mul(Neg(Add(Shr(n))))))));
    static int Step4(int n) => Shl(Mul(Add(Not(Cut(Xor(Shr(Neg(n))))))));
    static int Step5(int n) => Cut(Shl(Not(Shr(Neg(Mul(Xor(Add(n))))))));
    static int Step6(int n) => Add(Xor(Not(Cut(Shr(Neg(Shl(Mul(n))))))));
    static int Step7(int n) => Add(Shr(Mul(Cut(Xor(Shl(Neg(Not(n))))))));
    static int Step8(int n) => Add(Xor(Shr(Not(Neg(Mul(Cut(Shl(n))))))));
    static int Step9(int n) => Neg(Add(Xor(Shl(Not(Shr(Mul(Cut(n))))))));
    static int Step10(int n) => Add(Shl(Shr(Mul(Xor(Cut(Neg(Not(n))))))));
    static int Step11(int n) => Mul(Add(Xor(Shl(Cut(Not(Neg(Shr(n))))))));
    static int Step12(int n) => Not(Shl(Xor(Add(Neg(Mul(Shr(Cut(n))))))));
    static int Step13(int n) => Mul(Cut(Xor(Shr(Neg(Add(Not(Shl(n))))))));
    static int Step14(int n) => Not(Shl(Add(Mul(Cut(Shr(Neg(Xor(n))))))));
    static int Step15(int n) => Neg(Mul(Xor(Shr(Cut(Not(Shl(Add(n))))))));

    static int Add(int n) => n + 7;
    static int Xor(int n) => n ^ 0x5a5a;
    static int Mul(int n) => n * 31;
    static int Shl(int n) => n << 3;
    static int Shr(int n) => n >> 1;
    static int Not(int n) => ~n;
    static int Neg(int n) => -n;
    static int Cut(int n) => (short)n;
}

internal static unsafe class VariedCounted
{
    static void Loop(int* block)
    {
        int sum = 0, calls = block[0];
        for (int call = 0; call < calls; call += 128)
        {
            sum = Step0(Step1(Step2(Step3(sum + call))));
            sum = Step4(Step5(Step6(Step7(sum))));
            sum = Step8(Step9(Step10(Step11(sum))));
            sum = Step12(Step13(Step14(Step15(sum))));
        }
        block[1] = sum;
    }

    static int Step0(int n) => Not(Shl(Shr(Xor(Mul(Neg(Cut(Add(n))))))));
    static int Step1(int n) => Not(Shl(Mul(Add(Neg(Xor(Cut(Shr(n))))))));
    static int Step2(int n) => Add(Xor(Cut(Mul(Shr(Shl(Not(Neg(n))))))));
    static int Step3(int n) => Not(Cut(Xor(Shl(Mul(Neg(Add(Shr(n))))))));
    static int Step4(int n) => Shl(Mul(Add(Not(Cut(Xor(Shr(Neg(n))))))));
    static int Step5(int n) => Cut(Shl(Not(Shr(Neg(Mul(Xor(Add(n))))))));
    static int Step6(int n) => Add(Xor(Not(Cut(Shr(Neg(Shl(Mul(n))))))));
    static int Step7(int n) => Add(Shr(Mul(Cut(Xor(Shl(Neg(Not(n))))))));
    static int Step8(int n) => Add(Xor(Shr(Not(Neg(Mul(Cut(Shl(n))))))));
    static int Step9(int n) => Neg(Add(Xor(Shl(Not(Shr(Mul(Cut(n))))))));
    static int Step10(int n) => Add(Shl(Shr(Mul(Xor(Cut(Neg(Not(n))))))));
    static int Step11(int n) => Mul(Add(Xor(Shl(Cut(Not(Neg(Shr(n))))))));
    static int Step12(int n) => Not(Shl(Xor(Add(Neg(Mul(Shr(Cut(n))))))));
    static int Step13(int n) => Mul(Cut(Xor(Shr(Neg(Add(Not(Shl(n))))))));
    static int Step14(int n) => Not(Shl(Add(Mul(Cut(Shr(Neg(Xor(n))))))));
    static int Step15(int n) => Neg(Mul(Xor(Shr(Cut(Not(Shl(Add(n))))))));

    static int Add(int n) => n + 7;
    static int Xor(int n) => n ^ 0x5a5a;
    static int Mul(int n) => n * 31;
    static int Shl(int n) => n << 3;
    static int Shr(int n) => n >> 1;
    static int Not(int n) => ~n;
    static int Neg(int n) => -n;
    static int Cut(int n) => (short)n;
}
