// `--memory`: charges each object to a frame for its type, below the method that made it.
import objectBytes from "wasm:dotnet/objects";
import * as layout from "../../assembly/dotnet/layout";
import { instantiateOwn } from "../../platform";
import { newKeySalt } from "../../recorder/key_salt";
import type { Session } from "../../session";
import { withoutProbes } from "../silence";
import { RUNTIME } from "./method_catalog";
import type { Target } from "./target";
import { className } from "./type_names";

const MODULE = "(objects)";
const RANK_EXPORT = "mono_jiterp_get_array_rank";
// It aborts the runtime for anything but an array.
const ELEMENT_SIZE_EXPORT = "mono_jiterp_get_array_element_size";
// Where each has its length, and its size with no elements. A string ends in a zero character.
const ARRAY = { lengthAt: 12, fixed: 16 };
const STRING = { lengthAt: 8, fixed: 14, element: 2 };
const BOUND_SIZE = 8;
const HEADER_SIZE = 8;
const LARGEST_INSTANCE = 1 << 28;

/** Switches Mono's allocation event on, and gives the callback for it. Nothing if the runtime has none. */
export function followObjects(session: Session, target: Target, hasCompiledCode: boolean): unknown {
  const { mono, exports } = target;
  if (hasCompiledCode) {
    session.warn("dotnet-aot-allocations");
    return undefined;
  }
  const enabled = target.layout.allocations_switch;
  if (!enabled || mono.word(enabled) > 1 || !exports[RANK_EXPORT] || !exports[ELEMENT_SIZE_EXPORT]) {
    session.warn("dotnet-allocations", { detail: "the code that reports them was not recognised" });
    return undefined;
  }
  const { recorder } = session;
  const keySalt = newKeySalt();
  const types = new Map<number, number>();

  const describeTypeOf = (object: number): number => {
    const monoClass = mono.classAt(object >>> 0);
    const describing = () => withoutProbes(() => describe(session, target, object >>> 0));
    const type =
      types.get(monoClass) ?? session.guard("Naming a .NET type", () => session.ownWork(describing));
    types.set(monoClass, type ?? 0);
    if (type) {
      recorder.bind(monoClass ^ keySalt, type);
    } else {
      mono.setWord(enabled, 0);
      session.warn("dotnet-allocations", { detail: "its classes are not laid out as expected" });
    }
    return type ?? 0;
  };

  const { onAllocation } = instantiateOwn<{ onAllocation: unknown }>(objectBytes, {
    env: { memory: mono.memory },
    recorder,
    objects: { describeTypeOf, keySalt },
  });
  mono.setWord(enabled, 1);
  session.warn("dotnet-live");
  return onAllocation;
}

/** Writes a description of the object's type. 0 if its class does not read as one. */
function describe(session: Session, target: Target, object: number): number {
  const { mono } = target;
  const { rank, instanceSize } = mono.shapeOf(mono.classAt(object));
  const isPlausible = instanceSize >= HEADER_SIZE && instanceSize <= LARGEST_INSTANCE;
  if (!isPlausible || rank !== ask(target, RANK_EXPORT, object)) return 0;
  const name = className(mono, mono.classAt(object));
  let sizes = name === "string" ? STRING : { lengthAt: 0, fixed: instanceSize, element: 0 };
  if (rank) sizes = { ...ARRAY, element: ask(target, ELEMENT_SIZE_EXPORT, object) };

  const type = mono.allocate(layout.TYPE_SIZE);
  const definition = { name: `new ${name}`, runtime: RUNTIME, module: MODULE, library: true };
  mono.setWord(type + layout.TYPE_FUNCTION, session.functions.define(definition));
  mono.setWord(type + layout.TYPE_FIXED_SIZE, sizes.fixed);
  mono.setWord(type + layout.TYPE_LENGTH_AT, sizes.lengthAt);
  mono.setWord(type + layout.TYPE_ELEMENT_SIZE, sizes.element);
  mono.setWord(type + layout.TYPE_BOUNDS_SIZE, rank * BOUND_SIZE);
  return type;
}

/** The export takes the address for its answer, and that of a reference to the object. */
function ask({ mono, exports }: Target, question: string, object: number): number {
  const slot = mono.allocate(4);
  mono.setWord(slot, object);
  (exports[question] as (answerAt: number, objectAt: number) => number)(slot, slot);
  const answer = mono.word(slot);
  mono.free(slot);
  return answer;
}
