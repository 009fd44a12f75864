"""Small files written from their formats' specifications, with times that are known exactly."""

import struct

SAMPLER, RUNDOWN = "Microsoft-DotNETCore-SampleProfiler", "Microsoft-Windows-DotNETRuntimeRundown"


def cpu_profile():
    """A sample each millisecond: main > parse 2, its collection 1, main > wasm 1, idle 2, the engine 1."""

    def node(number, name, children=(), url="", line=-1):
        frame = {"functionName": name, "scriptId": "1", "url": url, "lineNumber": line, "columnNumber": line}
        return {"id": number, "callFrame": frame, "children": list(children)}

    nodes = [
        node(1, "(root)", [2, 4, 5, 6]),
        node(2, "main", [3, 7], "file:///app/m%C3%A4in.js", 2),
        node(3, "<b>parse</b>", [], "file:///app/m%C3%A4in.js", 8),
        node(4, "(idle)"),
        node(5, "(program)"),
        node(6, "(garbage collector)"),
        node(7, "js-to-wasm:i:i", [8], "wasm://wasm/00ab", 0),
        node(8, "wasm-function[4]", [], "wasm://wasm/00ab", 0),
    ]
    samples = {"samples": [3, 3, 6, 8, 4, 4, 5], "timeDeltas": [0, *[1000] * 6]}
    return {"nodes": nodes, "startTime": 5_000_000, "endTime": 5_007_000, **samples}


def text(value):
    return f"{value}\0".encode("utf-16-le")


def small_trace(pointer_bytes=8, *, rundown=True, first_sequence=1):
    """With plain headers. Milliseconds: Load(int) 3, Load(string) 1 and a sleep 2, under Main."""
    data = bytearray(b"Nettrace\x14\0\0\0!FastSerialization.1")

    def begin(name, version):
        data.extend(b"\5\5\1" + struct.pack("<III", version, version, len(name)) + name.encode() + b"\6")

    def block(name, body):
        begin(name, 2)
        data.extend(struct.pack("<I", len(body)))
        data.extend(bytes(-len(data) % 4) + body + b"\6")

    def records(name, rows):
        body = struct.pack("<HHQQ", 20, 0, 0, 0)
        for sequence, (kind, stack, time, payload) in enumerate(rows, first_sequence):
            fields = struct.pack("<IIQQIIQ32xI", kind, sequence, 7, 9, 0, stack, time, len(payload)) + payload
            body += struct.pack("<I", len(fields)) + fields + bytes(-len(fields) % 4)
        block(name, body)

    begin("Trace", 4)
    data.extend(struct.pack("<8HQQ4I", 2024, 5, 3, 1, 12, 0, 0, 0, 500, 1000, pointer_bytes, 1, 1, 1) + b"\6")
    kinds = [(1, SAMPLER, 0), (2, RUNDOWN, 144), (3, RUNDOWN, 154)]
    described = (
        struct.pack("<I", kind) + text(name) + struct.pack("<I", event) for kind, name, event in kinds
    )
    records("MetadataBlock", [(0, 0, 0, payload + bytes(22)) for payload in described])
    stacks = [
        struct.pack("<I2" + "IQ"[pointer_bytes // 8], 2 * pointer_bytes, at, 105) for at in (205, 305, 405)
    ]
    block("StackBlock", struct.pack("<II", 1, 3) + b"".join(stacks))
    rows = [
        (1, stack, 500 + at, struct.pack("<I", 1 + (stack < 3)))
        for at, stack in enumerate([1, 1, 1, 2, 3, 3])
    ]
    methods = [
        ("Shop.Program", "Main", "void  ()"),
        ("Shop.Cache`1[System.__Canon]+Page", "Load", "void  (int32)"),
        ("Shop.Cache`1[System.__Canon]+Page", "Load", "void  (class System.String)"),
        ("System.Threading.Thread", "Sleep", "void  (int32)"),
    ]
    for number, names in enumerate(methods if rundown else (), 1):
        place = struct.pack("<QQQIII", number, 77, 100 * number, 50, 0, 0)
        rows.append((2, 0, 600, place + b"".join(map(text, names))))
    rows.append((3, 0, 600, struct.pack("<Q16x", 77) + text("C:\\app\\Shop.dll")))
    records("EventBlock", rows)
    return bytes(data + b"\1")
