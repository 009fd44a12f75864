import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { asFailure } from "../data/collector";
import { Prose } from "./Explanation";
import { IconButton } from "./Icon";

interface DialogProps {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, wide, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing, not just removing, hands the focus back to where it was.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} class={wide ? "wide" : ""} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {children}
      <IconButton icon="close" label="Close" onClick={onClose} />
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  action: string;
  dangerous?: boolean;
  onSubmit: (form: FormData) => Promise<unknown>;
}

/** Stays open, with the reason, if the collector refuses. */
export function FormDialog({ action, dangerous, onSubmit, children, ...dialog }: FormDialogProps) {
  const [problem, setProblem] = useState("");
  return (
    <Dialog {...dialog}>
      <form
        onInput={() => setProblem("")}
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(new FormData(event.currentTarget)).then(dialog.onClose, (error) =>
            setProblem(asFailure(error).message),
          );
        }}
      >
        {children}
        {problem && (
          <p class="problem" role="alert">
            <Prose text={problem} />
          </p>
        )}
        <div class="dialog-actions">
          <button type="button" class="button" onClick={dialog.onClose}>
            Cancel
          </button>
          <button type="submit" class={`button ${dangerous ? "danger" : "primary"}`}>
            {action}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
