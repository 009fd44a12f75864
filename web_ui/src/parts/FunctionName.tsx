import { type Coloured, markColour } from "../colours";
import type { FunctionInfo } from "../data/function_table";
import { SAMPLED_HINT } from "../format";

export function Swatch({ of }: { of: Coloured }) {
  return <span class="swatch" style={{ background: markColour(of) }} />;
}

export function SampledBadge() {
  return (
    <span class="badge sampled" title={SAMPLED_HINT}>
      sampled
    </span>
  );
}

/** Where room is short, the namespace gives way first, and then the class. */
export function FunctionName({ info }: { info: FunctionInfo }) {
  return (
    <span class="function-name" title={info.name}>
      <Swatch of={info} />
      <span class="namespace">{info.name.slice(0, -info.shortName.length)}</span>
      <span class="owner">{info.shortName.slice(0, -info.leafName.length)}</span>
      <span class="leaf">{info.leafName}</span>
      {info.sampled && <SampledBadge />}
    </span>
  );
}
