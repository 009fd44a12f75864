/** Pointing at, dragging and scrolling a chart. */

import { useRef, useState } from "preact/hooks";
import type { Counter, Range } from "../data/answers";
import { followDrag } from "./drag";
import { BAR_HEIGHT, type Bar, barNear, heightOf, RULER_HEIGHT } from "./layout";
import type { Surface } from "./surface";
import { scaled, shifted } from "./zoom";

const REACH_PIXELS = 3;
// A pinch sends many small steps, and a wheel a few large ones.
const LARGEST_WHEEL_STEP = 40;

export interface Pointed {
  event: MouseEvent;
  time: number;
  onRuler: boolean;
  bar?: Bar;
  counter?: Counter;
}

export function usePointer(surface: Surface) {
  const { viewport, bands, width, scrollTop, onRange } = surface;
  const [lastMove, setLastMove] = useState<PointerEvent>();
  const [draftRange, setDraftRange] = useState<Range>();
  // Undefined after a drag, which the browser also ends with a click.
  const pressed = useRef<Pointed | undefined>(undefined);
  const firstClick = useRef<Pointed | undefined>(undefined);
  const { view } = viewport;
  const timePerPixel = (view[1] - view[0]) / (width || 1);

  const pointAt = (event: MouseEvent): Pointed => {
    const time = view[0] + event.offsetX * timePerPixel;
    const y = event.offsetY - RULER_HEIGHT + scrollTop;
    const onRuler = event.offsetY <= RULER_HEIGHT;
    const band = bands.find(({ contentTop, bottom }) => y >= contentTop && y < bottom);
    if (onRuler || !band) return { event, time, onRuler };
    const row = Math.floor((y - band.contentTop) / band.rowHeight);
    const bar = band.track && barNear(band.track, row, time, REACH_PIXELS * timePerPixel);
    return { event, time, onRuler, bar, counter: band.counter };
  };

  // The first click opens the panel, which moves the bars, so a double click goes by what that one hit.
  const onClick = (event: MouseEvent) => {
    if (event.detail > 1 || !pressed.current) return;
    firstClick.current = pressed.current;
    surface.onPick(pressed.current.bar);
  };
  const onDblClick = () => {
    const bar = firstClick.current?.bar;
    if (bar) viewport.fill(bar);
    else viewport.show();
  };

  const onPointerDown = (event: PointerEvent) => {
    const pointed = pointAt(event);
    const inChart = (time: number) => Math.round(Math.max(0, Math.min(time, viewport.extent)));
    const upTo = (dx: number): Range => [
      inChart(pointed.time + Math.min(dx, 0) * timePerPixel),
      inChart(pointed.time + Math.max(dx, 0) * timePerPixel),
    ];
    const selecting = onRange && (event.shiftKey || pointed.onRuler);
    pressed.current = undefined;
    followDrag(event, {
      move(dx, dy) {
        if (selecting) return setDraftRange(upTo(dx));
        viewport.show(shifted(view, -dx / width));
        surface.scrollTo(scrollTop - dy);
      },
      drop(dx) {
        setDraftRange(undefined);
        if (selecting) onRange(upTo(dx));
      },
      click() {
        pressed.current = pointed;
      },
    });
  };

  const onWheel = (event: WheelEvent) => {
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : BAR_HEIGHT;
    if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
      viewport.show(shifted(viewport.view, ((event.deltaX || event.deltaY) * unit) / width));
    } else if (event.ctrlKey || event.metaKey || heightOf(bands) <= surface.height) {
      const amount = Math.max(-LARGEST_WHEEL_STEP, Math.min(event.deltaY * unit, LARGEST_WHEEL_STEP));
      viewport.show(scaled(viewport.view, Math.exp(amount / 100), event.offsetX / width));
    } else {
      return;
    }
    event.preventDefault();
  };

  const pointed = lastMove && pointAt(lastMove);
  return {
    pointed,
    draftRange,
    cursor: onRange && pointed?.onRuler ? "col-resize" : pointed?.bar ? "pointer" : "grab",
    handlers: {
      onPointerDown,
      onClick,
      onDblClick,
      onWheel,
      onPointerMove: (event: PointerEvent) => setLastMove(event.buttons ? undefined : event),
      onPointerLeave: () => setLastMove(undefined),
    },
  };
}
