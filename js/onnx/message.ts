// One protobuf message, whose fields are found by their numbers in onnx.proto.
import { BinaryReader, WireType } from "@bufbuild/protobuf/wire";
import { badFile } from "../nn/files/errors.js";

/** The library's own errors say only what it met, such as "premature EOF". */
function decoding(bytes: Uint8Array, readOne: (reader: BinaryReader) => void): void {
  try {
    for (const reader = new BinaryReader(bytes); reader.pos < reader.len; ) readOne(reader);
  } catch (error) {
    if ((error as Error).name === "StrewError") throw error;
    badFile(`the file is damaged or cut short (${(error as Error).message})`);
  }
}

export class Message {
  readonly #fields = new Map<number, (bigint | Uint8Array)[]>();
  readonly #count: (fields: number) => void;

  /** `count` is told of every field that is read, here or in a message inside this one. */
  constructor(bytes: Uint8Array, count: (fields: number) => void) {
    this.#count = count;
    decoding(bytes, (reader) => {
      const [[number, type], start] = [reader.tag(), reader.pos];
      const values = this.#fields.get(number) ?? [];
      if (type === WireType.Varint) values.push(BigInt(reader.int64()));
      else if (type === WireType.LengthDelimited) values.push(reader.bytes());
      else if (type === WireType.Bit32 || type === WireType.Bit64) values.push(reader.skip(type));
      else badFile(`the file is damaged (field ${number} is a group, at byte ${start} of its message)`);
      this.#fields.set(number, values);
      count(1);
    });
  }

  has(number: number): boolean {
    return this.#fields.has(number);
  }

  /** The bytes of each time that the field occurs. */
  chunks(number: number): Uint8Array[] {
    const values = this.#fields.get(number) ?? [];
    return values.map((value) =>
      typeof value === "bigint" ? badFile("the file is damaged (a misplaced number)") : value,
    );
  }

  /** Packed or not. */
  integers(number: number): bigint[] {
    const all: bigint[] = [];
    for (const value of this.#fields.get(number) ?? []) {
      if (typeof value === "bigint") all.push(value);
      else decoding(value, (reader) => this.#count(all.push(BigInt(reader.int64())) && 1));
    }
    return all;
  }

  integer(number: number): number {
    return Number(this.integers(number).at(-1) ?? 0);
  }

  /** A copy of the bytes of a list of floats, packed or not. */
  joined(number: number): Uint8Array<ArrayBuffer> {
    const chunks = this.chunks(number);
    const [all, end] = [new Uint8Array(chunks.reduce((total, { length }) => total + length, 0)), { at: 0 }];
    for (const chunk of chunks) {
      all.set(chunk, end.at);
      end.at += chunk.length;
    }
    return all;
  }

  floats(number: number): number[] {
    const { buffer, length } = this.joined(number);
    this.#count(length / 4);
    return length % 4 ? badFile("the file is damaged (part of a float)") : [...new Float32Array(buffer)];
  }

  texts(number: number): string[] {
    return this.chunks(number).map((bytes) => DECODER.decode(bytes));
  }

  text(number: number): string {
    return this.texts(number).at(-1) ?? "";
  }

  messages(number: number): Message[] {
    return this.chunks(number).map((bytes) => new Message(bytes, this.#count));
  }

  message(number: number): Message | undefined {
    return this.messages(number).at(-1);
  }

  /** A list of keys and values, such as a node's metadata. */
  entries(number: number): Map<string, string> {
    return new Map(this.messages(number).map((entry) => [entry.text(1), entry.text(2)]));
  }
}

const DECODER = /* @__PURE__ */ new TextDecoder();
