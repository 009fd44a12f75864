"""What probes need of runtime_hooks/assembly/recorder/layout.ts, under the same names."""

FIRST_FIXED_FUNCTION = 1 << 26
REHEARSED_FUNCTION = FIRST_FIXED_FUNCTION - 64

LIMIT = 128
COUNT_MASK = 132
CURRENT = 192
WAS_IN_PROBE = 304

RECENT = 1024
RECENT_BITS = 16
RECENT_SIZE = 16
RECENT_MULTIPLIER = 0x61C88647
# An entry is two i64: the parent and then the function, and the calls and then the node.
RECENT_PARENT = 0
RECENT_FUNCTION = 4
RECENT_CALLS = 8
RECENT_NODE = 12
