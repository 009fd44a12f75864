import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { type Listing, listProfiles } from "../data/collector";
import { usePolling } from "../data/poll";
import { counted, formatUrl } from "../format";
import { Dialog } from "../parts/Dialog";
import { Prose, Unanswered } from "../parts/Explanation";
import { Icon } from "../parts/Icon";
import { Picker } from "../parts/Picker";
import { TopBar } from "../parts/TopBar";
import { useShortcuts } from "../state/keys";
import { adjust, navigate, route } from "../state/route";
import { Connect } from "./Connect";
import { openFiles } from "./FileDrop";
import { ProfileTable } from "./ProfileTable";
import { filtered, named, STATES } from "./runs";
import { Trends } from "./Trends";

const POLL_MS = 1000;

export function Home() {
  const { data, failure, refresh } = usePolling(listProfiles, () => POLL_MS);
  const [connecting, setConnecting] = useState(false);
  const chooser = useRef<HTMLInputElement>(null);
  useEffect(() => {
    document.title = "Profiles · wasmscope";
  }, []);
  return (
    <div class="page">
      <TopBar>
        <span class="spacer" />
        <button type="button" class="button" onClick={() => setConnecting(true)}>
          <Icon name="plus" /> Connect an app
        </button>
        <button type="button" class="button" onClick={() => chooser.current?.click()}>
          <Icon name="upload" /> Open a file
        </button>
        <input
          ref={chooser}
          type="file"
          accept=".wprof,.cpuprofile,.nettrace"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            void openFiles([...(currentTarget.files ?? [])]);
            currentTarget.value = "";
          }}
        />
      </TopBar>
      <main class="scrolling" tabIndex={-1}>
        {data ? <Profiles listing={data} onChanged={refresh} /> : <Unanswered failure={failure} />}
      </main>
      {connecting && (
        <Dialog title="Connect an app" wide onClose={() => setConnecting(false)}>
          <Connect />
        </Dialog>
      )}
    </div>
  );
}

function Profiles({ listing, onChanged }: { listing: Listing; onChanged: () => void }) {
  const { search = "", picked = [], app, state } = route.value;
  const filter = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => filter.current?.focus() });
  const all = useMemo(() => named(listing.profiles), [listing]);
  const runs = filtered(all, route.value);
  const apps = [...new Set(all.map((run) => run.series[0]))];
  const [newer, older] = listing.profiles.filter((run) => picked.includes(run.id));
  const unreadable = listing.unreadable.length > 0 && (
    <details class="card unreadable">
      <summary>{counted(listing.unreadable.length, "file")} cannot be read</summary>
      {listing.unreadable.map((message) => (
        <p key={message}>
          <Prose text={message} />
        </p>
      ))}
    </details>
  );

  if (!listing.profiles.length) {
    return (
      <div class="column welcome">
        <h1>No profiles yet</h1>
        <p>Connect an app and its profile appears here, live. It needs no rebuild.</p>
        <div class="card">
          <Connect />
        </div>
        {unreadable}
      </div>
    );
  }
  return (
    <div class="column">
      <div class="heading-row">
        <h1>Profiles</h1>
        <span class="spacer" />
        {(apps.length > 1 || app !== undefined) && (
          <Picker
            label="App"
            none="All apps"
            options={apps.map((value) => ({ value, text: formatUrl(value) }))}
            value={app}
            onChange={(chosen) => adjust({ app: chosen })}
          />
        )}
        <Picker
          label="State"
          none="Any state"
          options={STATES.map(({ name, title }) => ({ value: name, text: title }))}
          value={state}
          onChange={(chosen) => adjust({ state: chosen })}
        />
        <div class="search">
          <Icon name="search" />
          <input
            ref={filter}
            aria-label="Filter profiles"
            placeholder="Name, URL or commit"
            value={search}
            onInput={(event) => adjust({ search: event.currentTarget.value || undefined })}
          />
        </div>
        <button
          type="button"
          class="button primary"
          disabled={!older}
          onClick={() => navigate({ profile: newer?.id, base: older?.id, tab: "tree" }, {})}
        >
          {older ? "Compare" : newer ? "Pick one more" : "Pick two to compare"}
        </button>
      </div>
      <Trends runs={runs} />
      {runs.length ? (
        <ProfileTable runs={runs} onChanged={onChanged} />
      ) : (
        <p role="status">
          No profile matches{search && ` “${search}”`}.{" "}
          <button
            type="button"
            class="link"
            onClick={() => adjust({ search: undefined, app: undefined, state: undefined })}
          >
            Show all {counted(all.length, "profile")}
          </button>
        </p>
      )}
      {unreadable}
    </div>
  );
}
