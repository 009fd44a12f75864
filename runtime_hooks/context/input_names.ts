// Names the target and the key of an input event, without giving away what the user wrote.

const CONTROLS = "button, a, summary, th, label, input, select, textarea, [role], [contenteditable]";
const LABELLED_BY_TEXT = "button, a, summary, th, label, [role=button], [role=tab], [role=menuitem]";
const NAMING_ATTRIBUTES = ["data-testid", "name", "aria-label"];
const MAX_LABEL_LENGTH = 40;
const COMMAND_KEY = /^(Enter|Tab|Escape|Arrow\w+|Page(Up|Down)|Home|End|F\d+)$/;
const MODIFIER_KEY = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock)$/;

/** `button#sort`, `input[name=query]` or `button "Sort"`: the control, not the icon inside it. */
export function describeTarget(event: Event): string {
  const path = event.composedPath().filter((node) => node instanceof Element);
  const element = path.find((node) => node.id || node.matches(`${CONTROLS}, [data-testid]`)) ?? path[0];
  if (!element) return "document";
  const tag = element.localName;
  // A form's `id` property is its field of that name, if it has one.
  const id = element.getAttribute("id");
  if (id) return `${tag}#${shorten(id)}`;
  const attribute = NAMING_ATTRIBUTES.find((name) => element.getAttribute(name));
  if (attribute) return `${tag}[${attribute}=${shorten(element.getAttribute(attribute) ?? "")}]`;
  const label = showsFixedText(element) ? shorten(element.textContent ?? "") : "";
  return label ? `${tag} "${label}"` : tag;
}

/** "text" for any key that writes or erases, and nothing for a modifier. */
export function keyName(event: KeyboardEvent): string | undefined {
  const key = event.key ?? "";
  if (MODIFIER_KEY.test(key)) return undefined;
  // Control with Alt writes characters on many layouts.
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (!isShortcut && !COMMAND_KEY.test(key)) return "text";
  const held = { Control: event.ctrlKey, Meta: event.metaKey, Alt: event.altKey, Shift: event.shiftKey };
  return [...Object.entries(held).flatMap(([name, down]) => (down ? [name] : [])), key].join("+");
}

/** A checkbox or radio button, whose `input` event is part of a click. */
export function isToggle(event: Event): boolean {
  const [target] = event.composedPath();
  return target instanceof HTMLInputElement && ["checkbox", "radio"].includes(target.type);
}

function showsFixedText(element: Element): boolean {
  const isEditable = element instanceof HTMLElement && element.isContentEditable;
  return (
    element.matches(LABELLED_BY_TEXT) && !isEditable && !element.querySelector("textarea, [contenteditable]")
  );
}

function shorten(text: string): string {
  const characters = [...text.slice(0, 1000).trim().replace(/\s+/g, " ")];
  const kept = characters.slice(0, MAX_LABEL_LENGTH).join("");
  return characters.length > MAX_LABEL_LENGTH ? `${kept}…` : kept;
}
