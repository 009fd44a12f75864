const CLICKABLE = "[role=row], .ranked, canvas";

/**
 * The first click of two can open a panel or another view under the pointer. The second is then kept from
 * pressing what has appeared there, and the double click goes to what the first one hit.
 */
export function keepDoubleClicksTogether(): void {
  let first: Element | null = null;
  const guard = (event: MouseEvent) => {
    const target = event.target as Element;
    if (event.type === "mousedown" && event.detail === 1) first = target.closest(CLICKABLE);
    if (event.detail !== 2 || !first || first.contains(target)) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.type === "click") first.dispatchEvent(new MouseEvent("dblclick"));
  };
  for (const type of ["mousedown", "click", "dblclick"] as const) window.addEventListener(type, guard, true);
}
