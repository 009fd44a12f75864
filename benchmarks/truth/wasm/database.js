const SQL = await initSqlJs({ locateFile: (file) => `sql/${file}` });

/** The first value that the statements select, in a new database. */
export function queryOnce(statements) {
  const database = new SQL.Database();
  const [{ values }] = database.exec(statements);
  database.close();
  return values[0][0];
}
