import { useRef } from "preact/hooks";
import { facts, profilePath, send } from "../data/collector";
import { reportProblem } from "../parts/Alerts";
import { Icon } from "../parts/Icon";
import { useShortcuts } from "../state/keys";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";

/** Asks first, so that a refusal is explained here. The browser then streams the file to disk itself. */
async function download(path: string): Promise<void> {
  await (await send("GET", path)).body?.cancel();
  Object.assign(document.createElement("a"), { href: `api/${path}`, download: "" }).click();
}

export function ExportMenu() {
  const { id } = useProfile();
  const { section } = route.value;
  const menu = useRef<HTMLDivElement>(null);
  useShortcuts({
    e: () => {
      menu.current?.showPopover();
      menu.current?.querySelector("button")?.focus();
    },
  });
  const entries = [
    { name: "wprof", description: "The profile itself, for collector view", path: "file" },
    ...facts.value.formats.map(({ name, description, by_section }) => {
      const narrowed = by_section && section !== undefined;
      return {
        name,
        description: narrowed ? `${description} (only “${section}”)` : description,
        path: `export/${name}${narrowed ? `?${new URLSearchParams({ section })}` : ""}`,
      };
    }),
  ];
  return (
    <>
      <button type="button" class="button" popovertarget="export-menu">
        <Icon name="download" /> Export
      </button>
      <div ref={menu} id="export-menu" class="menu" popover="auto">
        {entries.map(({ name, description, path }) => (
          <button
            key={name}
            type="button"
            onClick={() => {
              menu.current?.hidePopover();
              download(`${profilePath(id)}/${path}`).catch(reportProblem);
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
