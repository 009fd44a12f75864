"""Turns the function indices of a wasm module into names, files and lines. Start at `naming`."""
