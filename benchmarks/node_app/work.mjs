// The same work for a page and for Node: some Python, and some SQLite.
const PYTHON = `
def harmonic(n):
    return sum(fractions.Fraction(1, k) for k in range(1, n))
text = str(harmonic(300))`;
const FILL = `create table t(n);
with recursive c(n) as (select 1 union all select n + 1 from c limit 2000)
insert into t select n * 7919 % 2003 from c`;

export async function work(loadPyodide, initSqlJs) {
  const python = await loadPyodide();
  python.runPython("import fractions");
  const database = new (await initSqlJs()).Database();
  wasmscope.section("work", () => {
    python.runPython(PYTHON);
    database.run(FILL);
    database.exec("select n % 10, count(*) from t group by 1 order by 2");
  });
}
