// A pickle is a program for a stack machine: it pushes values, gathers those above a mark into containers, and calls
// classes and functions by name. Here a call is only written down, as its name and arguments, so nothing is looked up or
// run. There is no jump, so the work is bounded by the pickle's length. Protocols 1 to 5 are read.
import type { Bytes } from "./arrays.js";
import { Cursor, textOf } from "./cursor.js";
import { badFile } from "./errors.js";

/** An int that a number cannot hold exactly is its decimal digits. */
export type Value = null | boolean | number | string | Thing;

/**
 * `type` is "dict" (whose items are keys and values in turn), "list", "tuple", "float" (with its one item), "name" (a
 * class or function, with its dotted name), "storage" (with the parts of torch's id) or "other". For the result of a
 * call it is the dotted name of what was called, and the items start with the arguments.
 */
export interface Thing {
  type: string;
  items: Value[];
}

const MAX_STEPS = 4_000_000;

export const isThing = (value: Value | undefined): value is Thing => typeof value === "object" && value !== null;

/** The items of a Thing of this type. Anything else has none. */
export const itemsOf = (value: Value | undefined, type: string): Value[] =>
  isThing(value) && value.type === type ? value.items : [];

export const nameOf = (value: Value | undefined): string => (itemsOf(value, "name")[0] as string | undefined) ?? "";

const damaged = (): never => badFile("the pickle is damaged");

const thing = (type: string, items: Value[] = []): Thing => ({ type, items });

/** No real name is long, and a long one that many calls share would be slow to match. */
const named = (module: Value, name: Value): Thing =>
  typeof module === "string" && typeof name === "string" && module.length + name.length < 1000
    ? thing("name", [`${module}.${name}`])
    : damaged();

function called(callee: Value, args: Value): Thing {
  // Only torch's own calls are read later, and none has over 8 arguments.
  const [name, items] = [nameOf(callee), itemsOf(args, "tuple").slice(0, 8)];
  return name === "collections.OrderedDict" && items.length === 0 ? thing("dict") : thing(name || "other", items);
}

const exact = (int: bigint): Value => (Number.isSafeInteger(Number(int)) ? Number(int) : String(int));

export function parsePickle(bytes: Bytes): Value {
  const input = new Cursor(bytes);
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  const stack: Value[] = [];
  const marks: number[] = [];
  const memo = new Map<number, Value>();

  const present = <T>(value: T | undefined): T => (value === undefined ? damaged() : value);
  const pop = () => present(stack.pop());
  const top = () => present(stack.at(-1));
  const last = (count: number) => (count <= stack.length ? stack.splice(stack.length - count) : damaged());
  const marked = () => stack.splice(present(marks.pop()));
  const counted = (lengthBytes: number) => input.take(input.uint(lengthBytes));
  const line = () => {
    const end = bytes.indexOf(10, input.at);
    return end < 0 ? damaged() : textOf(input.take(end + 1 - input.at)).slice(0, -1);
  };
  const other = (_passedOver: unknown) => thing("other");
  const remember = (key: number) => void memo.set(key, top());

  /** What is added to an object of any other class is dropped, as the object will be. */
  const addTo = (type: string, items: Value[]): undefined => {
    if (type === "dict" && items.length % 2) damaged();
    const target = itemsOf(top(), type);
    for (const item of items) target.push(item);
  };

  /** Protocol 1 writes a bool, and an int past 32 bits, as a line. */
  const decimal = (text: string) => {
    if (/^0[01]$/.test(text)) return text === "01";
    return /^-?\d{1,600}L?$/.test(text) ? exact(BigInt(text.replace("L", ""))) : damaged();
  };

  /** Runs one instruction, and returns what it pushes. */
  function step(opcode: number): Value | undefined {
    switch (opcode) {
      case 0x80: // PROTO
        return void input.skip(1);
      case 0x95: // FRAME
        return void input.skip(8);
      case 0x28: // MARK
        return void marks.push(stack.length);
      case 0x30: // POP
      case 0x62: // BUILD, which sets attributes, such as a state_dict's _metadata
        return void pop();
      case 0x31: // POP_MARK
      case 0x90: // ADDITEMS, to a set
        return void marked();

      case 0x71: // BINPUT
        return remember(input.uint(1));
      case 0x72: // LONG_BINPUT
        return remember(input.uint(4));
      case 0x94: // MEMOIZE
        return remember(memo.size);
      case 0x68: // BINGET
        return present(memo.get(input.uint(1)));
      case 0x6a: // LONG_BINGET
        return present(memo.get(input.uint(4)));

      case 0x4e: // NONE
        return null;
      case 0x88: // NEWTRUE
        return true;
      case 0x89: // NEWFALSE
        return false;
      case 0x4b: // BININT1
        return input.uint(1);
      case 0x4d: // BININT2
        return input.uint(2);
      case 0x4a: // BININT
        return input.uint(4) | 0;
      case 0x49: // INT
      case 0x4c: // LONG
        return decimal(line());
      case 0x8a: {
        // LONG1
        const digits = counted(1);
        const unsigned = digits.reduceRight((int, byte) => int * 256n + BigInt(byte), 0n);
        return exact(BigInt.asIntN(digits.length * 8, unsigned));
      }
      case 0x47: // BINFLOAT
        return thing("float", [view.getFloat64(input.skip(8))]);
      case 0x8c: // SHORT_BINUNICODE
        return textOf(counted(1));
      case 0x58: // BINUNICODE
        return textOf(counted(4));

      case 0x43: // SHORT_BINBYTES
        return other(counted(1));
      case 0x42: // BINBYTES
      case 0x8b: // LONG4, an int of over 255 bytes
        return other(counted(4));
      case 0x96: // BYTEARRAY8
        return other(counted(8));
      case 0x8f: // EMPTY_SET
        return thing("other");
      case 0x91: // FROZENSET
        return other(marked());

      case 0x29: // EMPTY_TUPLE
        return thing("tuple");
      case 0x85: // TUPLE1
      case 0x86: // TUPLE2
      case 0x87: // TUPLE3
        return thing("tuple", last(opcode - 0x84));
      case 0x74: // TUPLE
        return thing("tuple", marked());
      case 0x5d: // EMPTY_LIST
        return thing("list");
      case 0x61: // APPEND
        return addTo("list", last(1));
      case 0x65: // APPENDS
        return addTo("list", marked());
      case 0x7d: // EMPTY_DICT
        return thing("dict");
      case 0x73: // SETITEM
        return addTo("dict", last(2));
      case 0x75: // SETITEMS
        return addTo("dict", marked());

      case 0x63: // GLOBAL
        return named(line(), line());
      case 0x93: // STACK_GLOBAL
        return named(...(last(2) as [Value, Value]));
      case 0x52: // REDUCE
      case 0x81: // NEWOBJ
        return called(...(last(2) as [Value, Value]));
      case 0x92: // NEWOBJ_EX
        return called(...(last(3) as [Value, Value]));
      case 0x51: // BINPERSID
        return thing("storage", itemsOf(pop(), "tuple"));
      default:
        return badFile("the pickle is damaged, or has protocol 0; torch.save it with the default pickle_protocol");
    }
  }

  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const opcode = input.uint(1);
    if (opcode === 0x2e /* STOP */) return stack.length === 1 ? top() : damaged();
    const value = step(opcode);
    if (value !== undefined) stack.push(value);
  }
  badFile(`the pickle has over ${MAX_STEPS} instructions; save long lists as tensors`);
}
