// The library phases to judge by, and never to tune on: SQLite, and Lightning CSS, which is Rust.
import { queryOnce } from "./database.js";
import loadLightning, { transform } from "./lightningcss/index.mjs";

await loadLightning();

export const RESULTS = { tinyCalls: 1033194213, loop: 8066854, recursion: 56800, database: 7200, rust: 700 };

export const runDatabase = () =>
  queryOnce(`
    create table events(id integer primary key, day text, body text);
    with recursive c(n) as (select 1 union all select n + 1 from c where n < 8000)
      insert into events select n, date('2020-01-01', (n % 365) || ' days'), json_object('size', n % 10) from c;
    delete from events where json_extract(body, '$.size') = 0;
    select max(place) from (select row_number() over (order by day desc, id) as place from events);`);

const rule = (_, at) => `
  .card-${at} > a:hover, #item-${at}[lang="en"] {
    margin: ${at}px 0 ${at}px 0; color: rgb(${at % 256}, 40, 90); width: calc(100% - ${at}px * 2);
    transition: opacity ${at}ms ease-in; background: linear-gradient(to right, red, #00f ${at % 100}%);
  }`;
const code = new TextEncoder().encode(Array.from({ length: 700 }, rule).join(""));

export function runRust() {
  const minified = transform({ filename: "cards.css", code, minify: true }).code;
  return new TextDecoder().decode(minified).split("{").length - 1;
}
