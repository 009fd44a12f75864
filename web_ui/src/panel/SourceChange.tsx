import { useAnswer } from "../state/open_profile";
import { route } from "../state/route";
import { comparisonOf } from "../state/scope";
import { Part } from "./Part";

const TONES: Record<string, string> = { "+": "added", "-": "removed" };

/** How a function's text differs between the two profiles, if it does and both have it. */
export function SourceChange({ id }: { id: number }) {
  const { data, stale } = useAnswer("change", { ...comparisonOf(route.value), subject: String(id) });
  if (stale || !data?.lines.length) return null;
  return (
    <Part title="Change in its source" hint="− before, + after">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <figure class="source change" tabIndex={0} aria-label="Changed lines">
        <div>
          {data.lines.map(({ sign, base_line, new_line, text }, place) => (
            <div key={place} class={`line ${TONES[sign] ?? ""}`} data-line={new_line ?? base_line}>
              {`${sign} ${text}`}
            </div>
          ))}
        </div>
      </figure>
    </Part>
  );
}
