import { useEffect, useState } from "preact/hooks";
import { asFailure, Failure, uploadProfile } from "../data/collector";
import { reportProblem } from "../parts/Alerts";
import { navigate } from "../state/route";

/** Adds the files, and opens the profile if there is just one. */
export async function openFiles(files: File[]): Promise<void> {
  const uploads = await Promise.allSettled(files.map(uploadProfile));
  const added = uploads.flatMap((upload) => (upload.status === "fulfilled" ? [upload.value] : []));
  const refused = uploads.flatMap((upload) =>
    upload.status === "rejected" ? [asFailure(upload.reason)] : [],
  );
  if (added.length) navigate(files.length === 1 ? { profile: added[0] } : {}, {});
  reportProblem(new Failure(refused[0]?.kind ?? "refused", refused.map(({ message }) => message).join(" ")));
}

/** Makes the whole window a place to drop profiles on. */
export function FileDrop() {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listen = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setHovering(event.type === "dragover");
      if (event.type === "drop") void openFiles([...event.dataTransfer.files]);
    };
    const controller = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, listen, { signal: controller.signal });
    }
    return () => controller.abort();
  }, []);
  return hovering ? (
    <div class="drop-target">Drop a .wprof, .cpuprofile or .nettrace file to open it</div>
  ) : null;
}
