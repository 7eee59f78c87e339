// The checksum of zip files: a division by the polynomial 0xedb88320, a byte at a time through a table.

let table: Int32Array | undefined;

function remainderOf(_: number, byte: number): number {
  for (let bit = 0; bit < 8; bit++) byte = (byte >>> 1) ^ (byte & 1 ? 0xedb88320 : 0);
  return byte;
}

export function crc32(bytes: Uint8Array): number {
  table ??= new Int32Array(256).map(remainderOf);
  const remainders = table;
  let crc = -1;
  for (let i = 0; i < bytes.length; i++) crc = (crc >>> 8) ^ (remainders[(crc ^ (bytes[i] as number)) & 255] as number);
  return ~crc >>> 0;
}
