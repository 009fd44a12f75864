// Gives a frame to each call between JavaScript and C#, by wrapping the few functions that all of them pass.
import type { Session } from "../../session";
import { EXPORT_WRAPPER } from "./csharp_names";
import type { MonoRuntime } from "./mono_runtime";

type Crossing = (...args: number[]) => unknown;
type Functions = Record<string, unknown>;

const TO_JS = ".NET → JS";
const TO_DOTNET = "JS → .NET";
const RUNTIME_OWN = "INTERNAL.";
const FRAMEWORK_OWN = /^(?:INTERNAL|Blazor\._internal|DefaultWebAssemblyJSRuntime)\./;
// Blazor sends all its calls through these. The value is the position of the identifier among the arguments.
const BLAZOR_CHANNELS = new Map([
  ["Blazor._internal.invokeJSJson", 0],
  ["DefaultWebAssemblyJSRuntime.InvokeDotNet", 1],
  ["DefaultWebAssemblyJSRuntime.BeginInvokeDotNet", 2],
]);
// The arguments lie in slots, after one for an exception and one for the result. A slot that holds a
// string starts with the pointer to it, and its type is 0 for null.
const FIRST_ARGUMENT_SLOT = 2;
const SLOT_TYPE = 12;
// From .NET 9 on, a JSImport's signature says where in it the name is.
const Signature = { handle: 8, nameOffset: 16, nameBytes: 20 } as const;

export class Interop {
  private readonly importNames = new Map<number, string>();
  private readonly exportNames = new Map<number, string | undefined>();
  private readonly functionIds = new Map<string, number>();
  private slotSize = 0;
  private mono: MonoRuntime | undefined;

  constructor(private readonly session: Session) {
    session.on("filter", () => this.functionIds.clear());
  }

  /** Replacements for some of the runtime's imports. They only pass calls on until `start`. */
  imports(env: Functions): Functions {
    const calling = (original: Crossing) =>
      this.framed(original, TO_JS, (_, handle) => this.importNames.get(handle));
    return wrapPresent(env, {
      mono_wasm_bind_js_function: (original) =>
        this.binding(original, 16, (mono, [name = 0, _module, _signature, handle = 0]) => [
          mono.word(handle),
          mono.text(mono.word(name)),
        ]),
      mono_wasm_invoke_import: calling,
      mono_wasm_bind_js_import_ST: (original) =>
        this.binding(original, 32, (mono, [signature = 0]) => {
          const field = (offset: number) => mono.word(signature + offset);
          const name = mono.utf16(signature + field(Signature.nameOffset), field(Signature.nameBytes));
          return [field(Signature.handle), name];
        }),
      mono_wasm_invoke_jsimport_ST: calling,
    });
  }

  exports(exports: Functions): Functions {
    const calling = (original: Crossing) =>
      this.framed(original, TO_DOTNET, (mono, method) => this.exportName(mono, method));
    return wrapPresent(exports, {
      mono_wasm_invoke_method_bound: calling,
      mono_wasm_invoke_jsexport: calling,
    });
  }

  start(mono: MonoRuntime): void {
    this.mono = mono;
  }

  private binding(
    original: Crossing,
    slotSize: number,
    read: (mono: MonoRuntime, args: number[]) => [handle: number, name: string | undefined],
  ): Crossing {
    this.slotSize = slotSize;
    return (...args) => {
      const result = original(...args);
      const [handle, name] = this.mono ? read(this.mono, args) : [];
      if (handle !== undefined && name) this.importNames.set(handle, name);
      return result;
    };
  }

  /** `original` takes what to call, and then a pointer to the argument slots. */
  private framed(
    original: Crossing,
    direction: string,
    nameOf: (mono: MonoRuntime, target: number) => string | undefined,
  ): Crossing {
    return (...args) => {
      const { mono, session } = this;
      const [target = 0, slots = 0] = args;
      const name = mono && !session.stopped && nameOf(mono, target);
      const functionId = name && this.functionOf(direction, this.identifier(mono, name, slots));
      if (!functionId) return original(...args);
      session.recorder.enter(functionId);
      try {
        return original(...args);
      } finally {
        session.recorder.leave(functionId);
      }
    };
  }

  /** Nothing for the runtime's own entry points, such as the one that completes a task. */
  private exportName(mono: MonoRuntime, method: number): string | undefined {
    if (!this.exportNames.has(method)) {
      const name = EXPORT_WRAPPER.exec(mono.methodName(method))?.[1];
      this.exportNames.set(method, name && `${mono.classOf(method).name}.${name}`);
    }
    return this.exportNames.get(method);
  }

  private identifier(mono: MonoRuntime, name: string, slots: number): string {
    const position = BLAZOR_CHANNELS.get(name);
    if (position === undefined) return name;
    const slot = slots + (FIRST_ARGUMENT_SLOT + position) * this.slotSize;
    return (mono.bytes()[slot + SLOT_TYPE] && mono.text(mono.word(slot))) || name;
  }

  /** 0 if a rule excludes it. A filter on the app's namespace keeps these frames, since they explain it. */
  private functionOf(module: string, name: string): number {
    const key = module + name;
    let functionId = this.functionIds.get(key);
    if (functionId === undefined) {
      const { filter, functions } = this.session;
      const subject = { name, runtime: "js", module };
      const wanted = filter.verdict(subject) ?? (filter.includesByDefault || !name.startsWith(RUNTIME_OWN));
      functionId = wanted ? functions.define({ ...subject, library: FRAMEWORK_OWN.test(name) }) : 0;
      this.functionIds.set(key, functionId);
    }
    return functionId;
  }
}

function wrapPresent(
  functions: Functions,
  wrappers: Record<string, (original: Crossing) => Crossing>,
): Functions {
  const present = Object.entries(wrappers).filter(([name]) => typeof functions[name] === "function");
  return Object.fromEntries(present.map(([name, wrap]) => [name, wrap(functions[name] as Crossing)]));
}
