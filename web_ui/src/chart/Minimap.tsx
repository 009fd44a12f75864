import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { ChartData, Range } from "../data/answers";
import { useSize } from "../parts/size";
import { isDark } from "../state/theme";
import { followDrag } from "./drag";
import { type BarStyle, paintMinimap, paintMinimapBars } from "./paint";

interface MinimapProps {
  data: ChartData;
  zoom?: Range;
  style: BarStyle;
  onZoom: (range: Range) => void;
}

/** The whole chart. Drag the window to move it, or drag beside it to draw a new one. */
export function Minimap({ data: { tracks, extent }, zoom, style, onZoom }: MinimapProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const bars = useMemo(
    () => (size.width && size.height ? paintMinimapBars({ ...size, tracks, extent, style }) : undefined),
    [tracks, size, style, isDark.value],
  );
  useLayoutEffect(() => {
    const shown: Range | undefined = zoom && [
      (zoom[0] / extent) * size.width,
      (zoom[1] / extent) * size.width,
    ];
    if (canvas.current && bars) paintMinimap(canvas.current, size, bars, shown);
  }, [bars, zoom?.[0], zoom?.[1]]);

  const press = (event: PointerEvent) => {
    const scale = extent / size.width;
    const time = event.offsetX * scale;
    const holdsWindow = zoom && time >= zoom[0] && time <= zoom[1];
    const half = zoom ? (zoom[1] - zoom[0]) / 2 : extent / 8;
    followDrag(event, {
      move(dx) {
        const by = dx * scale;
        onZoom(holdsWindow ? [zoom[0] + by, zoom[1] + by] : [time + Math.min(by, 0), time + Math.max(by, 0)]);
      },
      click: () => onZoom([time - half, time + half]),
    });
  };
  return <canvas ref={canvas} class="minimap" onPointerDown={press} />;
}
