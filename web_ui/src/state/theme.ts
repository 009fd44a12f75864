import { effect, signal } from "@preact/signals";
import { withStorage } from "./storage";

const STORAGE_KEY = "wasmscope-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function preferred(): boolean {
  const chosen = withStorage(() => localStorage.getItem(STORAGE_KEY));
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

export const isDark = signal(preferred());

export function toggleTheme(): void {
  isDark.value = !isDark.value;
  withStorage(() => localStorage.setItem(STORAGE_KEY, isDark.value ? "dark" : "light"));
}

systemIsDark.addEventListener("change", () => {
  isDark.value = preferred();
});
effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
});
