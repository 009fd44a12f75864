/** What a search found in a chart. The chart itself has only the bars that are wide enough to draw. */

import { useMemo } from "preact/hooks";
import { at, type Tree } from "../data/answers";
import { metricOf } from "../data/metric";
import { counted, formatShare } from "../format";
import { UnfoldMatches } from "../parts/NoMatch";
import { useAnswer, useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { scopeOf } from "../state/scope";

/** A match below another adds no time. */
function tally({ parent, function: functionOf, self_us }: Tree, matches: Uint8Array) {
  const isInside = new Uint8Array(parent.length);
  let [count, us] = [0, 0];
  for (let node = 0; node < parent.length; node++) {
    const isMatch = at(matches, functionOf[node] as number);
    count += isMatch;
    isInside[node] = isMatch | at(isInside, parent[node] as number);
    if (isInside[node]) us += self_us[node] as number;
  }
  return { count, us };
}

export function FoundInFlame() {
  const { matches } = useProfile().search;
  const { data, question, stale } = useAnswer(
    "tree",
    matches && { ...scopeOf(route.value), subject: "top-down" },
  );
  const found = useMemo(() => data && matches && tally(data, matches), [data, matches]);
  if (!found || !data || stale) return null;
  const time = `${metricOf(question).format(found.us)}, ${formatShare(found.us, data.whole_us)}${data.base ? " after" : ""}`;
  return (
    <>
      <UnfoldMatches />
      <span role="status">
        {found.count ? `${counted(found.count, "match", "matches")} · ${time}` : "No match"}
      </span>
    </>
  );
}

export function FoundInTimeline() {
  const { matches } = useProfile().search;
  const count = useMemo(() => matches?.reduce((sum, isMatch) => sum + isMatch, 0), [matches]);
  if (count === undefined) return null;
  return (
    <span role="status">{count ? counted(count, "function matches", "functions match") : "No match"}</span>
  );
}
