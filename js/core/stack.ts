// Keeps exceptions, and stack overflows above all, from doing harm inside Rust.
//
// A stack overflow is an exception, and an exception passes through wasm without running Rust's destructors. It could
// leave the allocator locked, a table borrowed, or workers writing to freed memory, and nothing can mend that
// afterwards. So each entry first calls a function that needs more stack than Rust ever will, and that changes nothing.
// If the stack is nearly full, the overflow happens there.
//
// The function is wasm, because a JavaScript optimiser would shrink its frame:
//
//     function descend(levels): v128 {
//       let unused: v128 × HELD;
//       if (levels < 0) return descend(0) | (descend(0) | (descend(0) | …));  // never taken
//       if (levels > 0) descend(levels - 1);
//       return 0;
//     }
//
// Each frame must have room for HELD vectors. An interpreter or a quick compiler reserves it for the locals. An
// optimising compiler drops those, but reserves it for the values that the first branch holds across calls, and never
// touches that space. So once the function is hot, a few levels prove 90 kB in some tens of nanoseconds.
import { retrace } from "../shared/trace.js";
import { StrewError } from "./error.js";

/** 16 bytes each. Compile time grows with its square, and every browser compiles a module of under 4 kB at once. */
const HELD = 400;
/**
 * With level 0, that makes 14 frames of 6.4 kB. They cover Rust, the JavaScript and WebGPU calls that it makes, and the
 * 40 kB that V8 wants free when it compiles a function on its first call.
 */
const LEVELS = 13;

const times = (count: number, bytes: number[]): number[] => ([] as number[]).concat(...Array(count).fill(bytes));
/** A number below 2¹⁴, as wasm writes it. */
const leb = (value: number): number[] => [(value & 127) | 128, value >> 7];
const sized = (bytes: number[]): number[] => [...leb(bytes.length), ...bytes];

function assemble(): (levels: number) => void {
  const [get, zero, call, begin, end] = [[0x20, 0], [0x41, 0], [0x10, 0], [0x04, 0x40], 0x0b];
  const [lessThan, or, leave, drop] = [0x48, [0xfd, 0x50], 0x0f, 0x1a];
  const [minusOne, splat] = [
    [0x41, 1, 0x6b],
    [0xfd, 0x11],
  ];
  const neverTaken = [
    ...get,
    ...zero,
    lessThan,
    ...begin,
    ...times(HELD, [...zero, ...call]),
    ...times(HELD - 1, or),
    leave,
    end,
  ];
  const recursion = [...get, ...begin, ...get, ...minusOne, ...call, drop, end];
  const descend = sized([1, ...leb(HELD), 0x7b, ...neverTaken, ...recursion, ...zero, ...splat, end]);
  // JavaScript cannot call a function that returns a vector, so the export drops it.
  const exported = sized([0, ...get, ...call, drop, end]);
  const bytes = [
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0], // "\0asm", version 1
    ...[1, ...sized([2, 0x60, 1, 0x7f, 1, 0x7b, 0x60, 1, 0x7f, 0])], // types: i32 → v128, and i32 → nothing
    ...[3, ...sized([2, 0, 1])], // a function of each
    ...[7, ...sized([1, 1, 0x66, 0, 1])], // the second is exported as "f"
    ...[10, ...sized([2, ...descend, ...exported])],
  ];
  return new WebAssembly.Instance(new WebAssembly.Module(Uint8Array.from(bytes))).exports.f as (levels: number) => void;
}

let descend: ((levels: number) => void) | undefined;

/**
 * Throws the platform's own stack overflow unless Rust can run here.
 *
 * Cleaning up asks for a little less. So code that could make a handle can also dispose it, from a few frames deeper.
 */
export function proveRoom(isCleaningUp: boolean): void {
  descend ??= assemble();
  descend(isCleaningUp ? LEVELS - 1 : LEVELS);
}

/** What `guard` needs of a .wasm instance. */
interface Exports {
  settle(): void;
  /** Rust keeps its locals on a second stack of 1 MB, in wasm memory. */
  __stack_pointer: { value: number };
}

/** How deep getters may call back into strew. That bounds the use of the second stack, which has no check. */
const MOST_NESTED = 32;

export type Guard = <T>(call: () => T) => T;

/** Makes the function through which one instance runs the calls that read a caller's arguments. */
export function guard(instance: object, takePanic: () => string | undefined): Guard {
  const { settle, __stack_pointer: pointer } = instance as Exports;
  const top = pointer.value;
  let depth = 0;
  return (call) => {
    if (depth >= MOST_NESTED) throw new StrewError("BAD_ARGUMENT", "getters of arguments call strew too deeply");
    depth++;
    try {
      return call();
    } catch (error) {
      // A StrewError is thrown once Rust has returned. Any other, as from a patched built-in, went through its frames.
      if (error instanceof StrewError) {
        // It was made below wasm frames, which tell a user nothing.
        retrace(error);
        throw error;
      }
      settle();
      if (depth === 1) pointer.value = top;
      const panic = error instanceof WebAssembly.RuntimeError ? takePanic() : undefined;
      throw panic === undefined ? error : new Error(panic, { cause: error });
    } finally {
      depth--;
    }
  };
}
