import { useEffect, useState } from "preact/hooks";
import { uploadProfile } from "../data/collector";
import { reportProblem } from "../parts/Alerts";
import { navigate } from "../state/route";

/** Adds the files, and opens the profile if there is just one. */
export async function openFiles(files: File[]): Promise<void> {
  for (const file of files) {
    try {
      const profile = await uploadProfile(file);
      navigate(files.length === 1 ? { profile } : {}, {});
    } catch (error) {
      reportProblem(error);
    }
  }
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
  return hovering ? <div class="drop-target">Drop a .wprof file to open it</div> : null;
}
