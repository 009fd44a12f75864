import { formatDuration, formatShare } from "../format";

interface Part {
  name: string;
  us: number;
  colour: string;
}

/** One bar cut into parts, with its legend. */
export function Split({ parts }: { parts: Part[] }) {
  const whole = parts.reduce((sum, { us }) => sum + us, 0);
  return (
    <>
      <div class="split-bar">
        {parts.map(
          ({ name, us, colour }) => us > 0 && <span key={name} style={{ flex: us, background: colour }} />,
        )}
      </div>
      <dl class="split-legend">
        {parts.map(({ name, us, colour }) => (
          <div key={name}>
            <dt>
              <span class="swatch" style={{ background: colour }} />
              {name}
            </dt>
            <dd>
              <strong>{formatDuration(us)}</strong> <span class="muted">{formatShare(us, whole)}</span>
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}
