/** The views of a profile. A new one is a name in `TABS`, and an entry here. */

import type { FunctionComponent } from "preact";
import { FlameView } from "../chart/FlameView";
import { TimelineView } from "../chart/TimelineView";
import type { Status } from "../data/answers";
import { canAnswer } from "../data/exported";
import { FRAME, FramesView } from "../frames/FramesView";
import { OverviewView } from "../overview/OverviewView";
import { TABS, type Tab } from "../state/link";
import { route } from "../state/route";
import { AotView } from "../tables/AotView";
import { ComponentsView } from "../tables/ComponentsView";
import { ModulesView } from "../tables/ModulesView";
import { SectionsView } from "../tables/SectionsView";
import { StartupView } from "../tables/StartupView";
import { TreeView } from "../tree/TreeView";

export interface View {
  title: string;
  Content: FunctionComponent;
  /** What of the scope it heeds: the time and thread, and beyond those the steps and raw times. */
  heeds?: "time" | "steps";
  /** It can fold libraries. */
  folds?: boolean;
  searches?: boolean;
  compares?: boolean;
  /** It has nothing to show of a profile with no calls. */
  needsCalls?: boolean;
  isOffered?(status: Status): boolean;
}

const ofCallPaths = {
  heeds: "steps",
  folds: true,
  searches: true,
  compares: true,
  needsCalls: true,
} as const;

export const VIEWS: Record<Tab, View> = {
  overview: { title: "Overview", Content: OverviewView, heeds: "steps", folds: true },
  tree: { title: "Call tree", Content: TreeView, ...ofCallPaths },
  flame: { title: "Flame graph", Content: FlameView, ...ofCallPaths },
  timeline: { title: "Timeline", Content: TimelineView, heeds: "time", searches: true },
  startup: {
    title: "Start-up",
    Content: StartupView,
    isOffered: (status) => status.has_startup && canAnswer("startup", {}),
  },
  sections: {
    title: "Sections",
    Content: SectionsView,
    isOffered: (status) => status.sections.length > 0 && canAnswer("sections", {}),
  },
  modules: { title: "Modules", Content: ModulesView, heeds: "steps", needsCalls: true },
  components: {
    title: "Components",
    Content: ComponentsView,
    heeds: "steps",
    isOffered: (status) => status.has_components,
  },
  aot: { title: "AOT", Content: AotView, heeds: "steps", isOffered: (status) => status.has_compiled_methods },
  frames: {
    title: "Frames",
    Content: FramesView,
    isOffered: (status) => status.sections.some(({ name }) => name === FRAME) && canAnswer("frames", {}),
  },
};

export function offeredTabs(status: Status): Tab[] {
  return TABS.filter((tab) => (status.base ? VIEWS[tab].compares : (VIEWS[tab].isOffered?.(status) ?? true)));
}

export function currentTab(status: Status): Tab {
  const tabs = offeredTabs(status);
  return tabs.find((tab) => tab === route.value.tab) ?? (tabs[0] as Tab);
}
