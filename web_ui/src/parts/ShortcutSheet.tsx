import { Dialog } from "./Dialog";

const GROUPS: Record<string, [keys: string, action: string][]> = {
  Everywhere: [
    ["1 2 3 4", "Overview, tree, flame graph, timeline"],
    ["5 6 7 8", "Start-up, sections, modules, components"],
    ["/", "Search"],
    ["Esc", "Close the panel, then clear the search"],
    ["u", "Show the whole profile again"],
    ["e", "Export"],
    ["p", "Stop or start recording"],
    ["t", "Light or dark theme"],
    ["?", "This sheet"],
  ],
  "Call tree": [
    ["↑ ↓", "Previous or next row"],
    ["← →", "Close or open"],
    ["Home End", "First or last row"],
    ["h", "Expand the hot path"],
    ["*", "Open everything below"],
    ["v", "Top-down, bottom-up or flat"],
    ["n N", "Next or previous match"],
  ],
  "Reshape the tree": [
    ["f", "Focus on the selection"],
    ["x", "Hide the selected function"],
    ["X", "Hide its namespace"],
    ["l", "Fold or unfold libraries"],
    ["r", "Collapse recursion"],
  ],
  "Flame graph and timeline": [
    ["w s", "Zoom in or out"],
    ["a d", "Pan"],
    ["0", "Zoom to fit"],
    ["↑ ↓ ← →", "Select a neighbouring bar"],
    ["Enter", "Zoom to the selected bar"],
    ["m", "Narrow the other views to the time on screen"],
  ],
};

export function ShortcutSheet({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" wide onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(GROUPS).map(([title, shortcuts]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {shortcuts.map(([keys, action]) => (
                <div key={keys}>
                  <dt>{action}</dt>
                  <dd>
                    {keys.split(" ").map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
