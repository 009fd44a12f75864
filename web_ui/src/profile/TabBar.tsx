import { useShortcuts } from "../state/keys";
import { linkTo, TABS } from "../state/link";
import { useProfile } from "../state/open_profile";
import { navigate, route } from "../state/route";
import { SearchBox } from "./SearchBox";
import { currentTab, offeredTabs, VIEWS } from "./views";

export function TabBar() {
  const { status } = useProfile();
  const tabs = offeredTabs(status);
  useShortcuts(Object.fromEntries(tabs.map((tab) => [TABS.indexOf(tab) + 1, () => navigate({ tab })])));
  return (
    <nav class="tab-bar" aria-label="Views">
      {tabs.map((tab) => (
        <a
          key={tab}
          href={linkTo({ ...route.value, tab })}
          aria-current={tab === currentTab(status) ? "page" : undefined}
        >
          {VIEWS[tab].title}
        </a>
      ))}
      <span class="spacer" />
      <SearchBox />
    </nav>
  );
}
