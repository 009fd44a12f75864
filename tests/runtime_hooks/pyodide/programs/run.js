// Runs program.py and gives back what it counted. Works in a page and in a worker.
export async function run(loadPyodide) {
  const pyodide = await loadPyodide();
  for (const name of ["tally.py", "program.py"]) {
    pyodide.FS.writeFile(name, await (await fetch(name)).text());
  }
  await pyodide.runPythonAsync("import program; await program.main()");
  return pyodide.runPython(`
    import json, tally
    json.dumps({"paths": tally.paths, "resumes": program.resumes, "depth": program.depth_reached})
  `);
}
