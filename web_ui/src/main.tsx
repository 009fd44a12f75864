import "./styles/base.css";
import "./styles/controls.css";
import "./styles/frame.css";
import "./styles/table.css";
import "./styles/frames.css";
import "./styles/home.css";
import "./styles/overview.css";
import "./styles/tree.css";
import "./styles/chart.css";
import "./styles/panel.css";
import { render } from "preact";
import { useEffect, useErrorBoundary } from "preact/hooks";
import { facts, loadFacts, unreachable } from "./data/collector";
import { exportedId, exportedMeasure, exportedStart } from "./data/exported";
import { FileDrop } from "./home/FileDrop";
import { Home } from "./home/Home";
import { keepDoubleClicksTogether } from "./parts/double_click";
import { Explanation } from "./parts/Explanation";
import { catchLostFocus } from "./parts/focus";
import { ProfilePage } from "./profile/ProfilePage";
import { linkTo } from "./state/link";
import { adjust, route } from "./state/route";

function App() {
  const [crash, recover] = useErrorBoundary((error) => console.error(error));
  const { profile = exportedId, base } = route.value;
  const reachable = !unreachable.value;
  useEffect(() => {
    if (exportedId === undefined && reachable) loadFacts().catch(() => {});
  }, [reachable]);

  if (crash) {
    return (
      <main class="page" tabIndex={-1}>
        <Explanation title="wasmscope could not draw this view">
          <p>{String(crash)}</p>
          <a class="button" href={linkTo({ profile })} onClick={() => setTimeout(recover)}>
            Reset the view
          </a>
        </Explanation>
      </main>
    );
  }
  return (
    <>
      {profile === undefined ? <Home /> : <ProfilePage key={`${profile} ${base}`} id={profile} />}
      {exportedId === undefined && <FileDrop />}
    </>
  );
}

if (exportedId === undefined && !location.hash) {
  await loadFacts().catch(() => {});
  if (facts.value.only) adjust({ profile: facts.value.only });
}
if (exportedMeasure && !location.hash) adjust({ measure: exportedMeasure });
// A file of a part, or of a comparison, holds nothing beyond that.
if (exportedStart) adjust({ ...exportedStart, ...route.value });
const root = document.getElementById("app") as HTMLElement;
root.replaceChildren();
catchLostFocus(root);
keepDoubleClicksTogether();
render(<App />, root);
