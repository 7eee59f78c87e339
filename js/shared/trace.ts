// Stack traces that reach the caller's own line.

/** More than strew ever has on the stack between a caller and a failure. V8 keeps only 10 frames by default. */
const OWN_FRAMES = 64;

/** An error that holds the present stack, with room for strew's frames on top of the usual number. */
function here(): Error {
  const limit = Error.stackTraceLimit;
  // Reflect.set does not throw where the built-ins are frozen.
  if (limit) Reflect.set(Error, "stackTraceLimit", limit + OWN_FRAMES);
  try {
    return new Error();
  } finally {
    if (limit) Reflect.set(Error, "stackTraceLimit", limit);
  }
}

/** Gives `error` the frames of `origin`. Only V8 starts a stack with the error's name and message. */
export function retrace(error: Error, origin: Error = here()): void {
  error.stack = origin.stack?.replace(/^Error\b.*/, () => `${error.name}: ${error.message}`);
}

/** Runs `start` now. If it rejects later with a StrewError, that has the stack of this call, not that of a callback. */
export async function traced<T>(start: () => Promise<T>): Promise<T> {
  const origin = here();
  try {
    return await start();
  } catch (error) {
    if (error instanceof Error && error.name === "StrewError") retrace(error, origin);
    throw error;
  }
}
