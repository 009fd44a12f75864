import type { Tree, TreeView as View } from "../data/answers";
import { counted } from "../format";
import { Choice } from "../parts/Choice";
import { NothingRan, Unanswered } from "../parts/Explanation";
import { focusMainView } from "../parts/focus";
import { Icon } from "../parts/Icon";
import { NoMatch, UnfoldMatches } from "../parts/NoMatch";
import { ReshapeControls } from "../parts/ReshapeControls";
import { pressShortcut, useShortcuts } from "../state/keys";
import { useAnswer } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { scopeOf } from "../state/scope";
import { useNavigation } from "./navigation";
import { TreeGrid } from "./TreeGrid";

const VIEWS = [
  ["top-down", "Top-down"],
  ["bottom-up", "Bottom-up"],
  ["flat", "Flat"],
] as const;
const READING = {
  "top-down": "Each row lists what it called.",
  "bottom-up": "Each row lists its callers. The figures are those of the function at the top.",
  flat: "One row per function. A total counts recursion once.",
};
const OF_LIBRARIES = "A library function has only the calls with no app code above them.";

function showView(view: View): void {
  navigate({ view, searchOpen: undefined });
}

export function TreeView() {
  const state = route.value;
  const views = VIEWS.filter(([view]) => state.base === undefined || view !== "bottom-up");
  const place = Math.max(
    0,
    views.findIndex(([view]) => view === state.view),
  );
  const view = views[place]?.[0] ?? "top-down";
  const question = { ...scopeOf(state), subject: view };
  const chains = view === "bottom-up" ? (state.chains ?? []) : undefined;
  const asked = useAnswer("tree", { ...question, chains });
  const identity = JSON.stringify({ ...asked.question, chains: undefined });
  const isCurrent = identity === JSON.stringify(question);
  useShortcuts({ v: () => showView(views[(place + 1) % views.length]?.[0] ?? "top-down") });

  return (
    <>
      <div class="toolbar">
        <Choice label="Direction" options={views} value={view} onChange={showView} />
        <button
          type="button"
          class="button"
          title="Open the heaviest path below the selection (h)"
          disabled={view === "flat"}
          onClick={() => {
            pressShortcut("h");
            focusMainView();
          }}
        >
          <Icon name="flame" /> Hot path
        </button>
        <ReshapeControls />
      </div>
      {!asked.data || !isCurrent ? (
        <Unanswered failure={asked.failure} />
      ) : asked.data.parent.length ? (
        <LoadedTree key={view} tree={asked.data} identity={identity} />
      ) : (
        <NothingRan />
      )}
    </>
  );
}

function LoadedTree({ tree, identity }: { tree: Tree; identity: string }) {
  const navigation = useNavigation(tree, identity);
  const found = navigation.matches?.nodes.length;
  useShortcuts({
    h: navigation.followHotPath,
    n: () => navigation.nextMatch(1),
    N: () => navigation.nextMatch(-1),
  });
  return (
    <>
      {found === 0 ? <NoMatch /> : <TreeGrid navigation={navigation} />}
      <div class="status-line">
        <span class="clipped">
          {READING[tree.view]} {tree.is_folded && tree.view !== "top-down" && OF_LIBRARIES}
        </span>
        {found !== 0 && <UnfoldMatches />}
        <span role="status">
          {found !== undefined
            ? `${counted(found, "match", "matches")} · n for the next`
            : tree.view !== "bottom-up" &&
              counted(tree.parent.length, tree.view === "flat" ? "function" : "call path")}
        </span>
      </div>
    </>
  );
}
