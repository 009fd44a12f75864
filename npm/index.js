// The app's API. Where the profiler is absent, it does nothing.
export { attach, mark, replay, section, start, stop } from "../runtime_hooks/app_api/wasmscope.js";
