import { useRef } from "preact/hooks";
import { focusMainView } from "../parts/focus";
import { Icon } from "../parts/Icon";
import { pressShortcut, runKey, useShortcuts } from "../state/keys";
import { useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { currentTab, VIEWS } from "./views";

export function SearchBox() {
  const { status, search: found } = useProfile();
  const { error } = found;
  const { search = "", regex } = route.value;
  const input = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => input.current?.select() });
  const setSearch = (text: string) =>
    adjust({
      search: text || undefined,
      searchOpen: undefined,
      tab: VIEWS[currentTab(status)].searches ? currentTab(status) : "tree",
    });
  const keys = {
    Enter: () => {
      focusMainView();
      pressShortcut("n");
    },
    ArrowDown: focusMainView,
    Escape: () => {
      if (search) setSearch("");
      focusMainView();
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
        onClick={() => adjust({ regex: regex ? undefined : true, searchOpen: undefined })}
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
