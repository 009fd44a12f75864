"""wasmscope's collector: receives, stores, names and shows profiles of WebAssembly apps."""
