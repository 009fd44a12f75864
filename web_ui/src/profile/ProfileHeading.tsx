import type { Info } from "../data/answers";
import { isExport } from "../data/exported";
import { formatDate, formatDuration, formatUrl } from "../format";
import { LiveControls } from "../live/LiveControls";
import { IconButton } from "../parts/Icon";
import { useProfile } from "../state/open_profile";
import { linkTo, navigate, route } from "../state/route";
import { ExportMenu } from "./ExportMenu";

export const titleOf = (info: Info, id: string): string => info.label || formatUrl(info.url) || id;

const dateOf = (info: Info) => (info.started_at ? formatDate(new Date(info.started_at * 1000)) : "");

export function ProfileHeading({ onChanged }: { onChanged: () => void }) {
  const { id, status } = useProfile();
  const { info, live } = status;
  const { base, tab, view } = route.value;

  if (status.base && base !== undefined) {
    const side = (role: string, of: Info, profile: string) => (
      <a class="compared" href={linkTo({ profile })} title={`${profile} · ${dateOf(of)}`}>
        <span class="badge">{role}</span>
        <span class="clipped">{of.label || profile}</span>
      </a>
    );
    return (
      <>
        <h1 class="comparing">Compare</h1>
        {side("Before", status.base, base)}
        <IconButton
          icon="swap"
          label="Swap before and after"
          onClick={() => navigate({ profile: base, base: id, tab, view }, {})}
        />
        {side("After", info, id)}
      </>
    );
  }
  return (
    <>
      <h1 class="clipped" title={info.url}>
        {titleOf(info, id)}
      </h1>
      {live && <span class={`badge ${live.paused ? "" : "live"}`}>{live.paused ? "Stopped" : "Live"}</span>}
      {!live && !info.complete && (
        <a class="badge warn" href={linkTo({ ...route.value, tab: "overview" })} title={info.end_reason}>
          Incomplete
        </a>
      )}
      <span class="heading-facts clipped">
        {[formatDuration(info.duration_us), dateOf(info), info.label && formatUrl(info.url)]
          .filter(Boolean)
          .join(" · ")}
      </span>
      {live && <LiveControls live={live} onChanged={onChanged} />}
      {!isExport && <ExportMenu />}
    </>
  );
}
