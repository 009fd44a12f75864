import { Prose } from "../parts/Explanation";
import { useAnswer } from "../state/open_profile";
import { route } from "../state/route";
import { comparisonOf, showFunction } from "../state/scope";

/** What a comparison comes to, in calls and in time, or in memory. */
export function Verdict() {
  const { data, stale } = useAnswer("verdict", {
    ...comparisonOf(route.value),
    measure: route.value.measure,
  });
  if (!data) return null;
  const tone = data.direction > 0 ? "more" : data.direction < 0 ? "less" : "";
  return (
    <section class={`verdict ${tone}`} aria-label="Verdict" aria-busy={stale}>
      <h2>{data.headline}</h2>
      <ul>
        {data.details.map(({ text, function: id }) => (
          <li key={text}>
            {id === null ? (
              <Prose text={text} />
            ) : (
              <button type="button" class="link" disabled={stale} onClick={() => showFunction(id)}>
                {text}
              </button>
            )}
          </li>
        ))}
      </ul>
    </section>
  );
}
