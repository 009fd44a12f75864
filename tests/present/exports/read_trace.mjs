// Prints what DevTools' trace engine finds in a trace file.
import { analyzeTrace } from "@paulirish/trace_engine/analyze-trace.mjs";
import { calculateWindow } from "@paulirish/trace_engine/models/trace/extras/MainThreadActivity.js";

const { data } = (await analyzeTrace(process.argv[2])).parsedTrace;
const { extensionTrackData, extensionMarkers, entryToNode } = data.ExtensionTraceData;
const origin = data.Meta.traceBounds.min;
const entries = extensionTrackData.flatMap((group) =>
  Object.entries(group.entriesByTrack).flatMap(([track, events]) =>
    events.map((event) => ({
      group: group.name,
      track,
      name: event.name,
      start: event.ts - origin,
      duration: event.dur,
      self: entryToNode.get(event)?.selfTime,
      parent: entryToNode.get(event)?.parent?.entry.name ?? null,
      properties: event.devtoolsObj.properties,
      detail: event.userDetail.wasmscope,
    })),
  ),
);
console.log(
  JSON.stringify({
    isGeneric: data.Meta.traceIsGeneric,
    range: data.Meta.traceBounds.range,
    firstShown: calculateWindow(data.Meta.traceBounds, data.Renderer.processes.get(1).threads.get(1).entries)
      .range,
    measures: data.UserTimings.performanceMeasures.length,
    markers: extensionMarkers.map((marker) => marker.name),
    entries,
  }),
);
