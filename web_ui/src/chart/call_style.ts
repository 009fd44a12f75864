import { useMemo } from "preact/hooks";
import { barColour, eventColour } from "../colours";
import { at } from "../data/answers";
import { eventKindOf, legend } from "../data/legend";
import { shortUrls } from "../format";
import { useProfile } from "../state/open_profile";
import { isDark } from "../state/theme";
import type { BarStyle } from "./paint";

/** Calls in the colour of their namespace and events in that of their kind, dimmed unless the search matches. */
export function useCallStyle(): BarStyle {
  const { functions, search } = useProfile();
  return useMemo(() => {
    const colours: string[] = [];
    return {
      colour({ track, place }) {
        if (track.events) return eventColour(track.events[place]?.kind ?? "");
        const id = at(track.function, place);
        const group = functions.colourGroup(id);
        colours[group] ??= barColour(functions.get(id));
        return colours[group];
      },
      labels({ track, place }) {
        const event = track.events?.[place];
        if (event) {
          const verb =
            !eventKindOf(event.kind).names_kind || event.name.startsWith(event.kind) ? "" : `${event.kind} `;
          const short = shortUrls(event.name);
          return [verb + short, short || event.kind];
        }
        const { name, shortName, leafName } = functions.get(at(track.function, place));
        return [name, shortName, leafName];
      },
      isDimmed: ({ track, place }) =>
        !!search.matches && !track.events && !search.matches[at(track.function, place)],
    };
  }, [functions, search, isDark.value, legend.value]);
}
