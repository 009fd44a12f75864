import { loadPyodide } from "./pyodide/pyodide.mjs";
import initSqlJs from "./sql/sql-wasm.js";
import { work } from "./work.mjs";

await work(loadPyodide, initSqlJs);
