// Finds a section in bytes that are known to be a module. Each is its id, its size in LEB128, its payload.

export const CUSTOM_SECTION = 0;
export const START_SECTION = 8;
export const CODE_SECTION = 10;
const HEADER_BYTES = 8;

export interface Section {
  header: number;
  payload: number;
  end: number;
}

export function lastSection(bytes: Uint8Array, id: number): Section | undefined {
  let found: Section | undefined;
  for (let header = HEADER_BYTES; header < bytes.length; ) {
    let payload = header + 1;
    let size = 0;
    for (let scale = 1, more = true; more; scale *= 0x80) {
      const byte = bytes[payload++] ?? 0;
      size += (byte & 0x7f) * scale;
      more = byte >= 0x80;
    }
    if (bytes[header] === id) found = { header, payload, end: payload + size };
    header = payload + size;
  }
  return found;
}
