import { useEffect, useMemo } from "preact/hooks";
import type { Status } from "../data/answers";
import { ask, useAnswerOf } from "../data/ask";
import type { Failure } from "../data/collector";
import { isExport } from "../data/exported";
import { FunctionTable } from "../data/function_table";
import { adoptLegend } from "../data/legend";
import { usePolling } from "../data/poll";
import { RunningStack } from "../live/RunningStack";
import { FunctionPanel } from "../panel/FunctionPanel";
import { Explanation, Prose, Unanswered } from "../parts/Explanation";
import { TopBar } from "../parts/TopBar";
import { useShortcuts } from "../state/keys";
import { linkTo } from "../state/link";
import { ProfileContext, useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { clearScope, comparisonOf, scopeOf } from "../state/scope";
import { ProfileHeading, titleOf } from "./ProfileHeading";
import { ScopeBar } from "./ScopeBar";
import { TabBar } from "./TabBar";
import { Verdict } from "./Verdict";
import { currentTab, VIEWS } from "./views";

const LIVE_POLL_MS = 400;
// A finished profile can still be renamed, given symbols or deleted.
const FINISHED_POLL_MS = 2000;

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
  const { base, search: query = "", regex = false } = route.value;
  const polled = usePolling(() => askStatus(id, base), pollPause);
  const status = polled.data;
  const table = useAnswerOf(
    id,
    status?.functions_version ?? "",
    "functions",
    status && (base === undefined ? {} : comparisonOf(route.value)),
  );
  const functions = useMemo(() => new FunctionTable(table.data), [table.data]);
  const lacksNames = !table.data || table.stale;
  const search = useMemo(() => functions.search(query, regex), [functions, query, regex]);
  const { data: scope } = useAnswerOf(id, status?.version ?? "", "scope", status && scopeOf(route.value));
  const profile = useMemo(
    () => status && { id, status, functions, lacksNames, search, scope },
    [status, functions, lacksNames, search, scope],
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
        <main class="scrolling" tabIndex={-1}>
          {failure ? <Unavailable failure={failure} /> : <Unanswered />}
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
        <Workspace failure={table.failure} />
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

function Workspace({ failure }: { failure?: Failure }) {
  const { status, functions } = useProfile();
  const selected = route.value.function;
  const view = VIEWS[currentTab(status)];
  const isEmpty = status.node_count === 0 && !status.base && view.needsCalls;
  useShortcuts({
    u: clearScope,
    Escape: () => adjust(selected === undefined ? { search: undefined } : { function: undefined }),
  });
  return (
    <main class="workspace" tabIndex={-1}>
      <div class="view">
        {status.base && <Verdict />}
        {view.heeds && <ScopeBar view={view} />}
        {failure ? <Unanswered failure={failure} /> : isEmpty ? <NoCallsYet /> : <view.Content />}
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
