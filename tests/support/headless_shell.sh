#!/usr/bin/env bash
# Chromium without its windows, which starts on a fraction of the CPU time.
# Debian's build leaves wasm's traps to a signal handler that it never installs, and so crashes on one.
# Only one --disable-features counts, so the feature joins Playwright's list.
exec chromium-headless-shell "${@/#--disable-features=/--disable-features=WebAssemblyTrapHandler,}"
