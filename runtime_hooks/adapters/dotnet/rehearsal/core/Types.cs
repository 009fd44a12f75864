// Stands for the runtime's core library while Loops.cs is compiled. A trimmed app may lack System.Runtime.
namespace System
{
    public class Object { }
    public abstract class ValueType { }
    public abstract class Enum : ValueType { }
    public abstract class Attribute { }
    public sealed class String { }
    public struct Void { }
    public struct Boolean { }
    public struct Int16 { }
    public struct Int32 { }
    public struct Int64 { }
    public struct IntPtr { }
}
