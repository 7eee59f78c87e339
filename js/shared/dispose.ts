/** `Symbol.dispose`, or where there is none the symbol that compilers of `using` fall back to. */
export const DISPOSE: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for("Symbol.dispose");
