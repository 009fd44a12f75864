// A pointer wobbles a little during a click.
const CLICK_SLACK = 3;

interface DragHandlers {
  /** With the distance from where the pointer went down. */
  move(dx: number, dy: number): void;
  drop?(dx: number): void;
  click?(): void;
}

/** Follows a pointer from the moment it goes down until it is let go. */
export function followDrag(down: PointerEvent, handlers: DragHandlers): void {
  if (down.button !== 0) return;
  const target = down.currentTarget as HTMLElement;
  const listening = new AbortController();
  const options = { signal: listening.signal };
  let dragged = false;
  target.setPointerCapture(down.pointerId);
  target.addEventListener(
    "pointermove",
    ({ clientX, clientY }) => {
      const [dx, dy] = [clientX - down.clientX, clientY - down.clientY];
      dragged ||= Math.hypot(dx, dy) > CLICK_SLACK;
      if (dragged) handlers.move(dx, dy);
    },
    options,
  );
  target.addEventListener(
    "pointerup",
    ({ clientX }) => (dragged ? handlers.drop?.(clientX - down.clientX) : handlers.click?.()),
    options,
  );
  target.addEventListener("lostpointercapture", () => listening.abort(), options);
}
