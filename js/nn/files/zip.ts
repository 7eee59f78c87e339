// A zip file ends with a record that points to its directory, which gives each entry's name, sizes, checksum and place.
// Only the directory is believed: torch leaves the sizes out of the header before each entry, and pads that header.
// A number too large for its field is 0xffffffff there, and is found in a zip64 record.
import { show } from "../../core/show.js";
import type { Bytes } from "./arrays.js";
import { crc32 } from "./crc32.js";
import { Cursor, textOf } from "./cursor.js";
import { badFile } from "./errors.js";

/** For each entry's name, a function that unpacks and checks it, once. A stored entry is a view of the file. */
export type Archive = Map<string, () => Promise<Bytes>>;

const DIRECTORY_ENTRY = 0x02014b50;
const END = 0x06054b50;
const ZIP64_LOCATOR = 0x07064b50;
const END_BYTES = 22;
const MAX_COMMENT_BYTES = 65_535;
const IN_ZIP64 = 0xffffffff;
const STORED = 0;
const DEFLATED = 8;
/** Deflate shrinks by up to 1,032 times, so a piece of this size unpacks to at most 17 MB. */
const PIECE_BYTES = 16_384;

/** Unpacks piece by piece, and rejects as soon as there are more bytes than `size`. */
async function inflate(packed: Bytes, size: number, damaged: () => never): Promise<Bytes> {
  const bytes = new Uint8Array(size);
  let [read, written] = [0, 0];
  const pull = (pieces: ReadableStreamDefaultController) => {
    pieces.enqueue(packed.subarray(read, read + PIECE_BYTES));
    read += PIECE_BYTES;
    if (read >= packed.length) pieces.close();
  };
  const write = (piece: Uint8Array) => {
    bytes.set(piece, written);
    written += piece.length;
  };
  await new ReadableStream({ pull })
    .pipeThrough(new DecompressionStream("deflate-raw"))
    .pipeTo(new WritableStream({ write }))
    .catch(damaged);
  return written < size ? damaged() : bytes;
}

/** Lists a zip file whose entries unpack to no more than `room` bytes in all. */
export function openZip(file: Bytes, room: number): Archive {
  const uint = (at: number, length: number) => new Cursor(file, at).uint(length);

  let end = file.length - END_BYTES;
  const earliest = Math.max(0, end - MAX_COMMENT_BYTES);
  while (end >= earliest && uint(end, 4) !== END) end--;
  if (end < earliest) badFile("the file is cut short or damaged: the zip has no end");
  const zip64 = end >= 20 && uint(end - 20, 4) === ZIP64_LOCATOR && uint(end - 12, 8);
  const count = zip64 ? uint(zip64 + 32, 8) : uint(end + 10, 2);
  const directory = new Cursor(file, zip64 ? uint(zip64 + 48, 8) : uint(end + 16, 4));

  const archive: Archive = new Map();
  let total = 0;
  while (archive.size < count) {
    const at = directory.skip(46);
    const name = textOf(directory.take(uint(at + 28, 2)));
    const extras = new Cursor(directory.take(uint(at + 30, 2)));
    directory.skip(uint(at + 32, 2));
    const damaged = () => badFile(`the zip's entry ${show(name)} is damaged`);
    if (uint(at, 4) !== DIRECTORY_ENTRY || archive.has(name)) damaged();

    // The extra field with id 1 holds, in this order, just those numbers that did not fit.
    const numbers = [24, 20, 42].map((field) => uint(at + field, 4));
    if (numbers.includes(IN_ZIP64)) {
      while (extras.uint(2) !== 1) extras.skip(extras.uint(2));
      extras.skip(2);
    }
    const [size, packedSize, start] = numbers.map((n) => (n === IN_ZIP64 ? extras.uint(8) : n)) as [
      number,
      number,
      number,
    ];
    total += Math.max(size, packedSize);
    if (total > room) badFile(`the zip unpacks to over ${room} bytes, the limit for a file of its size`);

    const unpack = async () => {
      const [isEncrypted, method, checksum] = [uint(at + 8, 2) & 1, uint(at + 10, 2), uint(at + 16, 4)];
      if (isEncrypted || (method !== STORED && method !== DEFLATED)) {
        badFile("the zip is encrypted, or packed in a way other than deflate; use the file that torch.save wrote");
      }
      const packed = new Cursor(file, start + 30 + uint(start + 26, 2) + uint(start + 28, 2)).take(packedSize);
      const bytes = method === DEFLATED ? await inflate(packed, size, damaged) : packed;
      // torch writes 0 when it is told not to compute checksums.
      return checksum && checksum !== crc32(bytes) ? damaged() : bytes;
    };
    let unpacked: Promise<Bytes> | undefined;
    archive.set(name, () => (unpacked ??= unpack()));
  }
  return archive;
}
