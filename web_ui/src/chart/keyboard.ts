/** Zooming, panning and selecting in a chart by key. */

import { type KeyActions, useShortcuts } from "../state/keys";
import { neighbour, rangeOf, rowOf, widestBar } from "./layout";
import type { Surface } from "./surface";
import { scaled, shifted } from "./zoom";

const ZOOM_STEP = 1.6;
const PAN_SCREENS = 0.2;

export function useChartKeys({ viewport, bands, selected, onPick, onRange, revealRow }: Surface) {
  const zoomBy = (factor: number) => {
    const [start, end] = viewport.view;
    const [from, to] = selected ? rangeOf(selected) : [start, end];
    const anchor = ((from + to) / 2 - start) / (end - start);
    viewport.show(scaled([start, end], factor, anchor > 0 && anchor < 1 ? anchor : 0.5));
  };
  const zoomIn = () => zoomBy(1 / ZOOM_STEP);
  const zoomOut = () => zoomBy(ZOOM_STEP);
  useShortcuts({
    w: zoomIn,
    "+": zoomIn,
    "=": zoomIn,
    s: zoomOut,
    "-": zoomOut,
    a: () => viewport.show(shifted(viewport.view, -PAN_SCREENS)),
    d: () => viewport.show(shifted(viewport.view, PAN_SCREENS)),
    0: () => viewport.show(),
    m: () => onRange?.([Math.round(viewport.view[0]), Math.round(viewport.view[1])]),
  });

  const step = ({ key }: KeyboardEvent) => {
    const { view } = viewport;
    const widest = bands.map(({ track, closed }) =>
      track && !closed ? widestBar(track, 0, view) : undefined,
    );
    const next = selected
      ? neighbour(bands, selected, key)
      : (widest.find((bar) => bar?.track.function) ?? widest.find(Boolean));
    if (!next) return;
    onPick(next);
    revealRow(next.track.id, rowOf(next));
    const [from, to] = rangeOf(next);
    if (to < view[0] || from > view[1])
      viewport.show(shifted(view, (from - view[0]) / (view[1] - view[0]) - 0.5));
  };
  const whileFocused: KeyActions = {
    ArrowUp: step,
    ArrowDown: step,
    ArrowLeft: step,
    ArrowRight: step,
    Enter: () => selected && viewport.fill(selected),
  };
  return { zoomIn, zoomOut, whileFocused };
}
