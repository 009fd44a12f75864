// The library phases to tune on: SQLite, and Automerge, which is Rust.
import loadAutomerge, { create } from "./automerge/dist/mjs/wasm_bindgen_output/web/automerge_wasm.js";
import { queryOnce } from "./database.js";

await loadAutomerge();

export const RESULTS = {
  tinyCalls: -1265895341,
  loop: 11929200,
  recursion: 5702887,
  database: 20000,
  rust: 1500,
};

export const runDatabase = () =>
  queryOnce(`
    create table t as with recursive c(n) as (select 1 union all select n + 1 from c where n < 20000)
      select n, n % 50 as kind, printf('%o', n * 6007) as text from c;
    create index by_text on t(text);
    select sum(size) from (select count(*) as size, min(text) from t group by kind);`);

export function runRust() {
  const document = create({ actor: "aa" });
  const list = document.putObject("_root", "list", []);
  for (let at = 0; at < 1500; at++) document.insert(list, at >> 1, `item ${at}`);
  const copy = create({ actor: "bb" });
  copy.loadIncremental(document.save());
  const length = copy.length(list);
  document.free();
  copy.free();
  return length;
}
