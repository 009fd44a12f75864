import { effect, signal } from "@preact/signals";

const STORAGE_KEY = "wasmscope-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

/** Storage can be blocked, as it is for some pages opened from disk. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

function preferred(): boolean {
  const chosen = withStorage((storage) => storage.getItem(STORAGE_KEY));
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

export const isDark = signal(preferred());

export function toggleTheme(): void {
  isDark.value = !isDark.value;
  withStorage((storage) => storage.setItem(STORAGE_KEY, isDark.value ? "dark" : "light"));
}

systemIsDark.addEventListener("change", () => {
  isDark.value = preferred();
});
effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});
