"""The WebAssembly binary format: bytes in, values out."""
