import { useAnswerOf } from "../data/ask";
import type { FunctionInfo } from "../data/function_table";
import { Prose } from "../parts/Explanation";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { Listing } from "./Listing";
import { LocalSource } from "./LocalSource";
import { useLineFigures } from "./line_figures";

export function Source({ info }: { info: FunctionInfo }) {
  const { sourceKey, file, line, noSource } = info;
  const { id, status } = useProfile();
  const figures = useLineFigures(info.id, info.name);
  const question = sourceKey ? { subject: sourceKey, base: route.value.base } : undefined;
  const { data, failure, stale } = useAnswerOf(id, status.functions_version, "source", question);
  if (sourceKey && stale) return <div class="source" />;
  if (sourceKey && data?.lines.length) {
    const asked = route.value.line;
    const opening = asked !== undefined && figures?.byLine.has(asked) ? asked : figures?.hottest;
    return (
      <>
        <Listing key={sourceKey} lines={data.lines} line={opening ?? line} figures={figures?.byLine} />
        {figures && (
          <p class="muted caption">
            <Prose text={figures.caption} />
          </p>
        )}
      </>
    );
  }
  const fault =
    failure && (failure.kind === "not-exported" ? "This file leaves it out. " : "") + failure.message;
  return <LocalSource key={file} file={file} line={line} reason={(sourceKey && fault) || noSource} />;
}
