/** Changes to what part of the profile is shown, and in what shape. */

import type { Question, Scope } from "../data/answers";
import { canAnswer } from "../data/exported";
import { navigate, type Route, route } from "./route";

/** What no longer applies once the tree is another. */
export const FRESH_TREE: Route = { open: undefined, chains: undefined, flameZoom: undefined };

export function scopeOf({ base, range, section, thread, steps, raw }: Route): Question {
  return { base, range, section, thread, steps: steps?.length ? steps : undefined, raw };
}

export function changeScope(change: Route): void {
  navigate({ ...FRESH_TREE, ...change });
}

/** False in an exported page that does not hold that tree. */
export function canScope(change: Scope): boolean {
  return canAnswer("tree", { ...scopeOf(route.value), ...change, subject: "top-down" });
}

export function stepsWith(step: string): readonly string[] {
  return [...(route.value.steps ?? []).filter((other) => other !== step), step];
}

export function addStep(step: string, change: Route = {}): void {
  const steps = stepsWith(step);
  if (canScope({ steps })) changeScope({ steps, node: undefined, ...change });
}

/** A later focus goes too, as it names a node of the tree that this step made. */
export function removeStep(step: string): void {
  const steps = route.value.steps ?? [];
  const place = steps.indexOf(step);
  changeScope({
    steps: steps.filter((other, index) => index < place || (index > place && !other.startsWith("focus:"))),
  });
}

export function toggleStep(step: "fold" | "collapse"): void {
  if (route.value.steps?.includes(step)) removeStep(step);
  else addStep(step);
}

/** On the selected call path where there is one, else on every call of the function. */
export function focusStep({ tab, view = "top-down", node, function: id }: Route): string {
  const hasPath = node !== undefined && (tab === "flame" || (tab === "tree" && view === "top-down"));
  return hasPath ? `focus:${node}:${id}` : `focus-function:${id}`;
}

export function clearScope(): void {
  changeScope({ range: undefined, section: undefined, thread: undefined, steps: undefined, raw: undefined });
}
