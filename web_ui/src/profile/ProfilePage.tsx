import { useEffect, useMemo } from "preact/hooks";
import { FlameView } from "../chart/FlameView";
import { TimelineView } from "../chart/TimelineView";
import type { Status } from "../data/answers";
import { ask, useAnswerOf } from "../data/ask";
import type { Failure } from "../data/collector";
import { isExport } from "../data/exported";
import { FunctionTable } from "../data/function_table";
import { adoptLegend } from "../data/legend";
import { usePolling } from "../data/poll";
import { RunningStack } from "../live/RunningStack";
import { OverviewView } from "../overview/OverviewView";
import { FunctionPanel } from "../panel/FunctionPanel";
import { Explanation, Prose, Unanswered } from "../parts/Explanation";
import { TopBar } from "../parts/TopBar";
import { useShortcuts } from "../state/keys";
import { ProfileContext, useProfile } from "../state/open_profile";
import { adjust, linkTo, route } from "../state/route";
import { clearScope } from "../state/scope";
import { TreeView } from "../tree/TreeView";
import { ProfileHeading, titleOf } from "./ProfileHeading";
import { ScopeChips } from "./ScopeChips";
import { currentTab, TabBar } from "./TabBar";

const LIVE_POLL_MS = 400;
// A finished profile can still be renamed, given symbols or deleted.
const FINISHED_POLL_MS = 2000;
const VIEWS = { overview: OverviewView, tree: TreeView, flame: FlameView, timeline: TimelineView };

function pollPause(status: Status): number {
  if (isExport) return Number.POSITIVE_INFINITY;
  return status.live || !status.info.end_reason ? LIVE_POLL_MS : FINISHED_POLL_MS;
}

async function askStatus(id: string, base: string | undefined): Promise<Status> {
  const status = await ask(id, "status", { base });
  adoptLegend(status.legend);
  return status;
}

export function ProfilePage({ id }: { id: string }) {
  const { base, section, search: query = "", regex = false } = route.value;
  const polled = usePolling(() => askStatus(id, base), pollPause);
  const status = polled.data;
  const table = useAnswerOf(
    id,
    status?.functions_version ?? "",
    "functions",
    status && (base === undefined ? {} : { base, section }),
  );
  const functions = useMemo(() => table.data && new FunctionTable(table.data), [table.data]);
  const search = useMemo(() => functions?.search(query, regex) ?? {}, [functions, query, regex]);
  const profile = useMemo(
    () => status && functions && { id, status, functions, search },
    [status, functions, search],
  );
  const title = status ? titleOf(status.info, id) : id;
  useEffect(() => {
    document.title = `${title} · wasmscope`;
  }, [title]);

  const failure = polled.failure?.kind === "unreachable" ? undefined : polled.failure;
  if (failure || !profile) {
    return (
      <div class="page">
        <TopBar />
        <main class="scrolling">
          {failure ? <Unavailable failure={failure} /> : <Unanswered failure={table.failure} />}
        </main>
      </div>
    );
  }
  return (
    <ProfileContext.Provider value={profile}>
      <div class="page">
        <TopBar>
          <ProfileHeading onChanged={polled.refresh} />
        </TopBar>
        <TabBar />
        <Workspace />
      </div>
    </ProfileContext.Provider>
  );
}

function Unavailable({ failure }: { failure: Failure }) {
  return (
    <Explanation
      title={failure.kind === "missing" ? "This profile is not here" : "This profile cannot be opened"}
    >
      <p>
        <Prose text={failure.message} />
      </p>
      <a class="button" href={linkTo({})}>
        See all profiles
      </a>
    </Explanation>
  );
}

function Workspace() {
  const { status, functions } = useProfile();
  const selected = route.value.function;
  const tab = currentTab();
  const View = VIEWS[tab];
  const isEmpty = status.node_count === 0 && !status.base && (tab === "tree" || tab === "flame");
  useShortcuts({
    u: clearScope,
    Escape: () => adjust(selected === undefined ? { search: undefined } : { function: undefined }),
  });
  return (
    <main class="workspace">
      <div class="view">
        <ScopeChips />
        {isEmpty ? <NoCallsYet /> : <View />}
        <RunningStack />
      </div>
      {selected !== undefined && functions.has(selected) && <FunctionPanel id={selected} />}
    </main>
  );
}

function NoCallsYet() {
  const { status } = useProfile();
  return status.live ? (
    <Explanation title="No calls yet">
      <p>The app is connected. Use it, and its calls appear here as they happen.</p>
    </Explanation>
  ) : (
    <Explanation title="This profile has no calls">
      <p>
        No Python, C# or WebAssembly function ran while it was recorded, or the filters excluded them all.{" "}
        <code>collector doctor</code> can tell why.
      </p>
    </Explanation>
  );
}
