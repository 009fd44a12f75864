import { useMemo } from "preact/hooks";
import { changeColour } from "../colours";
import { at, type ChartData, isRough } from "../data/answers";
import { metricOf } from "../data/metric";
import { formatCalls, formatChange } from "../format";
import { Choice } from "../parts/Choice";
import { NothingRan } from "../parts/Explanation";
import { ReshapeControls } from "../parts/ReshapeControls";
import { useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { NO_SELECTION, scopeOf } from "../state/scope";
import { Chart } from "./Chart";
import { useCallStyle } from "./call_style";
import { FoundInFlame } from "./Found";
import type { Bar } from "./layout";
import type { BarStyle } from "./paint";
import type { Description } from "./Tooltip";
import { anchoredZoom } from "./zoom";

export function FlameView() {
  const { functions } = useProfile();
  const { base, node, flameAnchor, metric = "time" } = route.value;
  const scope = scopeOf(route.value);
  const { noun, format } = metricOf(scope);
  const plain = useCallStyle();
  const style = useMemo((): BarStyle => {
    if (base === undefined) return plain;
    const figure = metric === "time" ? "total_us" : "calls";
    return {
      ...plain,
      colour: ({ track, place }) => changeColour(at(track.base?.[figure], place), at(track[figure], place)),
    };
  }, [plain, base, metric]);

  const describe = ({ track, place }: Bar, { is_lower_bound }: ChartData): Description => {
    const { name, file, line, sampled } = functions.get(at(track.function, place));
    const figure = (column: "total_us" | "calls", format: (value: number) => string) => {
      const [before, after] = [at(track.base?.[column], place), at(track[column], place)];
      const change = before === after ? "same" : formatChange(after - before, format);
      return track.base ? `${format(before)} → ${format(after)} (${change})` : format(after);
    };
    return {
      title: sampled ? `${name} (sampled)` : name,
      figures: [
        ["Total", (isRough(track, "total_us", place) ? "~" : "") + figure("total_us", format)],
        [
          track.base ? "Own after" : "Own",
          format(at(track.self_us, place), isRough(track, "self_us", place)),
        ],
        ["Calls", sampled ? "Unknown" : figure("calls", (count) => formatCalls(count, is_lower_bound))],
      ],
      footer: file + (file && line ? `:${line}` : ""),
    };
  };
  const findSelected = ({ tracks: [track] }: ChartData) => {
    const place = node === undefined ? -1 : (track?.key?.indexOf(node) ?? -1);
    return track && place >= 0 ? { track, place } : undefined;
  };

  return (
    <>
      <div class="toolbar">
        {base !== undefined && (
          <Choice
            label="Colour"
            options={[
              ["time", `Colour by ${noun}`],
              ["calls", "Colour by calls"],
            ]}
            value={metric}
            onChange={(chosen) => adjust({ metric: chosen })}
          />
        )}
        <ReshapeControls />
        <span class="scope-hint muted">
          <span class="clipped">
            {base === undefined
              ? `Width is total ${noun}, heaviest on the left`
              : `Width is ${noun} before plus ${noun} after`}
          </span>
        </span>
        {base !== undefined && (
          <span class="legend muted">
            Less
            {[0, 0.5, 1, 2, 100].map((after) => (
              <span key={after} style={{ background: changeColour(100, 100 * after) }} />
            ))}
            More
          </span>
        )}
      </div>
      <Chart
        name="flame"
        label="Flame graph"
        question={scope}
        zoomKeeper={(drawn) => anchoredZoom(drawn?.tracks[0], drawn?.anchor)}
        anchor={flameAnchor}
        showsShares={base !== undefined || scope.measure !== undefined}
        found={<FoundInFlame />}
        style={style}
        describe={describe}
        findSelected={findSelected}
        onPick={(bar) =>
          adjust({
            ...NO_SELECTION,
            node: bar && at(bar.track.key, bar.place),
            function: bar && at(bar.track.function, bar.place),
          })
        }
        empty={
          <NothingRan title={`No ${noun} to draw`}>
            {scope.measure ? "Nothing here has any." : "Nothing here ran for long enough to be measured."} The
            call tree still counts every call.
          </NothingRan>
        }
      />
    </>
  );
}
