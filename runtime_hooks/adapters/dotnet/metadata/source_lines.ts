// Where a method is written, according to a portable PDB.

import { Document, MethodDebugInformation, Table } from "./schema";
import type { Metadata } from "./tables";

export interface SourceLine {
  file: string;
  line: number;
}

/** The first line of the method that is not hidden. */
export function sourceLineOf(pdb: Metadata, method: number): SourceLine | undefined {
  const table = Table.MethodDebugInformation;
  if (method > pdb.rows(table)) return undefined;
  const points = pdb.blob(table, method, MethodDebugInformation.sequencePoints);
  if (points.atEnd) return undefined;
  // The signature of the locals; then the first document, if the method has several.
  points.compressed();
  let document = pdb.cell(table, method, MethodDebugInformation.document) || points.compressed();
  // A record is an IL offset, a height and a width (both 0 if hidden), a line and a column. One after the
  // first that has offset 0 changes the document instead.
  for (let first = true; !points.atEnd; first = false) {
    if (points.compressed() === 0 && !first) {
      document = points.compressed();
    } else if (points.compressed() + points.compressed() > 0) {
      return { file: documentName(pdb, document), line: points.compressed() };
    }
  }
  return undefined;
}

// A separator, then the blob of each part.
function documentName(pdb: Metadata, document: number): string {
  const name = pdb.blob(Table.Document, document, Document.name);
  const separator = name.byte();
  const parts = [];
  while (!name.atEnd) parts.push(pdb.blobAt(name.compressed()).text());
  return parts.join(separator ? String.fromCharCode(separator) : "");
}
