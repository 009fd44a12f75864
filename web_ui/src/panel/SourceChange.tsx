import type { Answers } from "../data/answers";
import { useAnswer } from "../state/open_profile";
import { route } from "../state/route";
import { comparisonOf } from "../state/scope";
import { Part } from "./Part";

const TONES: Record<string, string> = { "+": "added", "-": "removed" };

/** How a function's text and its lines' figures differ between the two profiles, if both have them. */
export function SourceChange({ id }: { id: number }) {
  const { data, stale } = useAnswer("change", {
    ...comparisonOf(route.value),
    measure: route.value.measure,
    subject: String(id),
  });
  if (stale || !data) return null;
  return (
    <>
      <ChangedFigures figures={data.figures} />
      <Edits lines={data.lines} />
    </>
  );
}

function ChangedFigures({ figures: [headings, ...rows] }: Pick<Answers["change"], "figures">) {
  if (!rows.length) return null;
  return (
    <Part title="Lines that changed most" hint="With the library code that each calls">
      <table class="line-changes">
        <thead>
          <tr>
            {headings?.map((text, place) => (
              <th key={place}>{text}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((cells, row) => (
            <tr key={row}>
              {cells.map((text, place) => (
                <td key={place}>{text}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Part>
  );
}

function Edits({ lines }: Pick<Answers["change"], "lines">) {
  if (!lines.length) return null;
  return (
    <Part title="Change in its source" hint="− before, + after">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <figure class="source change" tabIndex={0} aria-label="Changed lines">
        <div>
          {lines.map(({ sign, base_line, new_line, text }, place) => (
            <div key={place} class={`line ${TONES[sign] ?? ""}`} data-line={new_line ?? base_line}>
              {`${sign} ${text}`}
            </div>
          ))}
        </div>
      </figure>
    </Part>
  );
}
