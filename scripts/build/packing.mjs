// Makes a .wasm file compress better, without changing what it does.
//
// gzip finds only repeats that are within 32 kB of each other, so functions that look alike are put side by side. And
// the names that the file shares with wasm-bindgen's glue hold hashes, which do not compress, so they are shortened.

const SECTION = { custom: 0, imports: 2, exports: 7, code: 10 };
const HEADER_BYTES = 8;
/** Functions are alike if they share runs of this many bytes. */
const RUN = 6;
/** A function's pull on the next choice fades over about this many bytes. */
const REACH = 12_000;
const HASHED_NAME = /\b(?:__wbg|__wbindgen|wasm_bindgen)_\w*[0-9a-f]{15}\w*/g;

/** A number as unsigned LEB128. */
const number = (value) => Buffer.from(value < 128 ? [value] : [(value & 127) | 128, ...number(value >>> 7)]);
const sized = (...parts) => Buffer.concat([number(Buffer.concat(parts).length), ...parts]);
const section = (id, ...parts) => Buffer.concat([number(id), sized(...parts)]);

class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  number() {
    const byte = this.bytes[this.at++];
    return byte < 128 ? byte : (byte & 127) + 128 * this.number();
  }

  /** The bytes that a length announces. */
  sized() {
    const length = this.number();
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }
}

/** As [id, contents]. */
function sectionsOf(wasm) {
  const [reader, sections] = [new Reader(wasm.subarray(HEADER_BYTES)), []];
  while (reader.at < reader.bytes.length) sections.push([reader.number(), reader.sized()]);
  return sections;
}

/** Each next function is the one that, for its size, shares most with those just placed. A rare run counts for more. */
function orderByLikeness(bodies) {
  const runs = bodies.map((body) => new Set(Array.from(body, (_, at) => body.toString("latin1", at, at + RUN))));
  const holders = new Map();
  for (const [index, own] of runs.entries()) {
    for (const run of own) (holders.get(run) ?? holders.set(run, []).get(run)).push(index);
  }
  const [pull, left, order] = [new Float64Array(bodies.length), new Set(bodies.keys()), []];
  const merit = (index) => pull[index] / (bodies[index].length + 30);
  while (left.size > 0) {
    const next = [...left].reduce((best, index) => (merit(index) > merit(best) ? index : best));
    left.delete(next);
    order.push(next);
    const fading = REACH / (REACH + bodies[next].length);
    for (const index of left) pull[index] *= fading;
    for (const run of runs[next]) {
      const alike = holders.get(run);
      for (const index of alike) pull[index] += 1 / alike.length;
    }
  }
  return order;
}

/** Names each function for the place that it should have, so that wasm-opt can sort them and renumber the calls. */
export function withPlacesAsNames(wasm) {
  const code = new Reader(sectionsOf(wasm).find(([id]) => id === SECTION.code)[1]);
  const order = orderByLikeness(Array.from({ length: code.number() }, () => code.sized()));
  const imported = WebAssembly.Module.imports(new WebAssembly.Module(wasm)).filter(({ kind }) => kind === "function");
  const name = (index) => sized(Buffer.from(String(order.indexOf(index)).padStart(6, "0")));
  const names = order.flatMap((_, index) => [number(imported.length + index), name(index)]);
  const functionNames = section(1, number(order.length), ...names);
  return Buffer.concat([wasm, section(SECTION.custom, sized(Buffer.from("name")), functionNames)]);
}

/** The file and its glue, with `$0`, `$1` and so on in place of the names that hold a hash. */
export function withShortNames(wasm, glue) {
  const module = new WebAssembly.Module(wasm);
  const shared = [...WebAssembly.Module.imports(module), ...WebAssembly.Module.exports(module)];
  const long = [...new Set(shared.flatMap(({ name }) => name.match(HASHED_NAME) ?? []))];
  const short = (name) => (long.includes(name) ? `$${long.indexOf(name).toString(36)}` : name);
  const spelled = (name) => sized(Buffer.from(name)).toString("latin1");
  const renamed = (contents) =>
    long.reduce(
      (text, name) => text.replaceAll(spelled(name), () => spelled(short(name))),
      contents.toString("latin1"),
    );
  const sections = sectionsOf(wasm).map(([id, contents]) =>
    section(id, id === SECTION.imports || id === SECTION.exports ? Buffer.from(renamed(contents), "latin1") : contents),
  );
  return [Buffer.concat([wasm.subarray(0, HEADER_BYTES), ...sections]), glue.replace(HASHED_NAME, short)];
}
