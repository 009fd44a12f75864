/** Gets answers, from the collector or from the exported page, and keeps the last few. */

import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Answers, Question } from "./answers";
import { asFailure, type Failure, profilePath, send, unreachable } from "./collector";
import { exportedAnswer, isExport, keyOf } from "./exported";
import { decode } from "./wire";

const ANSWERS_KEPT = 10;
const kept = new Map<string, { version: string; answer: Promise<unknown> }>();
let inFlight = 0;

export const isWaiting = (): boolean => inFlight > 0;

export async function ask<Name extends keyof Answers>(
  id: string,
  name: Name,
  question: Question,
): Promise<Answers[Name]> {
  inFlight++;
  try {
    const buffer = isExport
      ? await exportedAnswer(name, question)
      : await (await send("POST", `internal/${profilePath(id)}/answers/${name}`, question)).arrayBuffer();
    return decode(buffer) as Answers[Name];
  } finally {
    inFlight--;
  }
}

function recall(key: string, version: string, load: () => Promise<unknown>): Promise<unknown> {
  const found = kept.get(key);
  const entry = found?.version === version ? found : { version, answer: load() };
  entry.answer.catch(() => kept.delete(key));
  kept.delete(key);
  kept.set(key, entry);
  for (const oldest of [...kept.keys()].slice(0, -ANSWERS_KEPT)) kept.delete(oldest);
  return entry.answer;
}

export interface Asked<Answer> {
  /** The latest answer, which stays until the next one is here. */
  data?: Answer;
  /** The question that `data` answers. */
  question?: Question;
  failure?: Failure;
  /** The question has changed since. A newer version of the profile does not count. */
  stale: boolean;
}

/** One request at a time, so that fast zooming or a growing profile cannot queue up work. */
export function useAnswerOf<Name extends keyof Answers>(
  id: string,
  version: string,
  name: Name,
  question: Question | undefined,
): Asked<Answers[Name]> {
  const [state, setState] = useState<Omit<Asked<Answers[Name]>, "stale"> & { key?: string }>({});
  const key = question && (isExport ? keyOf(name, question) : JSON.stringify([id, name, question]));
  const queue = useRef<{ busy?: boolean; next?: () => Promise<void> }>({}).current;
  const reachable = !unreachable.value;

  useLayoutEffect(() => {
    if (!question || !key || !reachable) return;
    const load = () => ask(id, name, question);
    queue.next = async () => {
      try {
        const data = await (question.window && !isExport ? load() : recall(key, version, load));
        setState({ data: data as Answers[Name], question, key });
      } catch (error) {
        const failure = asFailure(error);
        if (failure.kind !== "unreachable") setState({ failure, key });
      }
    };
    if (!queue.busy) void drain(queue);
    return () => {
      queue.next = undefined;
    };
  }, [key, version, reachable]);

  const stale = state.key !== key;
  return { ...state, failure: stale ? undefined : state.failure, stale };
}

async function drain(queue: { busy?: boolean; next?: () => Promise<void> }): Promise<void> {
  queue.busy = true;
  for (let task = queue.next; task; task = queue.next) {
    queue.next = undefined;
    await task();
  }
  queue.busy = false;
}
