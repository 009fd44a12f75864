// CPython's C API, called through Pyodide's exports. Objects are addresses.
import { withoutProbes } from "../silence";

type CFunction = (...args: number[]) => number;

const PY_EVAL_INPUT = 258;
const PY_FILE_INPUT = 257;
const METH_FASTCALL_KEYWORDS = 0x82;
const VECTORCALL_FIELD = 24;
// A PyMethodDef is four words: name, function, flags, documentation.
const METHOD_DEF_SIZE = 16;

export const REQUIRED_EXPORTS = [
  "PyBytes_AsString",
  "PyBytes_Size",
  "PyCFunction_NewEx",
  "PyCode_Addr2Line",
  "PyCode_AddWatcher",
  "PyCode_ClearWatcher",
  "PyCode_GetCode",
  "PyDict_GetItemString",
  "PyErr_Clear",
  "PyErr_GetRaisedException",
  "PyErr_SetInterrupt",
  "PyEval_EvalCode",
  "PyEval_GetFrame",
  "PyEval_GetGlobals",
  "PyFloat_FromDouble",
  "PyFrame_GetBack",
  "PyFrame_GetCode",
  "PyFrame_GetGenerator",
  "PyFrame_GetLasti",
  "PyFunction_GetCode",
  "PyGC_Disable",
  "PyGC_Enable",
  "PyImport_AddModule",
  "PyLong_AsLong",
  "PyMem_GetAllocator",
  "PyMem_SetAllocator",
  "PyModule_GetDict",
  "PyObject_GetAttrString",
  "PyObject_Repr",
  "PyObject_Str",
  "PyObject_Vectorcall",
  "PyThreadState_EnterTracing",
  "PyThreadState_Get",
  "PyThreadState_LeaveTracing",
  "PyUnicode_AsEncodedString",
  "PyUnicode_FromString",
  "PyUnstable_InterpreterFrame_GetLasti",
  "PyVectorcall_Function",
  "Py_CompileString",
  "Py_DecRef",
  "Py_GetVersion",
  "Py_IncRef",
  "Py_IsInitialized",
  "free",
  "malloc",
] as const;

export type CExports = Record<(typeof REQUIRED_EXPORTS)[number], CFunction>;

// A variable: while it is 0, Python does not look at the app's interrupt buffer.
export const POLLS_INTERRUPTS = "Py_EMSCRIPTEN_SIGNAL_HANDLING";
// The app may replace any built-in, and its replacement must not run for the profiler.
const OWN_BUILTINS = "__builtins__ = dict(vars(__import__('builtins')))";

const encoder = new TextEncoder();
const decoder = new TextDecoder();

export class CApi {
  private readonly constants = new Map<string, number>();

  constructor(
    readonly c: CExports,
    readonly memory: WebAssembly.Memory,
    private readonly table: WebAssembly.Table,
    /** The address of POLLS_INTERRUPTS. */
    private readonly pollsInterrupts: number,
  ) {}

  word(address: number): number {
    return new DataView(this.memory.buffer).getInt32(address >>> 0, true);
  }

  words(address: number, count: number): number[] {
    return [...new Int32Array(this.memory.buffer, address >>> 0, count)];
  }

  private setWord(address: number, value: number): void {
    new DataView(this.memory.buffer).setInt32(address >>> 0, value, true);
  }

  /** False once the app has shut Python down. */
  isRunning(): boolean {
    return this.c.Py_IsInitialized() !== 0;
  }

  /** `str(object)`. A lone surrogate is spelled out. */
  text(object: number): string {
    const { c } = this;
    const bytes = this.using(
      this.unobserved(() => c.PyObject_Str(object)),
      (text) => c.PyUnicode_AsEncodedString(text, this.constant("utf-8"), this.constant("backslashreplace")),
    );
    return this.using(bytes, () => {
      const [start, length] = [c.PyBytes_AsString(bytes) >>> 0, c.PyBytes_Size(bytes)];
      return decoder.decode(new Uint8Array(this.memory.buffer, start, length).slice());
    });
  }

  attributeText(object: number, name: string): string {
    return this.using(this.c.PyObject_GetAttrString(object, this.constant(name)), (value) =>
      this.text(value),
    );
  }

  /** A global variable of the running frame, as text. */
  globalText(name: string): string | undefined {
    const globals = this.c.PyEval_GetGlobals();
    const value = globals && this.c.PyDict_GetItemString(globals, this.constant(name));
    return value ? this.text(value) : undefined;
  }

  /** Run `source` as a new module, and return its globals. */
  loadModule(name: string, source: string): number {
    const globals = this.c.PyModule_GetDict(this.checked(this.c.PyImport_AddModule(this.constant(name))));
    for (const text of [OWN_BUILTINS, source])
      this.c.Py_DecRef(this.run(text, `<${name}>`, PY_FILE_INPUT, globals));
    return globals;
  }

  /** A new reference to the value of an expression. */
  evaluate(expression: string, globals: number): number {
    return this.run(expression, "<wasmscope>", PY_EVAL_INPUT, globals);
  }

  /** Call a function of a loaded module, unseen by any profiler. Gives `str` of the result. */
  call(globals: number, name: string, ...args: (number | string)[]): string {
    return withoutProbes(() => this.vectorcall(globals, name, args));
  }

  /** As `call`, for what can be done without: Python code cannot run at the recursion limit. */
  tryCall(globals: number, name: string, ...args: (number | string)[]): string | undefined {
    return unlessRaised(() => this.call(globals, name, ...args));
  }

  /** The same for any callable, and a vector of arguments. */
  tryCallObject(callable: number, args: number, count: number): void {
    const call = () => this.unobserved(() => this.c.PyObject_Vectorcall(callable, args, count, 0));
    unlessRaised(() => withoutProbes(() => this.c.Py_DecRef(this.checked(call()))));
  }

  private vectorcall(globals: number, name: string, args: (number | string)[]): string {
    const { c } = this;
    const objects = args.map((arg) => {
      if (typeof arg === "string") return this.withString(arg, c.PyUnicode_FromString);
      c.Py_IncRef(arg);
      return arg;
    });
    const vector = this.allocate(new Int32Array([...objects, 0]));
    try {
      const callable = c.PyDict_GetItemString(globals, this.constant(name));
      const result = this.unobserved(() => c.PyObject_Vectorcall(callable, vector, args.length, 0));
      return this.using(result, () => this.text(result));
    } finally {
      for (const object of objects) c.Py_DecRef(object);
      c.free(vector);
    }
  }

  functionAt(pointer: number): unknown {
    return this.table.get(pointer);
  }

  /** The C function pointer of a wasm function. */
  pointerTo(wasmFunction: unknown): number {
    const index = this.table.grow(1);
    this.table.set(index, wasmFunction);
    return index;
  }

  /**
   * A Python callable for a wasm function of the form (self, args, count, keywords) -> object.
   * CPython calls it directly, with no recursion check, trampoline or other C frame in between.
   */
  newFunction(name: string, wasmFunction: unknown): number {
    const pointer = this.pointerTo(wasmFunction);
    const definition = new Int32Array(METHOD_DEF_SIZE / 4);
    definition.set([this.constant(name), pointer, METH_FASTCALL_KEYWORDS]);
    const object = this.checked(this.c.PyCFunction_NewEx(this.allocate(definition), 0, 0));
    if (this.word(object + VECTORCALL_FIELD) === this.c.PyVectorcall_Function(object)) {
      this.setWord(object + VECTORCALL_FIELD, pointer);
    }
    return object;
  }

  version(): string {
    const start = this.c.Py_GetVersion() >>> 0;
    return decoder.decode(new Uint8Array(this.memory.buffer, start, 16).slice()).split(" ")[0] ?? "";
  }

  private run(source: string, file: string, mode: number, globals: number): number {
    const code = this.withString(source, (text) => this.c.Py_CompileString(text, this.constant(file), mode));
    return this.using(code, () =>
      this.checked(this.unobserved(() => this.c.PyEval_EvalCode(code, globals, globals))),
    );
  }

  // The collector is off too: a finalizer of the app's that ran in here would go uncounted. An
  // interrupt stays in the app's buffer until the app's own code finds it; even `str` looks there.
  private unobserved(action: () => number): number {
    const thread = this.c.PyThreadState_Get();
    const collecting = this.c.PyGC_Disable();
    const polling = this.word(this.pollsInterrupts);
    this.setWord(this.pollsInterrupts, 0);
    this.c.PyThreadState_EnterTracing(thread);
    try {
      return action();
    } finally {
      this.c.PyThreadState_LeaveTracing(thread);
      this.setWord(this.pollsInterrupts, polling);
      if (collecting) this.c.PyGC_Enable();
    }
  }

  private using<Result>(newReference: number, use: (object: number) => Result): Result {
    this.checked(newReference);
    try {
      return use(newReference);
    } finally {
      this.c.Py_DecRef(newReference);
    }
  }

  /** Turns a Python exception into a JavaScript one, leaving none pending. */
  private checked(object: number): number {
    if (object) return object;
    const exception = this.c.PyErr_GetRaisedException();
    const description = exception ? this.unobserved(() => this.c.PyObject_Repr(exception)) : 0;
    this.c.Py_DecRef(exception);
    this.c.PyErr_Clear();
    const message = description ? this.using(description, () => this.text(description)) : "an unknown error";
    // The interrupt was meant for the app.
    if (message.startsWith("KeyboardInterrupt")) this.c.PyErr_SetInterrupt();
    throw new PythonError(message);
  }

  private constant(text: string): number {
    const address = this.constants.get(text) ?? this.allocate(encoder.encode(`${text}\0`));
    this.constants.set(text, address);
    return address;
  }

  private withString(text: string, use: (address: number) => number): number {
    const address = this.allocate(encoder.encode(`${text}\0`));
    try {
      return use(address);
    } finally {
      this.c.free(address);
    }
  }

  allocate(data: Uint8Array | Int32Array): number {
    const address = this.c.malloc(data.byteLength) >>> 0;
    if (!address) throw new Error("Pyodide is out of memory");
    new Uint8Array(this.memory.buffer).set(new Uint8Array(data.buffer), address);
    return address;
  }
}

class PythonError extends Error {}

function unlessRaised<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof PythonError) return undefined;
    throw error;
  }
}
