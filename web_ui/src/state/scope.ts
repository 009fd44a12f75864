/** Changes to what part of the profile is shown, and in what shape. */

import type { Question, Scope, ScopeFacts } from "../data/answers";
import { canAnswer, exportedStart } from "../data/exported";
import type { Route } from "./link";
import { navigate, route } from "./route";

/** What no longer applies once the tree is another. The selection stays, and is opened up to. */
export const FRESH_TREE: Route = {
  open: undefined,
  callersOpen: undefined,
  searchOpen: undefined,
  chains: undefined,
  flameZoom: undefined,
  flameAnchor: undefined,
};
export const NO_SELECTION: Route = {
  function: undefined,
  line: undefined,
  node: undefined,
  callersNode: undefined,
};
export const ALL_TIME: Scope = { range: undefined, section: undefined, occurrence: undefined };

export function scopeOf(state: Route): Question {
  const { base, swapped, range, section, occurrence, thread, steps, raw, libraries } = state;
  const taken = steps?.length ? steps : undefined;
  // The other views are of time.
  const isMeasured = base !== undefined || state.tab === "tree" || state.tab === "flame";
  const measure = isMeasured ? state.measure : undefined;
  const shape = { steps: taken, raw: measure ? undefined : raw, libraries, measure };
  return { base, swapped, range, section, occurrence, thread, ...shape };
}

/** All that a comparison's verdict and its numbering of functions depend on. */
export function comparisonOf({ base, swapped, section, occurrence }: Route): Question {
  return { base, swapped, section, occurrence };
}

export function changeScope(change: Route): void {
  navigate({ ...FRESH_TREE, ...change });
}

/** False in an exported page that does not hold that tree. */
export function canScope(change: Scope): boolean {
  return canAnswer("scope", { ...scopeOf(route.value), ...change });
}

/** Selects a function. Each tree keeps its selected row only if that is of the same function. */
export function choosing(id: number | undefined): Route {
  return id === route.peek().function ? {} : { ...NO_SELECTION, function: id };
}

/** Opens the call tree at the function's heaviest path. */
export function showFunction(id: number, change: Route = {}): void {
  changeScope({ ...NO_SELECTION, tab: "tree", view: undefined, search: undefined, function: id, ...change });
}

/** Opens the call tree of a section or a range. */
export function showTime(time: Scope): void {
  changeScope({ ...NO_SELECTION, ...ALL_TIME, ...time, tab: "tree", view: undefined, zoom: undefined });
}

export function stepsWith(step: string): readonly string[] {
  return [...(route.value.steps ?? []).filter((other) => other !== step), step];
}

export function addStep(step: string, change: Route = {}): void {
  const steps = stepsWith(step);
  if (canScope({ steps })) changeScope({ steps, node: undefined, callersNode: undefined, ...change });
}

/** With no replacement, removes it. */
export function replaceStep(step: string, ...replacement: string[]): void {
  changeScope({ steps: route.value.steps?.flatMap((other) => (other === step ? replacement : [other])) });
}

export function toggleRecursion(): void {
  if (route.value.steps?.includes("collapse")) replaceStep("collapse");
  else addStep("collapse");
}

/** An earlier link can have folding as one of its steps. */
export const isFolded = (scope: ScopeFacts): boolean =>
  scope.is_folded || (route.value.steps?.includes("fold") ?? false);

/** The scope with libraries the other way. */
export function refolded(scope: ScopeFacts): Scope {
  const folds = !isFolded(scope);
  return {
    libraries: folds === scope.folds_by_default ? undefined : folds ? "folded" : "shown",
    steps: route.value.steps?.filter((step) => step !== "fold"),
  };
}

export function toggleLibraries(scope: ScopeFacts): void {
  if (canScope(refolded(scope))) changeScope(refolded(scope));
}

/** On the selected call path where there is one, else on every call of the function. */
export function focusStep({ tab, view = "top-down", node, function: id }: Route): string {
  const hasPath = node !== undefined && (tab === "flame" || (tab === "tree" && view === "top-down"));
  return hasPath ? `focus:${node}:${id}` : `focus-function:${id}`;
}

/** A comparison numbers the functions of each section anew, so nothing that names one can stay. */
export function pickTime(time: Scope): void {
  const isComparison = route.value.base !== undefined;
  changeScope({
    ...ALL_TIME,
    ...time,
    zoom: undefined,
    ...(isComparison && { ...NO_SELECTION, steps: undefined }),
  });
}

export function clearScope(): void {
  const whole = {
    ...ALL_TIME,
    thread: undefined,
    steps: undefined,
    raw: undefined,
    measure: undefined,
    ...exportedStart,
  };
  const renumbers = route.value.base !== undefined && route.value.section !== whole.section;
  changeScope({ ...whole, ...(renumbers && NO_SELECTION), libraries: undefined });
}
