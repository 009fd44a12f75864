import { legend } from "../data/legend";
import { route } from "../state/route";
import { changeScope } from "../state/scope";
import { Choice } from "./Choice";

const TIME = "time";

/** Only for a profile that holds memory. */
export function MetricSwitch() {
  const names = [TIME, ...legend.value.metrics.map(({ name }) => name)];
  if (names.length === 1) return null;
  return (
    <Choice
      label="Metric"
      options={names.map((name) => [name, name.charAt(0).toUpperCase() + name.slice(1)] as const)}
      value={route.value.measure ?? TIME}
      onChange={(name) => changeScope({ measure: name === TIME ? undefined : name, line: undefined })}
    />
  );
}
