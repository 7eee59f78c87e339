// Makes pickles and zips that torch would not write. A pickle is a string with one character for each byte.
import { crc32, deflateRawSync } from "node:zlib";
import { readCheckpoint } from "strew/nn";
import { assertRefused } from "../nn/refusal.mjs";

/** Little-endian integers, each given as [bytes, value]. */
function fields(...list) {
  return Buffer.concat(list.map(([size, value]) => Buffer.from(BigInt64Array.of(BigInt(value)).buffer, 0, size)));
}

export const int = (value) => `\x8a\x08${fields([8, value]).toString("latin1")}`;
export const text = (ascii) => `X${fields([4, ascii.length]).toString("latin1")}${ascii}`;
export const tuple = (...items) => `(${items.join("")}t`;
export const list = (...items) => `](${items.join("")}e`;
/** Takes keys and values in turn. */
export const dict = (...items) => `}(${items.join("")}u`;
export const name = (module, member) => `c${module}\n${member}\n`;
export const call = (module, member, ...args) => `${name(module, member)}${tuple(...args)}R`;
/** Remembers the last value, to be used again. */
export const put = (slot) => `q${String.fromCharCode(slot)}`;
export const get = (slot) => `h${String.fromCharCode(slot)}`;

export function tensor(shape, strides, { offset = 0, type = "Float", key = "0" } = {}) {
  const storage = `${tuple(text("storage"), name("torch", `${type}Storage`), text(key), text("cpu"), int(4))}Q`;
  const view = [int(offset), tuple(...shape.map(int)), tuple(...strides.map(int))];
  return call("torch._utils", "_rebuild_tensor_v2", storage, ...view, "\x89", call("collections", "OrderedDict"));
}

/** `entries` are [name, bytes, claims]. `claims` replaces what the directory would truly say of an entry. */
export function zip(entries, { deflate = false, comment = "" } = {}) {
  const [parts, directory] = [[], []];
  let position = 0;
  for (const [path, bytes, claims] of entries) {
    const [title, packed] = [Buffer.from(path), deflate ? deflateRawSync(bytes) : bytes];
    const truth = { flags: 0, method: deflate ? 8 : 0, checksum: crc32(bytes), size: bytes.length, start: position };
    const { flags, method, checksum, size, start } = { ...truth, ...claims };
    const common = fields([2, 20], [2, flags], [2, method], [4, 0], [4, checksum], [4, packed.length], [4, size]);
    const lengths = fields([2, title.length], [2, 0]);
    parts.push(Buffer.from("PK\x03\x04"), common, lengths, title, packed);
    directory.push(Buffer.from("PK\x01\x02\0\0"), common, lengths, Buffer.alloc(10), fields([4, start]), title);
    position += 30 + title.length + packed.length;
  }
  const [count, listing] = [entries.length, Buffer.concat(directory)];
  const end = fields([4, 0], [2, count], [2, count], [4, listing.length], [4, position], [2, comment.length]);
  return Buffer.concat([...parts, listing, Buffer.from("PK\x05\x06"), end, Buffer.from(comment)]);
}

export const STORAGE = Buffer.from(Float32Array.of(1, 2, 3, 4).buffer);
export const pickled = (body) => Buffer.from(`\x80\x02${body}.`, "latin1");

/** A checkpoint of `body`. Its storage "0" is STORAGE, unless `entries` has another. */
export function checkpoint(body, { folder = "archive/", entries = {}, claims = {}, ...options } = {}) {
  const all = Object.entries({ "data.pkl": pickled(body), "data/0": STORAGE, ...entries });
  return zip(
    all.map(([path, bytes]) => [folder + path, Buffer.from(bytes), claims[path]]),
    options,
  );
}

/** Asserts that `readCheckpoint` rejects with a StrewError that has this code, and whose message matches. */
export async function assertUnread(bytes, message, code = "BAD_FILE") {
  const [{ status, reason }] = await Promise.allSettled([readCheckpoint(bytes)]);
  const replay = () => {
    if (status === "rejected") throw reason;
  };
  assertRefused(replay, code, new RegExp(`^readCheckpoint: .*${message.source}`));
}
