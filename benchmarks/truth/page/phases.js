// What the truth benchmark asks of a page.

export const set = new URLSearchParams(location.search).get("set");

/** `name` is what a profile calls `work`, and `result` what it must return. */
export function publish(phases) {
  const byPhase = (give) => Object.fromEntries(phases.map((each) => [each.phase, give(each)]));
  window.truth = { functions: byPhase(({ name }) => name), run: () => byPhase(time) };
}

function time({ phase, work, result }) {
  const began = performance.now();
  const found = work();
  const elapsed = performance.now() - began;
  if (found !== result) throw new Error(`${phase} gave ${found}, not ${result}.`);
  return elapsed;
}
