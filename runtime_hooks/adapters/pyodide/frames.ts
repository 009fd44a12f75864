// What is read from Python's running frames.
import { LINES_KEY } from "../../assembly/pyodide/verdicts";
import type { Recorder } from "../../recorder/recorder";
import { withoutProbes } from "../silence";
import type { CApi } from "./c_api";

// On wasm32. An object begins with a reference count and a type. A frame object goes on with `f_back`, and
// then the interpreter's frame: its code, the frame before, and its function, with tags in the low bits.
const OBJECT_TYPE = 4;
const INTERPRETER_FRAME = 12;
const FRAME_FUNCTION = 8;
const TAG_BITS = 3;
const INSTRUCTION_BYTES = 2;
const THREAD_STATE_WORDS = 32;

/** While Python runs. See `frameOffset` in assembly/pyodide/allocator.ts. */
export function locateRunningFrame(
  python: CApi,
): { frameOffset: number; isFrameIndirect: number } | undefined {
  const frame = follow(python, python.c.PyEval_GetFrame(), INTERPRETER_FRAME);
  const words = python.words(python.c.PyThreadState_Get(), THREAD_STATE_WORDS);
  const isFrameIndirect = !words.includes(frame);
  const at = words.findIndex((word) => (isFrameIndirect ? follow(python, word, 0) : word) === frame);
  return frame && at >= 0 ? { frameOffset: 4 * at, isFrameIndirect: Number(isFrameIndirect) } : undefined;
}

/** 0 if `address` is no pointer. */
function follow(python: CApi, address: number, offset: number): number {
  const isInside = address && (address >>> 0) + offset + 4 <= python.memory.buffer.byteLength;
  return isInside ? python.word(address + offset) : 0;
}

/** The function object that runs `code` in the current frame. CPython has no way to ask for it. */
export function runningFunction(python: CApi, code: number, functionType: number): number | undefined {
  const { c } = python;
  const found =
    follow(python, follow(python, c.PyEval_GetFrame(), INTERPRETER_FRAME), FRAME_FUNCTION) & ~TAG_BITS;
  return follow(python, found, OBJECT_TYPE) === functionType && c.PyFunction_GetCode(found) === code
    ? found
    : undefined;
}

/**
 * An exception that is thrown into a coroutine, as on cancelling it, goes straight to the innermost one that
 * it awaits. The others are on Python's stack meanwhile, but raise no event, so they are put on ours here.
 */
export class Delegators {
  private readonly entered: { code: number; level: number; count: number }[] = [];

  constructor(
    private readonly python: CApi,
    private readonly probes: Recorder,
    private readonly keySalt: number,
    /** From `delegation_opcodes` in monitor.py. */
    private readonly opcodes: number[],
  ) {}

  /** Before `code` is resumed by a throw. Both give the code whose leaving is to be told, or 0. */
  enter(code: number): number {
    const { probes, keySalt } = this;
    const level = probes.depth();
    for (const [waiting, offset] of withoutProbes(() => this.find())) {
      const functionId = probes.lookup(waiting ^ keySalt);
      if (functionId > 0) probes.restore(functionId, false);
      if (probes.lookup((waiting + LINES_KEY) ^ keySalt) <= 0) continue;
      probes.resumeLine(
        functionId,
        withoutProbes(() => this.python.c.PyCode_Addr2Line(waiting, offset)),
      );
    }
    if (probes.depth() > level) this.entered.push({ code, level, count: probes.depth() - level });
    return this.entered.at(-1)?.code ?? 0;
  }

  leave(): number {
    const last = this.entered.at(-1);
    if (last && this.probes.depth() <= last.level + last.count) {
      this.entered.pop();
      this.probes.unwindTo(last.level);
    }
    return this.entered.at(-1)?.code ?? 0;
  }

  /** When the stack is known to be empty. */
  forget(): void {
    this.entered.length = 0;
  }

  /** Outermost first. Each object that is released here is still held by its frame. */
  private find(): [code: number, offset: number][] {
    const { c } = this.python;
    const held = (object: number) => {
      c.Py_DecRef(object);
      return object;
    };
    const found: [number, number][] = [];
    for (let frame = c.PyEval_GetFrame(); frame; ) {
      frame = held(c.PyFrame_GetBack(frame));
      if (!frame || !held(c.PyFrame_GetGenerator(frame))) break;
      const code = held(c.PyFrame_GetCode(frame));
      const instructions = held(c.PyCode_GetCode(code));
      const at = (c.PyBytes_AsString(instructions) >>> 0) + c.PyFrame_GetLasti(frame);
      const bytes = new Uint8Array(this.python.memory.buffer);
      if (!this.opcodes.every((opcode, back) => bytes[at - back * INSTRUCTION_BYTES] === opcode)) break;
      found.push([code, c.PyFrame_GetLasti(frame)]);
    }
    return found.reverse();
  }
}
