/** Reads what collector/present/views/wire.py writes. */

const COLUMN_TYPES = { i1: Int8Array, i2: Int16Array, i4: Int32Array, f8: Float64Array };
const LENGTH_BYTES = 4;

type ColumnPlace = [type: keyof typeof COLUMN_TYPES, offset: number, length: number];

export function decode(buffer: ArrayBuffer): unknown {
  const jsonLength = new DataView(buffer).getUint32(0, true);
  const answer: unknown = JSON.parse(
    new TextDecoder().decode(new Uint8Array(buffer, LENGTH_BYTES, jsonLength)),
  );
  const pending = [answer as Record<string, unknown>];
  for (let holder = pending.pop(); holder; holder = pending.pop()) {
    for (const name in holder) {
      const value = holder[name];
      if (typeof value !== "object" || value === null) continue;
      if ("$column" in value) {
        const [type, offset, length] = value.$column as ColumnPlace;
        holder[name] = new COLUMN_TYPES[type](buffer, LENGTH_BYTES + jsonLength + offset, length);
      } else {
        pending.push(value as Record<string, unknown>);
      }
    }
  }
  return answer;
}
