/** What is open and selected in the call tree, and the ways to change that. */

import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { at, type Tree } from "../data/answers";
import { Failure } from "../data/collector";
import { isExport, NEEDS_COLLECTOR } from "../data/exported";
import type { FunctionTable } from "../data/function_table";
import { reportProblem } from "../parts/Alerts";
import { useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { choosing } from "../state/scope";
import { weightOf } from "./columns";
import { heaviest, type Matches, NONE, Outline } from "./outline";

const MATCHES_OPENED = 30;
const MOST_OPENED_AT_ONCE = 2000;
const NO_KEYS: readonly number[] = [];

export interface Navigation {
  outline: Outline;
  matches?: Matches;
  open: ReadonlySet<number>;
  selected: number;
  /** An open node's callers are on their way. */
  isLoading: boolean;
  /** The row to bring into view first, and a value that changes when it should be brought there again. */
  landing: { key: number };
  select(node: number): void;
  setOpen(node: number, open: boolean): void;
  openAll(node: number): void;
  followHotPath(): void;
  nextMatch(step: 1 | -1): void;
}

/** `identity` changes when the tree is another, but not when a recording grows. */
export function useNavigation(tree: Tree, identity: string): Navigation {
  const { search, functions } = useProfile();
  const state = route.value;
  // Each tree has its own fields, so that looking at one leaves the others as they were.
  const nodeField = tree.view === "top-down" ? "node" : "callersNode";
  const openField = search.matches ? "searchOpen" : tree.view === "top-down" ? "open" : "callersOpen";
  const isFlat = tree.view === "flat";
  const nodeKey = isFlat ? state.function : state[nodeField];
  const chosenOpen = isFlat ? NO_KEYS : state[openField];
  const outline = useMemo(() => new Outline(tree), [tree]);
  const matches = useMemo(() => search.matches && outline.match(search.matches), [outline, search]);
  const weight = useMemo(() => weightOf(tree), [tree]);
  const ranked = useMemo(() => ({ nodes: undefined as Int32Array | undefined }), [matches]);
  // A row of the flat view stays selected when its panel is closed.
  const lastKey = useRef(nodeKey);
  if (!isFlat || nodeKey !== undefined) lastKey.current = nodeKey;
  const [selected = NONE] = lastKey.current === undefined ? [] : outline.nodesOf([lastKey.current]);

  // Chosen once, so that a tree that is still being recorded does not rearrange itself.
  const landing = useMemo(() => {
    let targets = matches ? heaviest(matches.nodes, MATCHES_OPENED, weight) : [selected];
    if (!matches && selected === NONE) {
      const place = usualPlace(outline, state.function, weight);
      targets = [state.function === undefined ? outOfLibraries(outline, place, functions) : place];
    }
    // A focus is for seeing what lies below.
    const isFocused = tree.view === "top-down" && state.steps?.at(-1)?.startsWith("focus");
    if (isFocused && !matches) targets.push(outline.hotPathEnd(NONE, weight));
    const open = outline.deepestKeys(outline.withAncestors(targets.map((node) => outline.parent(node))));
    const [first = NONE] = selected === NONE || (matches && chosenOpen === undefined) ? targets : [selected];
    return { open, key: first === NONE ? NONE : outline.keyOf(first) };
  }, [identity, state.search, state.regex, chosenOpen === undefined && selected === NONE && state.function]);

  const openKeys = chosenOpen ?? landing.open;
  const open = useMemo(() => outline.withAncestors(outline.nodesOf(openKeys)), [outline, openKeys]);

  const selectWithin = (node: number, opened: Iterable<number>) => {
    const place = {
      [openField]: outline.deepestKeys(outline.withAncestors([...opened, outline.parent(node)])),
      [nodeField]: outline.keyOf(node),
    };
    adjust({ ...choosing(at(tree.function, node)), ...(!isFlat && place) });
  };
  const select = (node: number) => node !== NONE && selectWithin(node, open);

  // A function or a node that was chosen elsewhere is shown here.
  useEffect(() => {
    if (matches || isFlat) return;
    if (selected !== NONE) {
      if (outline.parent(selected) !== NONE && !open.has(outline.parent(selected))) select(selected);
    } else if (state.function !== undefined) {
      const node = usualPlace(outline, state.function, weight);
      if (node !== NONE && at(tree.function, node) === state.function) select(node);
    }
  }, [identity, state.function, nodeKey, !matches]);

  // The callers of a bottom-up node are fetched when it opens.
  const hotFrom = useRef<number | undefined>(undefined);
  const unloaded = useMemo(
    () => (isExport ? [] : [...open].filter((node) => outline.isTruncated(node))),
    [open],
  );
  useLayoutEffect(() => {
    if (unloaded.length) {
      const chains = [...(state.chains ?? []), ...unloaded.map((node) => outline.chain(node))];
      adjust({ chains: [...new Map(chains.map((chain) => [chain.join(), chain])).values()] });
    } else if (hotFrom.current !== undefined) {
      const [node = NONE] = outline.nodesOf([hotFrom.current]);
      hotFrom.current = undefined;
      if (node !== NONE) select(outline.hotPathEnd(node, weight));
    }
  }, [open]);

  const setOpen = (node: number, on: boolean) => {
    if (on && isExport && outline.isTruncated(node)) {
      reportProblem(new Failure("not-exported", `The file leaves out these callers. ${NEEDS_COLLECTOR}`));
      return;
    }
    const closing = new Set(on ? [] : outline.below(node, (child) => open.has(child)));
    const opened = [...open, node].filter((other) => !closing.has(other));
    if (selected !== NONE && closing.has(outline.parent(selected))) selectWithin(node, opened);
    else adjust({ [openField]: outline.deepestKeys(new Set(opened)) });
  };

  return {
    outline,
    matches,
    open,
    selected,
    isLoading: unloaded.length > 0,
    landing,
    select,
    setOpen,
    openAll(node) {
      const hasChildren = (child: number) => outline.children(child).length > 0;
      selectWithin(node, [...open, ...outline.below(node, hasChildren, MOST_OPENED_AT_ONCE)]);
    },
    followHotPath() {
      const end = outline.hotPathEnd(selected, weight);
      if (end === NONE) return;
      const goesOn = outline.isTruncated(end) && !isExport;
      hotFrom.current = goesOn ? outline.keyOf(end) : undefined;
      selectWithin(end, goesOn ? [...open, end] : open);
    },
    nextMatch(step) {
      if (!matches?.nodes.length) return;
      ranked.nodes ??= matches.nodes.toSorted((first, second) => weight(second) - weight(first));
      const place = ranked.nodes.indexOf(selected);
      select(ranked.nodes.at(place < 0 ? Math.min(step, 0) : (place + step) % ranked.nodes.length) ?? NONE);
    },
  };
}

/** The heaviest node of the function; failing that, the end of the hot path. */
function usualPlace(outline: Outline, id: number | undefined, weight: (node: number) => number): number {
  const { function: functionOf, view } = outline.tree;
  const nodes: number[] = [];
  if (id !== undefined) {
    for (let node = functionOf.indexOf(id); node >= 0; node = functionOf.indexOf(id, node + 1)) {
      if (view === "top-down" || outline.parent(node) === NONE) nodes.push(node);
    }
  }
  return heaviest(nodes, 1, weight)[0] ?? (view === "top-down" ? outline.hotPathEnd(NONE, weight) : NONE);
}

/** The nearest of the app's own functions at or above the node, so that a tree does not open deep in importlib. */
function outOfLibraries(outline: Outline, from: number, functions: FunctionTable): number {
  let node = from;
  while (node !== NONE && functions.get(at(outline.tree.function, node)).library) node = outline.parent(node);
  return node;
}
