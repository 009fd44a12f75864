import { useState } from "preact/hooks";
import { facts } from "../data/collector";
import { attempt } from "../parts/Alerts";

function Snippet({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    await navigator.clipboard.writeText(text);
    setCopied(true);
  };
  return (
    <div class="snippet">
      <code>{text}</code>
      {navigator.clipboard && (
        <button type="button" class="button" onClick={() => attempt(copy())}>
          {copied ? "Copied" : "Copy"}
        </button>
      )}
    </div>
  );
}

/** The ways to get a first profile. */
export function Connect() {
  const { shim } = facts.value;
  return (
    <ol class="connect">
      <li>
        <h3>Serve your app through the collector</h3>
        <p>Give it a folder or your dev server’s URL, then open the app at the address it prints.</p>
        <Snippet text="collector serve path/to/app" />
      </li>
      {shim && (
        <li>
          <h3>Or add one tag to your page</h3>
          <p>Put it before every other script. With no collector running, it does nothing.</p>
          <Snippet text={`<script src="${new URL(shim, location.href)}"></script>`} />
        </li>
      )}
      <li>
        <h3>Or record without opening a browser</h3>
        <p>Then drop the file anywhere on this page.</p>
        <Snippet text="collector record path/to/app -o run.wprof" />
      </li>
    </ol>
  );
}
