import type { OwnFigures } from "../data/table_rows";
import { formatCalls, formatShare, formatTime } from "../format";
import { Card } from "../parts/Card";
import { Unanswered } from "../parts/Explanation";
import { FunctionName } from "../parts/FunctionName";
import { LongRanking, type RankedItem } from "../parts/Ranking";
import { useAnswer, useProfile } from "../state/open_profile";
import { adjust, route } from "../state/route";
import { choosing, scopeOf } from "../state/scope";

const LISTED_AT_FIRST = 10;
const NO_FUNCTION = -1;

export function AotView() {
  const { functions } = useProfile();
  const { data, failure, stale } = useAnswer("aot", scopeOf(route.value));
  if (!data || stale) return <Unanswered failure={failure} />;
  const figures = (row: OwnFigures, longest: number) => ({
    share: row.self_us / (longest || 1),
    figure: formatTime(row.self_us, row.is_rough),
    detail: `${formatShare(row.self_us, data.whole_us)} · ${formatCalls(row.calls, data.is_lower_bound)} ${row.calls === 1 ? "call" : "calls"}`,
  });
  const named = (id: number): Pick<RankedItem, "label" | "onClick"> =>
    id === NO_FUNCTION
      ? { label: <span class="clipped">(the runtime)</span> }
      : { label: <FunctionName info={functions.get(id)} />, onClick: () => adjust(choosing(id)) };
  const ranking = (
    title: string,
    hint: string,
    rows: (OwnFigures & { function: number })[],
    none: string,
  ) => (
    <Card key={title} title={title} hint={hint}>
      {rows.length ? (
        <LongRanking
          first={LISTED_AT_FIRST}
          items={rows.map((row) => ({ ...named(row.function), ...figures(row, rows[0]?.self_us ?? 0) }))}
        />
      ) : (
        <p class="card-note muted">{none}</p>
      )}
    </Card>
  );
  return (
    <div class="scrolling">
      <div class="overview">
        <div class="cards">
          <Card title="Compiled and interpreted" hint="Own time. Calls include resumes">
            <LongRanking
              first={LISTED_AT_FIRST}
              items={data.modes.map((row) => ({
                label: <span class="clipped">{row.name}</span>,
                ...figures(row, data.whole_us),
              }))}
            />
          </Card>
          {ranking(
            "Fell back to the interpreter",
            "By own time",
            data.fallbacks,
            "No interpreted method ran here.",
          )}
        </div>
        <div class="cards">
          {data.transitions.map(({ direction, callers }) =>
            ranking(
              direction,
              "The time of crossing alone, by caller",
              callers,
              "None was recorded. With a filter, also include wasm:*.",
            ),
          )}
        </div>
      </div>
    </div>
  );
}
