import { useRef } from "preact/hooks";
import { NEEDS_COLLECTOR } from "../data/exported";
import { Icon } from "../parts/Icon";
import { focusMainView } from "../parts/main_view";
import { pressShortcut, runKey, useShortcuts } from "../state/keys";
import { useProfile } from "../state/open_profile";
import { adjust, linkTo, navigate, route, TABS, type Tab } from "../state/route";
import { canScope, changeScope } from "../state/scope";

const TITLES = { overview: "Overview", tree: "Call tree", flame: "Flame graph", timeline: "Timeline" };

const availableTabs = (): readonly Tab[] => (route.value.base === undefined ? TABS : ["tree", "flame"]);

export function currentTab(): Tab {
  const tabs = availableTabs();
  return tabs.find((tab) => tab === route.value.tab) ?? (tabs[0] as Tab);
}

export function TabBar() {
  const tabs = availableTabs();
  useShortcuts(Object.fromEntries(tabs.map((tab) => [TABS.indexOf(tab) + 1, () => navigate({ tab })])));
  return (
    <nav class="tab-bar" aria-label="Views">
      {tabs.map((tab) => (
        <a
          key={tab}
          href={linkTo({ ...route.value, tab })}
          aria-current={tab === currentTab() ? "page" : undefined}
        >
          {TITLES[tab]}
        </a>
      ))}
      <span class="spacer" />
      <RawSwitch />
      <ScopePickers />
      <SearchBox />
    </nav>
  );
}

function RawSwitch() {
  const { probe_us } = useProfile().status;
  const { raw } = route.value;
  if (currentTab() === "timeline")
    return <span class="muted clipped">Real timestamps, with the probes’ cost in them</span>;
  if (probe_us === null) return <span class="muted clipped">Times are not corrected</span>;
  const isPossible = canScope({ raw: !raw });
  return (
    <button
      type="button"
      class="button"
      aria-pressed={raw === true}
      disabled={!isPossible}
      title={isPossible ? "Leave the probes’ cost in the times" : NEEDS_COLLECTOR}
      onClick={() => navigate({ raw: raw ? undefined : true, flameZoom: undefined })}
    >
      Raw times
    </button>
  );
}

function ScopePickers() {
  const { sections, threads, base } = useProfile().status;
  const { section, thread } = route.value;
  return (
    <>
      {sections.length > 0 && (
        <select
          aria-label="Section or interaction"
          value={sections.findIndex(({ name }) => name === section)}
          onChange={({ currentTarget }) =>
            changeScope({
              section: sections[Number(currentTarget.value)]?.name,
              range: undefined,
              // A comparison numbers the functions of each section anew.
              ...(base && { function: undefined, node: undefined, steps: undefined }),
            })
          }
        >
          <option value={-1}>Whole profile</option>
          {sections.map(({ name, count }, index) => (
            <option key={name} value={index} disabled={!canScope({ section: name, range: undefined })}>
              {count > 1 ? `${name} (${count}×)` : name}
            </option>
          ))}
        </select>
      )}
      {threads.length > 1 && !base && (
        <select
          aria-label="Thread"
          value={thread ?? -1}
          onChange={({ currentTarget: { value } }) =>
            changeScope({ thread: value === "-1" ? undefined : Number(value) })
          }
        >
          <option value={-1}>All threads</option>
          {threads.map(({ name }, index) => (
            <option key={index} value={index} disabled={!canScope({ thread: index })}>
              {name}
            </option>
          ))}
        </select>
      )}
    </>
  );
}

function SearchBox() {
  const { error } = useProfile().search;
  const { search = "", regex } = route.value;
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => input.current?.select() });
  const setSearch = (text: string) =>
    adjust({
      search: text || undefined,
      open: undefined,
      tab: currentTab() === "overview" ? "tree" : currentTab(),
    });
  const leave = () => {
    input.current?.blur();
    focusMainView();
  };
  const keys = {
    Enter: () => {
      leave();
      pressShortcut("n");
    },
    ArrowDown: leave,
    Escape: () => {
      if (search) setSearch("");
      leave();
    },
  };
  return (
    <div class="search">
      <Icon name="search" />
      <input
        ref={input}
        aria-label="Search functions"
        aria-invalid={error !== undefined}
        placeholder="Search functions"
        spellcheck={false}
        value={search}
        onInput={(event) => setSearch(event.currentTarget.value)}
        onKeyDown={(event) => runKey(keys, event)}
      />
      <button
        type="button"
        aria-label="Regular expression"
        title="Regular expression"
        aria-pressed={regex === true}
        onClick={() => adjust({ regex: regex ? undefined : true, open: undefined })}
      >
        .*
      </button>
      {error && (
        <p class="search-error" role="alert">
          {error}
        </p>
      )}
    </div>
  );
}
