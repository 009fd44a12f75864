import { useRef } from "preact/hooks";
import type { Status } from "../data/answers";
import { facts, profilePath, send } from "../data/collector";
import type { FunctionTable } from "../data/function_table";
import { formatDuration } from "../format";
import { attempt } from "../parts/Alerts";
import { Icon } from "../parts/Icon";
import { useShortcuts } from "../state/keys";
import type { Route } from "../state/link";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";

/** Asks first, so that a refusal is explained here. The browser then streams the file to disk itself. */
async function download(path: string): Promise<void> {
  await (await send("GET", path)).body?.cancel();
  Object.assign(document.createElement("a"), { href: `api/${path}`, download: "" }).click();
}

interface Entry {
  name: string;
  description: string;
  path: string;
}

/** What is picked, by the names of the exports' options. */
function picked({ section, occurrence, range, thread }: Route): [name: string, value: string][] {
  const values = { ...(range ? { range: range.join("_") } : { section, occurrence }), thread };
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
}

function withoutSource({ name, path }: Entry): Entry {
  return {
    name: `${name}, no source`,
    description: "The same, without the text of any source file",
    path: `${path}&no-source=1`,
  };
}

function profileEntries(id: string, state: Route, functions: FunctionTable): Entry[] {
  const parameters = new URLSearchParams(picked(state));
  const description = `The profile itself, for collector view${parameters.size ? " (all of it)" : ""}`;
  return [
    { name: "wprof", description, path: `${profilePath(id)}/file` },
    ...facts.value.formats.flatMap((format) => {
      if (format.runtime && !functions.hasRuntime(format.runtime)) return [];
      const entry = { ...format, path: `${profilePath(id)}/export/${format.name}?${parameters}` };
      return format.name === "html" ? [entry, withoutSource(entry)] : [entry];
    }),
  ];
}

function comparisonEntries(id: string, base: string, state: Route): Entry[] {
  const entry = {
    name: "html",
    description: "The UI and this comparison in one file",
    path: `internal/${profilePath(id)}/comparison?${new URLSearchParams([["base", base], ...picked(state)])}`,
  };
  return [entry, withoutSource(entry)];
}

function whatIsHeld({ section, occurrence, range, thread, steps, raw }: Route, status: Status): string {
  const run =
    occurrence === undefined
      ? ""
      : `${occurrence === "slowest" ? "the slowest run" : `run ${occurrence}`} of `;
  const parts = [
    section !== undefined && `${run}“${section}”`,
    range && `the ${formatDuration(range[1] - range[0])} that are picked`,
    thread !== undefined && `the thread “${status.threads[thread]?.name}”`,
  ].filter(Boolean);
  const part = parts.length ? `Only ${parts.join(", and only ")}.` : "The whole recording.";
  return `${part}${steps?.length || raw ? " Focus, hiding, collapsing and raw times are not exported." : ""}`;
}

export function ExportMenu() {
  const { id, status, functions } = useProfile();
  const state = route.value;
  const menu = useRef<HTMLDivElement>(null);
  useShortcuts({
    e: () => {
      menu.current?.showPopover();
      menu.current?.querySelector("button")?.focus();
    },
  });
  const entries =
    state.base === undefined
      ? profileEntries(id, state, functions)
      : comparisonEntries(id, state.base, state);
  return (
    <>
      <button type="button" class="button" popovertarget="export-menu">
        <Icon name="download" /> Export
      </button>
      <div ref={menu} id="export-menu" class="menu" popover="auto">
        <p class="muted">{whatIsHeld(state, status)}</p>
        {entries.map(({ name, description, path }) => (
          <button
            key={name}
            type="button"
            onClick={() => {
              menu.current?.hidePopover();
              void attempt(download(path));
            }}
          >
            <strong>{name}</strong>
            <span>{description}</span>
          </button>
        ))}
      </div>
    </>
  );
}
