// A zip file ends with a record that points to its directory, which gives each entry's name, sizes, checksum and place.
// Only the directory is believed: torch leaves the sizes out of the header before each entry, and pads that header.
// A number too large for its field is 0xffffffff there, and is found in a zip64 record.
// The offsets below are those of the fields in the format's records, as its specification (APPNOTE.TXT) lays them out.
import { show } from "../../shared/show.js";
import type { Bytes } from "./arrays.js";
import { crc32 } from "./crc32.js";
import { badFile } from "./errors.js";
import { bytesAt, damaged, textOf, uintAt } from "./fields.js";

/** For each entry's name, a function that unpacks and checks it, once. A stored entry is a view of the file. */
export type Archive = Map<string, () => Promise<Bytes>>;

const DIRECTORY_ENTRY = 0x02014b50;
const END = 0x06054b50;
const IN_ZIP64 = 0xffffffff;
const DEFLATE = 8;
/** Deflate shrinks by up to 1,032 times, so a piece of this size unpacks to at most 17 MB. */
const PIECE_BYTES = 16_384;

/** Unpacks piece by piece, and rejects as soon as there are more bytes than `size`. */
async function inflate(packed: Bytes, size: number): Promise<Bytes> {
  const bytes = new Uint8Array(size);
  let written = 0;
  await new ReadableStream({
    start(pieces) {
      for (let at = 0; at < packed.length; at += PIECE_BYTES) pieces.enqueue(packed.subarray(at, at + PIECE_BYTES));
      pieces.close();
    },
  })
    .pipeThrough(new DecompressionStream("deflate-raw"))
    .pipeTo(
      new WritableStream({
        write(piece) {
          bytes.set(piece, written);
          written += piece.length;
        },
      }),
    )
    .catch(() => damaged());
  return bytes.subarray(0, written);
}

/** Lists a zip file. `spend` is told how many bytes each entry takes, and may refuse. */
export function openZip(file: Bytes, spend: (bytes: number) => void): Archive {
  const uint = (at: number, length: number) => uintAt(file, at, length);

  // The last record has 22 bytes, and then a comment of up to 65,535.
  let end = file.length - 22;
  while (uint(end, 4) !== END) if (--end < file.length - 65_557) damaged();
  let at = uint(end + 16, 4);
  if (at === IN_ZIP64) at = uint(uint(end - 12, 8) + 48, 8);

  const archive: Archive = new Map();
  while (uint(at, 4) === DIRECTORY_ENTRY) {
    const isEncrypted = uint(at + 8, 2) & 1;
    const method = uint(at + 10, 2);
    const checksum = uint(at + 16, 4);
    const name = textOf(bytesAt(file, at + 46, uint(at + 28, 2)));
    const extrasStart = at + 46 + uint(at + 28, 2);
    const extras = bytesAt(file, extrasStart, uint(at + 30, 2));

    // The extra field with id 1 holds, in this order, just those numbers that did not fit.
    let found = 0;
    const [size, packedSize, start] = [24, 20, 42].map((field) => {
      if (uint(at + field, 4) !== IN_ZIP64) return uint(at + field, 4);
      let extra = 0;
      while (uintAt(extras, extra, 2) !== 1) extra += 4 + uintAt(extras, extra + 2, 2);
      return uintAt(extras, extra + 4 + 8 * found++, 8);
    }) as [number, number, number];

    if (isEncrypted || (method && method !== DEFLATE))
      badFile("the zip is encrypted or does not use deflate; unzip it");
    if (archive.has(name)) damaged();
    spend(Math.max(size, packedSize));

    const unpack = async () => {
      const packed = bytesAt(file, start + 30 + uint(start + 26, 2) + uint(start + 28, 2), packedSize);
      const bytes = method ? await inflate(packed, size) : packed;
      // torch writes 0 when it is told not to compute checksums.
      return checksum && checksum !== crc32(bytes) ? damaged(show(name)) : bytes;
    };
    let unpacked: Promise<Bytes> | undefined;
    archive.set(name, () => (unpacked ??= unpack()));
    at = extrasStart + extras.length + uint(at + 32, 2);
  }
  // The directory is followed by the records that end the file, whose signatures all start as its own does.
  return uint(at, 2) === (END & 0xffff) ? archive : damaged();
}
