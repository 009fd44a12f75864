/** Source from a folder that the user chooses, for a function of which the profile has only the position. */

import { signal } from "@preact/signals";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { reportProblem } from "../parts/Alerts";
import { Prose } from "../parts/Explanation";
import { Listing } from "./Listing";

const chosenFiles = signal<File[]>([]);

const partsFromEnd = (path: string) => path.split(/[\\/]/).reverse();

/** Those whose paths end most like this one. A build's paths begin wherever it was made. */
function likeliest(files: File[], path: string): File[] {
  const wanted = partsFromEnd(path);
  const likeness = ({ webkitRelativePath }: File) =>
    [...partsFromEnd(webkitRelativePath), null].findIndex((part, place) => part !== wanted[place]);
  const named = files.filter(({ name }) => name === wanted[0]);
  const best = Math.max(...named.map(likeness));
  return named.filter((file) => likeness(file) === best);
}

export function LocalSource({ file, line, reason }: { file: string; line: number; reason: string }) {
  const files = chosenFiles.value;
  const candidates = useMemo(() => likeliest(files, file), [files, file]);
  const found = candidates.length === 1 ? candidates[0] : undefined;
  const [read, setRead] = useState<{ of: File; text: string }>();
  const chooser = useRef<HTMLInputElement>(null);
  useEffect(() => {
    found?.text().then((text) => setRead({ of: found, text }), reportProblem);
  }, [found]);
  const lines = useMemo(
    () => read?.text.split(/\r?\n/).map((text): [string, string][] => [["", text]]),
    [read],
  );
  const isShown = found && read?.of === found && lines;
  const miss = candidates.length
    ? "Several files in the folder could be it."
    : "The folder has no such file.";
  return (
    <>
      {isShown && <Listing lines={lines} line={line} />}
      <p class="muted">
        {isShown ? (
          `From ${found.webkitRelativePath}, which may have changed since the build.`
        ) : (
          <Prose text={reason} />
        )}{" "}
        {file && files.length > 0 && !found && `${miss} `}
        {file && (
          <button type="button" class="link" onClick={() => chooser.current?.click()}>
            Choose the source folder
          </button>
        )}
      </p>
      <input
        ref={chooser}
        type="file"
        hidden
        {...{ webkitdirectory: true }}
        onChange={({ currentTarget }) => {
          chosenFiles.value = [...(currentTarget.files ?? [])];
        }}
      />
    </>
  );
}
