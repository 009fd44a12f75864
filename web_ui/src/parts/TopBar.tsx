import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { isExport } from "../data/exported";
import { useShortcuts } from "../state/keys";
import { linkTo } from "../state/link";
import { isDark, toggleTheme } from "../state/theme";
import { Alerts } from "./Alerts";
import { IconButton } from "./Icon";
import { ShortcutSheet } from "./ShortcutSheet";

export function TopBar({ children }: { children?: ComponentChildren }) {
  const [helping, setHelping] = useState(false);
  useShortcuts({ "?": () => setHelping(true), t: toggleTheme });
  return (
    <header>
      <div class="top-bar">
        <a
          class="brand"
          href={isExport ? undefined : linkTo({})}
          title={isExport ? undefined : "All profiles"}
        >
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <rect x="1" y="2" width="14" height="3.2" rx="1" fill="#6e6ade" />
            <rect x="1" y="6.4" width="10" height="3.2" rx="1" fill="#12a594" />
            <rect x="4" y="10.8" width="5" height="3.2" rx="1" fill="#f0892b" />
          </svg>
          wasmscope
        </a>
        <div class="top-bar-middle">{children}</div>
        <IconButton
          icon={isDark.value ? "sun" : "moon"}
          label={isDark.value ? "Light theme" : "Dark theme"}
          onClick={toggleTheme}
        />
        <IconButton icon="help" label="Keyboard shortcuts" onClick={() => setHelping(true)} />
      </div>
      <Alerts />
      {helping && <ShortcutSheet onClose={() => setHelping(false)} />}
    </header>
  );
}
