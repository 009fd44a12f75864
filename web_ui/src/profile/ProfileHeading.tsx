import type { Info } from "../data/answers";
import { isExport } from "../data/exported";
import { defaultName, formatDate, formatDuration, formatUrl } from "../format";
import { LiveBadge, LiveControls } from "../live/LiveControls";
import { IconButton } from "../parts/Icon";
import { linkTo } from "../state/link";
import { useProfile } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { ExportMenu } from "./ExportMenu";

const beganAt = (info: Info) => new Date(info.started_at * 1000);
const dateOf = (info: Info) => (info.started_at ? formatDate(beganAt(info)) : "");

export function titleOf(info: Info, id: string): string {
  const { target } = info.options;
  return (
    info.label || defaultName(typeof target === "string" && target ? target : info.url, beganAt(info)) || id
  );
}

export function ProfileHeading({ onChanged }: { onChanged: () => void }) {
  const { id, status } = useProfile();
  const { info, live } = status;
  const { base, swapped } = route.value;

  if (status.base && base !== undefined) {
    const other = status.base;
    const side = (role: string, of: Info, profile: string) => (
      <a
        class="compared"
        href={isExport ? undefined : linkTo({ profile })}
        title={`${profile} · ${dateOf(of)}`}
      >
        <span class="badge">{role}</span>
        <span class="clipped">
          {titleOf(info, id) === titleOf(other, base) ? profile : titleOf(of, profile)}
        </span>
      </a>
    );
    return (
      <>
        <h1 class="comparing">Compare</h1>
        {side("Before", status.base, base)}
        {isExport ? (
          "→"
        ) : (
          <IconButton
            icon="swap"
            label="Swap before and after"
            onClick={() => navigate({ profile: base, base: id, swapped: swapped ? undefined : true })}
          />
        )}
        {side("After", info, id)}
        <span class="spacer" />
        {!isExport && <ExportMenu />}
      </>
    );
  }
  return (
    <>
      <h1 class="clipped" title={info.url}>
        {titleOf(info, id)}
      </h1>
      {live && <LiveBadge live={live} />}
      {!live && !info.complete && (
        <a class="badge warn" href={linkTo({ ...route.value, tab: "overview" })} title={info.end_reason}>
          Incomplete
        </a>
      )}
      <span class="heading-facts clipped">
        {[formatDuration(info.duration_us), info.label && dateOf(info), info.label && formatUrl(info.url)]
          .filter(Boolean)
          .join(" · ")}
      </span>
      {live && <LiveControls live={live} onChanged={onChanged} />}
      {!isExport && <ExportMenu />}
    </>
  );
}
