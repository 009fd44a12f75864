import { loadPyodide } from "./pyodide/pyodide.mjs";

const MODULES = ["__init__", "customers", "report", "sample_data"];
const button = document.getElementById("report");
const status = document.getElementById("status");

const pyodide = await loadPyodide();
pyodide.FS.mkdir("shop");
for (const name of MODULES) {
  const response = await fetch(`shop/${name}.py`);
  pyodide.FS.writeFile(`shop/${name}.py`, await response.text());
}
const data = pyodide.pyimport("shop.sample_data");
const report = pyodide.pyimport("shop.report");
const customers = data.make_customers(600);
const orders = data.make_orders(customers, 900);

button.addEventListener("click", () => {
  const started = performance.now();
  document.getElementById("rows").innerHTML = report.build_report(orders, customers);
  status.textContent = `Took ${Math.round(performance.now() - started)} ms`;
});
button.disabled = false;
status.textContent = "";
