"""How long naming takes on large released modules, and how much of Pyodide it reaches."""
