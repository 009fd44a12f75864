"""An app that runs wasm in every kind of scope, and hands it a module in every way.

Each case has a module of its own, whose function has the case's name. Its script is the body of an async
function that gives `fib(10)`. In it, BYTES is the module, NAME the case's name, and TAG the script tag.
"""

import json
from dataclasses import dataclass, field

import wasmtime

from tests.support.command import ROOT
from tests.support.fib_app import page_html
from tests.support.recording import write_app

FIB = (ROOT / "tests/capture/instrument/fixtures/fib.wat").read_text()
RUN = "(await WebAssembly.instantiate(BYTES)).instance.exports.fib(10)"
CALL = "new WebAssembly.Instance(module).exports.fib(10)"
SHARED_MEMORY = "new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true })"
PARK = f"Atomics.wait(new Int32Array({SHARED_MEMORY}.buffer), 0, 0)"
ANSWER = f"(async () => postMessage({RUN}))()"
SHARED = f"onconnect = async ({{ ports: [port] }}) => port.postMessage({RUN})"
FRAME = f"""<script type="module">(opener ?? parent).postMessage({RUN}, "*")</script>"""
HELPERS = """
const heard = (from) => new Promise((resolve) => { from.onmessage = ({ data }) => resolve(data); });
const asked = (worker, ...message) => (worker.postMessage(...message), heard(worker));
const blob = (text, type = "text/javascript") => URL.createObjectURL(new Blob([text], { type }));
const frame = (fields) => document.body.appendChild(Object.assign(document.createElement("iframe"), fields));
const loaded = (tag) => new Promise((resolve) => { tag.onload = () => resolve([tag.contentWindow]); });
const text = async (url) => (await fetch(url)).text();
async function sound(name, processorOptions) {
  const audio = new OfflineAudioContext(1, 128, 48000);
  await audio.audioWorklet.addModule(`${name}.js`);
  const node = new AudioWorkletNode(audio, "sound", { processorOptions });
  node.connect(audio.destination);
  await heard(node.port);
  return (await audio.startRendering()).getChannelData(0)[0];
}
"""
PROCESSOR = """registerProcessor("sound", class extends AudioWorkletProcessor {
  constructor({ processorOptions: { module } }) {
    super();
    (async () => { this.fib = (%s).exports.fib; this.port.postMessage("ready"); })();
  }
  process(_, [[output]]) { output.fill(this.fib(10)); }
});"""


@dataclass(frozen=True)
class Case:
    # Its row in docs/browsers.md.
    row: str
    script: str
    # By the end of their names, which begin with the case's.
    files: dict = field(default_factory=dict)


CASES = {
    "in_page": Case("The page", f"return {RUN}"),
    "classic": Case("Dedicated worker", 'return heard(new Worker("NAME.js"))', {".js": ANSWER}),
    "as_module": Case(
        "Dedicated worker", 'return heard(new Worker("NAME.js", { type: "module" }))', {".js": ANSWER}
    ),
    "from_blob": Case("Dedicated worker", f"return heard(new Worker(blob(`{ANSWER}`)))"),
    "from_data": Case("Dedicated worker", f"return heard(new Worker(`data:text/javascript,{ANSWER}`))"),
    "nested": Case(
        "Dedicated worker",
        'return heard(new Worker("NAME-outer.js"))',
        {"-outer.js": 'new Worker("NAME.js").onmessage = ({ data }) => postMessage(data)', ".js": ANSWER},
    ),
    "parked": Case(
        "A worker that then blocks",
        'return heard(new Worker("NAME.js"))',
        {".js": f"const module = new WebAssembly.Module(BYTES); postMessage({CALL}); {PARK}"},
    ),
    "parked_by_port": Case(
        "A worker that then blocks",
        """const { port1, port2 } = new MessageChannel();
        new Worker("NAME.js").postMessage(null, [port2]);
        return asked(port1, await WebAssembly.compile(BYTES))""",
        {
            ".js": "onmessage = ({ ports: [port] }) => "
            f"port.onmessage = ({{ data: module }}) => {{ port.postMessage({CALL}); {PARK} }}"
        },
    ),
    "terminated": Case(
        "A worker that is terminated",
        'const job = new Worker("NAME.js"), answer = await heard(job); job.terminate(); return answer',
        {".js": ANSWER},
    ),
    "terminated_parked": Case(
        "A worker that then blocks",
        'const job = new Worker("NAME.js"), answer = await heard(job); job.terminate(); return answer',
        {".js": f"{ANSWER}.then(() => {PARK})"},
    ),
    "shared_file": Case(
        "Shared worker from a file", 'return heard(new SharedWorker("NAME.js").port)', {".js": SHARED}
    ),
    "shared_blob": Case(
        "Shared worker from a blob", f'return heard(new SharedWorker(blob(`{SHARED}`), "NAME").port)'
    ),
    "service": Case(
        "Service worker",
        """navigator.serviceWorker.register("NAME.js", { scope: "none/" });
        return heard(new BroadcastChannel("NAME"))""",
        {
            ".js": 'importScripts("NAME-part.js")',
            "-part.js": f'(async () => new BroadcastChannel("NAME").postMessage({RUN}))()',
        },
    ),
    "sound_module": Case(
        "Audio worklet",
        'return sound("NAME", { module: await WebAssembly.compile(BYTES) })',
        {".js": PROCESSOR % "new WebAssembly.Instance(module)"},
    ),
    "sound_bytes": Case(
        "Audio worklet",
        'return sound("NAME", {})',
        {".js": PROCESSOR % "(await WebAssembly.instantiate(BYTES)).instance"},
    ),
    "sound_at_once": Case(
        "`new WebAssembly.Module` in an audio worklet",
        'return sound("NAME", {})',
        {".js": PROCESSOR % "new WebAssembly.Instance(new WebAssembly.Module(BYTES))"},
    ),
    "painting": Case(
        "Paint worklet",
        'await CSS.paintWorklet.addModule("NAME.js"); return 55',
        {".js": f"const module = new WebAssembly.Module(BYTES); {CALL}"},
    ),
    "own_frame": Case(
        "Frame of the app", 'frame({ src: "NAME.html" }); return heard(window)', {".html": f"TAG{FRAME}"}
    ),
    "blank_frame": Case(
        "Empty frame that the page fills",
        f"const {{ WebAssembly }} = frame({{}}).contentWindow; return {RUN}",
    ),
    "srcdoc_frame": Case(
        "Frame from `srcdoc` or a blob",
        'frame({ name: "NAME", srcdoc: await text("NAME.txt") }); return heard(window)',
        {".txt": FRAME},
    ),
    "blob_frame": Case(
        "Frame from `srcdoc` or a blob",
        'frame({ id: "NAME", src: blob(await text("NAME.txt"), "text/html") }); return heard(window)',
        {".txt": FRAME},
    ),
    "sandboxed": Case(
        "Frame from another origin",
        """frame({ name: "NAME", sandbox: "allow-scripts", srcdoc: await text("NAME.txt") });
        return heard(window)""",
        {".txt": FRAME},
    ),
    "foreign_frame": Case(
        "Frame from another origin",
        'frame({ src: "ELSEWHERE/NAME.html" }); return heard(window)',
        {".html": FRAME},
    ),
    "popup": Case("Pop-up of the app", 'open("NAME.html"); return heard(window)', {".html": f"TAG{FRAME}"}),
    "foreign_popup": Case(
        "Pop-up from another origin", 'open("ELSEWHERE/NAME.html"); return heard(window)', {".html": FRAME}
    ),
    "at_once": Case(
        "A module compiled in place", f"const module = new WebAssembly.Module(BYTES); return {CALL}"
    ),
    "streamed": Case(
        "A module compiled in place",
        f'const module = await WebAssembly.compileStreaming(fetch("NAME.wasm")); return {CALL}',
    ),
    "posted": Case(
        "A module sent in a message",
        'return asked(new Worker("NAME.js"), { job: [await WebAssembly.compile(BYTES)] })',
        {".js": f"onmessage = ({{ data: {{ job: [module] }} }}) => postMessage({CALL})"},
    ),
    "posted_back": Case(
        "A module sent in a message",
        f'const module = await heard(new Worker("NAME.js")); return {CALL}',
        {".js": "WebAssembly.compile(BYTES).then(postMessage)"},
    ),
    "posted_to_frame": Case(
        "A module sent in a message",
        """const [other] = await loaded(frame({ src: "NAME.html" }));
        other.postMessage(await WebAssembly.compile(BYTES));
        return heard(window)""",
        {".html": f"TAG<script>onmessage = ({{ data: module }}) => parent.postMessage({CALL})</script>"},
    ),
    "lent": Case(
        "A module taken from another frame",
        """const [other] = await loaded(frame({ src: "NAME.html" }));
        return (await other.WebAssembly.instantiate(await WebAssembly.compile(BYTES))).exports.fib(10)""",
        {".html": "TAG<p>"},
    ),
    "borrowed": Case(
        "A module taken from another frame",
        f"""const [other] = await loaded(frame({{ src: "NAME.html" }}));
        const module = await other.WebAssembly.compile(BYTES);
        return {CALL}""",
        {".html": "TAG<p>"},
    ),
    "unseen": Case(
        "A module from a frame that is not recorded",
        f"""frame({{ srcdoc: await text("NAME.txt") }});
        const module = await heard(window);
        return {CALL}""",
        {".txt": "<script>parent.postMessage(new WebAssembly.Module(BYTES))</script>"},
    ),
}


def scopes_app(folder, elsewhere, tag=""):
    """`elsewhere` is another origin that serves the same folder. The page sets `answers`."""
    files, steps = {"index.html": page_html(tag)}, []
    for name, case in CASES.items():
        text = FIB.replace('(export "fib")', f'(export "fib") (export "{name}")').replace("$fib", f"${name}")
        module = bytes(wasmtime.wat2wasm(text))
        words = {"BYTES": f"new Uint8Array({list(module)})", "NAME": name, "ELSEWHERE": elsewhere, "TAG": tag}
        files[f"{name}.wasm"] = module
        files |= {name + ending: _filled(text, words) for ending, text in case.files.items()}
        steps.append(f"{json.dumps(name)}: async () => {{ {_filled(case.script, words)} }}")
    files["app.js"] = f"""{HELPERS}
      const found = {{}};
      for (const [name, step] of Object.entries({{ {", ".join(steps)} }})) {{
        const late = new Promise((resolve) => setTimeout(resolve, 15_000, "no answer"));
        found[name] = await Promise.race([step().catch(String), late]);
      }}
      console.log(`ANSWERS ${{JSON.stringify(found)}}`);
      window.answers = found;"""
    return write_app(folder, files)


def _filled(text, words):
    for word, value in words.items():
        text = text.replace(word, value)
    return text
