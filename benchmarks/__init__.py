"""Each `bench_*` module has a `run()` that yields figures."""
