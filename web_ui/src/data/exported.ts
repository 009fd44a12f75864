/** The answers that collector/present/views/offline.py worked out, and an export put into this page. */

import type { Question } from "./answers";
import { Failure } from "./collector";

interface Contents {
  id: string;
  /** What the page opens on, and all that it holds. Null for what is not narrowed. */
  start?: Record<string, unknown>;
  /** The metric of memory that it opens with. */
  measure: string | null;
  /** Each question with its place in `answers`. */
  questions: [name: string, question: Question, answer: number][];
  /** Gzipped, in base64. */
  answers: string[];
}

export const NEEDS_COLLECTOR = "This needs the profile itself: open its .wprof file with `collector view`.";

const element = document.getElementById("exported-profile");
const contents: Contents | undefined = element ? JSON.parse(element.textContent ?? "") : undefined;
element?.remove();
const places = new Map(contents?.questions.map(([name, question, place]) => [keyOf(name, question), place]));

/** Undefined in a page that a collector serves. */
export const exportedId = contents?.id;
export const exportedMeasure = contents?.measure ?? undefined;
export const isExport = contents !== undefined;

export const exportedStart: Question | undefined =
  contents && Object.fromEntries(Object.entries(contents.start ?? {}).filter(([, value]) => value !== null));

/** Leaves out what only limits the size of an answer, since an exported answer holds it all. */
export function keyOf(name: string, question: Question): string {
  const { subject, range, section, occurrence, thread, steps, raw, libraries, measure } = question;
  if (name === "timeline") return name;
  const scope = [range, section, occurrence, thread, steps ?? [], raw ?? false, libraries, measure];
  return JSON.stringify([name, subject ?? "", ...scope]);
}

export function canAnswer(name: string, question: Question): boolean {
  return !isExport || places.has(keyOf(name, question));
}

export async function exportedAnswer(name: string, question: Question): Promise<ArrayBuffer> {
  const text = contents?.answers[places.get(keyOf(name, question)) ?? -1];
  if (text === undefined) throw new Failure("not-exported", NEEDS_COLLECTOR);
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let place = 0; place < bytes.length; place++) bytes[place] = binary.charCodeAt(place);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}
