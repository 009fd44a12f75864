import { useProfile } from "../state/open_profile";
import { route } from "../state/route";
import { toggleLibraries } from "../state/scope";
import { Explanation } from "./Explanation";

/** Offered when the search matches library functions, which folding may have taken out of the tree. */
export function UnfoldMatches() {
  const { functions, search, scope } = useProfile();
  if (!scope?.is_folded || !search.matches || !functions.anyIsLibrary(search.matches)) return null;
  return (
    <button type="button" class="link" onClick={() => toggleLibraries(scope)}>
      Search the folded libraries too
    </button>
  );
}

export function NoMatch() {
  return (
    <Explanation title="No function matches">
      <p>Nothing in this tree has “{route.value.search}” in its name.</p>
      <UnfoldMatches />
    </Explanation>
  );
}
