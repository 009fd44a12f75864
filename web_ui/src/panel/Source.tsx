import { useAnswerOf } from "../data/ask";
import type { FunctionInfo } from "../data/function_table";
import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { Listing } from "./Listing";
import { LocalSource } from "./LocalSource";

export function Source({ info: { sourceKey, file, line, noSource } }: { info: FunctionInfo }) {
  const { id, status } = useProfile();
  const question = sourceKey ? { subject: sourceKey, base: route.value.base } : undefined;
  const { data, failure, stale } = useAnswerOf(id, status.functions_version, "source", question);
  if (sourceKey && stale) return <div class="source" />;
  if (sourceKey && data?.lines.length) return <Listing key={sourceKey} lines={data.lines} line={line} />;
  const fault =
    failure && (failure.kind === "not-exported" ? "This file leaves it out. " : "") + failure.message;
  return <LocalSource key={file} file={file} line={line} reason={(sourceKey && fault) || noSource} />;
}
