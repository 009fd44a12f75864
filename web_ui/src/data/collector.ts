/** Requests to the collector that served this page. */

import { signal } from "@preact/signals";
import type { Filter } from "./answers";

export interface CollectorFacts {
  only: string | null;
  editable: boolean;
  /** Its address from this page, with any token. Null if nothing can be recorded here. */
  shim: string | null;
  formats: { name: string; description: string; runtime: string | null }[];
}

export interface Run {
  id: string;
  label: string;
  url: string;
  series: [app: string, label: string];
  commit: string | null;
  started_at: string;
  state: "complete" | "incomplete" | "recording" | "unfinished";
  end_reason: string;
  duration_ms: number;
  calls: number;
  busy_ms: number;
  longest_task_ms: number;
  peak_memory_bytes: number | null;
  size_bytes: number;
  outliers: string[];
}

export interface Listing {
  profiles: Run[];
  unreadable: string[];
}

export class Failure extends Error {
  constructor(
    readonly kind: "unreachable" | "missing" | "refused" | "not-exported",
    message: string,
  ) {
    super(message);
  }
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure("refused", String(error));
}

export const unreachable = signal(false);
export const facts = signal<CollectorFacts>({ only: null, editable: false, shim: null, formats: [] });

export async function send(method: string, path: string, body?: object): Promise<Response> {
  const isFile = body instanceof Blob;
  const response = await fetch(`api/${path}`, {
    method,
    headers: body && { "Content-Type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  }).catch(() => undefined);
  unreachable.value = !response;
  if (!response) {
    throw new Failure(
      "unreachable",
      "The collector does not answer. Start it again, and this page carries on.",
    );
  }
  if (response.ok) return response;
  const explained: { error?: string } = await response.json().catch(() => ({}));
  throw new Failure(
    response.status === 404 ? "missing" : "refused",
    explained.error ?? `The collector answered with status ${response.status}. Its terminal may say why.`,
  );
}

export const profilePath = (id: string): string => `profiles/${encodeURIComponent(id)}`;

export async function loadFacts(): Promise<void> {
  facts.value = await (await send("GET", "internal/collector")).json();
}

export async function listProfiles(): Promise<Listing> {
  return (await send("GET", "profiles")).json();
}

export async function uploadProfile(file: File): Promise<string> {
  const response = await send("POST", `internal/profiles?name=${encodeURIComponent(file.name)}`, file);
  return (await response.json()).id;
}

export const renameProfile = (id: string, label: string) =>
  send("PUT", `internal/${profilePath(id)}/label`, { label });

export const deleteProfile = (id: string) => send("DELETE", `internal/${profilePath(id)}`);

export const setRecording = (id: string, on: boolean) =>
  send("POST", `internal/${profilePath(id)}/${on ? "start" : "stop"}`, {});

export const setFilters = (id: string, filters: Filter[]) =>
  send("PUT", `internal/${profilePath(id)}/filters`, { filters });

/** A sentence for each pattern that matches none of the functions recorded so far. */
export async function checkFilters(id: string, filters: Filter[]): Promise<string[]> {
  return (await (await send("POST", `internal/${profilePath(id)}/filters/check`, { filters })).json())
    .unmatched;
}
