import { counted, formatDuration } from "../format";
import { FunctionName } from "../parts/FunctionName";
import { useProfile } from "../state/open_profile";
import { adjust } from "../state/route";
import { choosing } from "../state/scope";

const STUCK_US = 1_000_000;
const FRAMES_SHOWN = 100;

/** Where a thread has been for a second or more, or where it was when the recording was cut off. */
export function RunningStack() {
  const { status, functions } = useProfile();
  const { live, info, base } = status;
  if (base || (!live && info.complete) || (live?.paused && !live.pending)) return null;
  const stuck = status.threads.filter(({ stack }) => (stack[0]?.running_us ?? -1) >= (live ? STUCK_US : 0));
  return (
    <>
      {stuck.map(({ name, stack }) => (
        <details class="running" key={name} open>
          <summary>
            <strong>{name}</strong> {live ? "has been busy for" : "was cut off after running for"}{" "}
            {formatDuration(stack[0]?.running_us ?? 0)}, in this stack (innermost first)
          </summary>
          <ol aria-label={`Stack of ${name}`}>
            {stack
              .slice(-FRAMES_SHOWN)
              .reverse()
              .map((frame, index) => (
                <li key={index}>
                  <button type="button" onClick={() => adjust(choosing(frame.function))}>
                    <FunctionName info={functions.get(frame.function)} />
                    <span class="muted">{formatDuration(frame.running_us)}</span>
                  </button>
                </li>
              ))}
            {stack.length > FRAMES_SHOWN && (
              <li>and {counted(stack.length - FRAMES_SHOWN, "outer frame")}</li>
            )}
          </ol>
        </details>
      ))}
    </>
  );
}
