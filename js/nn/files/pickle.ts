// A pickle is a program for a stack machine: it pushes values, gathers those above a mark into containers, and calls
// classes and functions by name. Here a call is only written down, as its name and arguments, so nothing is looked up or
// run. There is no jump, so the work is bounded by the pickle's length. Protocols 1 to 5 are read.
import type { Bytes } from "./arrays.js";
import { badFile } from "./errors.js";
import { bytesAt, damaged, textOf, uintAt } from "./fields.js";

/** An int that a number cannot hold exactly is its decimal digits. */
export type Value = null | boolean | number | string | Thing;

/**
 * `type` is "dict" (whose items are keys and values in turn), "list", "tuple", "name" (a class or function, whose one item
 * is its dotted name), "storage" (with the parts of torch's id) or "" (bytes, a set or a huge int). For the result of a call it is the
 * dotted name of what was called, and the items are the arguments.
 */
export type Thing = [type: string, items: Value[]];

const MAX_STEPS = 4_000_000;
/** About what an instruction leaves in memory. */
const BYTES_FOR_A_STEP = 64;
/** Enough for the 128 bits of a random generator's state. Longer ints are slow to convert, and are passed over. */
const MAX_INT_BYTES = 17;

/** A value as a Thing. A scalar has no type and no items. */
export const partsOf = (value: Value | undefined): Thing => (Array.isArray(value) ? value : ["", []]);

/** The items of a Thing of this type. Anything else has none. */
export const itemsOf = (value: Value | undefined, type: string): Value[] =>
  Array.isArray(value) && value[0] === type ? value[1] : [];

export const nameOf = (value: Value | undefined): string => (itemsOf(value, "name")[0] ?? "") as string;

/** No real name is long, and a long one that many calls share would be slow to match. */
const named = (parts: Value[]): Thing =>
  parts.every((part) => typeof part === "string" && part.length < 1000) ? ["name", [parts.join(".")]] : damaged();

function called([callee, args]: Value[]): Thing {
  // PyG's Batch is made by calling an object. Either name has a dot, so it is never taken for a container's type.
  const name = nameOf(callee) || nameOf(named([partsOf(callee)[0], "__call__"]));
  const items = itemsOf(args, "tuple");
  return name === "collections.OrderedDict" && !items.length ? ["dict", []] : [name, items];
}

const exact = (int: bigint): Value => (Number.isSafeInteger(Number(int)) ? Number(int) : String(int));

const passedOver = (_contents?: unknown): Thing => ["", []];

/** Little-endian, in two's complement. */
function long(bytes: Bytes): Value {
  if (bytes.length > MAX_INT_BYTES) return passedOver();
  const unsigned = bytes.reduceRight((int, byte) => int * 256n + BigInt(byte), 0n);
  return exact(BigInt.asIntN(bytes.length * 8, unsigned));
}

/** `spend` is told what each instruction costs, and may refuse. */
export function parsePickle(bytes: Bytes, spend: (bytes: number) => void): Value {
  const stack: Value[] = [];
  const marks: number[] = [];
  const memo = new Map<number, Value>();
  let at = 0;

  /** Moves on by `length`, and returns the position that it left. */
  const skip = (length: number) => {
    at += length;
    return at - length;
  };
  const uint = (length: number) => uintAt(bytes, skip(length), length);
  const take = (length: number) => bytesAt(bytes, skip(length), length);
  const line = () => textOf(take(bytes.subarray(at).indexOf(10) + 1 || damaged())).slice(0, -1);
  /** Protocol 1 writes a bool, and an int past 32 bits, as a line. */
  const decimal = () => {
    const digits = /^(-?\d{1,999})L?$/.exec(line())?.[1] ?? damaged();
    return /^0[01]$/.test(digits) ? digits === "01" : exact(BigInt(digits));
  };

  const pop = (count: number) => (count <= stack.length ? stack.splice(-count) : damaged());
  const marked = () => stack.splice(marks.pop() ?? damaged());
  const remember = (key: number) => void memo.set(key, stack.length ? (stack.at(-1) as Value) : damaged());
  const recall = (key: number) => (memo.has(key) ? memo.get(key) : damaged());
  /** What is added to an object of any other class is dropped, as the object will be. */
  const addTo = (type: string, items: Value[]): undefined => {
    const target = itemsOf(stack.at(-1), type);
    for (const item of items) target.push(item);
  };

  /** Each returns what it pushes, if anything. The names are those of Python's pickletools. */
  const instructions: Record<number, () => Value | undefined> = {
    /* MARK */ 40: () => void marks.push(stack.length),
    /* EMPTY_TUPLE */ 41: () => ["tuple", []],
    /* POP */ 48: () => void pop(1),
    /* POP_MARK */ 49: () => void marked(),
    /* BINBYTES */ 66: () => passedOver(take(uint(4))),
    /* SHORT_BINBYTES */ 67: () => passedOver(take(uint(1))),
    /* BINFLOAT */ 71: () => new DataView(take(8).slice().buffer).getFloat64(0),
    /* INT */ 73: decimal,
    /* BININT */ 74: () => uint(4) | 0,
    /* BININT1 */ 75: () => uint(1),
    /* LONG */ 76: decimal,
    /* BININT2 */ 77: () => uint(2),
    /* NONE */ 78: () => null,
    /* BINPERSID */ 81: () => ["storage", itemsOf(stack.pop(), "tuple")],
    /* REDUCE */ 82: () => called(pop(2)),
    /* BINUNICODE */ 88: () => textOf(take(uint(4))),
    /* EMPTY_LIST */ 93: () => ["list", []],
    /* APPEND */ 97: () => addTo("list", pop(1)),
    /* BUILD, which sets attributes, such as a state_dict's _metadata */ 98: () => void pop(1),
    /* GLOBAL */ 99: () => named([line(), line()]),
    /* APPENDS */ 101: () => addTo("list", marked()),
    /* BINGET */ 104: () => recall(uint(1)),
    /* LONG_BINGET */ 106: () => recall(uint(4)),
    /* BINPUT */ 113: () => remember(uint(1)),
    /* LONG_BINPUT */ 114: () => remember(uint(4)),
    /* SETITEM */ 115: () => addTo("dict", pop(2)),
    /* TUPLE */ 116: () => ["tuple", marked()],
    /* SETITEMS */ 117: () => addTo("dict", marked()),
    /* EMPTY_DICT */ 125: () => ["dict", []],
    /* PROTO */ 128: () => void take(1),
    /* NEWOBJ */ 129: () => called(pop(2)),
    /* TUPLE1 */ 133: () => ["tuple", pop(1)],
    /* TUPLE2 */ 134: () => ["tuple", pop(2)],
    /* TUPLE3 */ 135: () => ["tuple", pop(3)],
    /* NEWTRUE */ 136: () => true,
    /* NEWFALSE */ 137: () => false,
    /* LONG1 */ 138: () => long(take(uint(1))),
    /* LONG4 */ 139: () => long(take(uint(4))),
    /* SHORT_BINUNICODE */ 140: () => textOf(take(uint(1))),
    /* EMPTY_SET */ 143: passedOver,
    /* ADDITEMS, to a set */ 144: () => void marked(),
    /* FROZENSET */ 145: () => passedOver(marked()),
    /* NEWOBJ_EX */ 146: () => called(pop(3)),
    /* STACK_GLOBAL */ 147: () => named(pop(2)),
    /* MEMOIZE */ 148: () => remember(memo.size),
    /* FRAME */ 149: () => void take(8),
    /* BYTEARRAY8 */ 150: () => passedOver(take(uint(8))),
  };

  for (let steps = 0; steps < MAX_STEPS; steps++) {
    spend(BYTES_FOR_A_STEP);
    const opcode = uint(1);
    if (opcode === /* STOP */ 46) return stack.length === 1 ? (stack[0] as Value) : damaged();
    const value = (instructions[opcode] ?? damaged("the pickle has protocol 0, or"))();
    if (value !== undefined) stack.push(value);
  }
  badFile(`the pickle has over ${MAX_STEPS} instructions; save long lists as tensors`);
}
