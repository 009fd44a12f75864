// IPython's cells, as in JupyterLite.
import { ROUTES } from "../../protocol";
import type { Session } from "../../session";
import { sendNow } from "../../transport/requests";
import type { CApi } from "./c_api";
import notebookSource from "./notebook.py";

/** It first runs once the shell is whole, and before the shell reads a cell. */
export const READS_A_CELL = "IPython.core.interactiveshell.InteractiveShell.transform_cell";

const REPORT_WAIT_MS = 60_000;
const NO_REPORT =
  "wasmscope has no figures for this cell, as the recording has ended. Check the collector, and reload.";

export function followCells(
  session: Session,
  python: CApi,
  handlers: Record<string, (...args: string[]) => unknown>,
): void {
  // Its functions are named again when the filters change.
  if (handlers.showCell) return;
  const module = python.loadModule("_wasmscope_notebook", notebookSource);
  handlers.showCell = (name = "") => {
    const { text, url } = reportOf(session, name);
    python.call(module, "show", text, url);
  };
  python.call(module, "install", session.config.source ? "yes" : "");
}

function reportOf(session: Session, section: string): { text: string; url: string } {
  session.calibration.report();
  const { known, key: thread } = session.thread;
  const question = { recording: known?.recording, thread, after: session.lastSent, section };
  const url = new URL(ROUTES.cell, session.config.endpoint);
  const request = { url, body: new Blob([JSON.stringify(question)]), timeoutMs: REPORT_WAIT_MS };
  const reply = session.stopped ? undefined : sendNow(request);
  if (reply?.status !== 200) return { text: NO_REPORT, url: "" };
  const { text, link } = JSON.parse(new TextDecoder().decode(reply.bytes));
  return { text, url: link ? new URL(link, url).href : "" };
}
