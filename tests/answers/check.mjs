// What the cases assert with.

export const values = async (tensor) => Array.from((await tensor.read()).data, Number);
export const floats = (data, ...shape) => ({
  data: Float32Array.from(data),
  shape: shape.length ? shape : [data.length],
  dtype: "float32",
});

export function assert(condition, message) {
  if (!condition) throw new Error(message);
}

/** `tolerance` is a share of each wanted value's magnitude, or of 1 if that is more. */
export async function gives(tensor, want, tolerance = 1e-5) {
  const got = Array.isArray(tensor) ? tensor : await values(tensor);
  const isClose =
    got.length === want.length &&
    want.every((value, i) => Math.abs(got[i] - value) <= tolerance * Math.max(1, Math.abs(value)));
  assert(isClose, `got ${got.slice(0, 8).join(" ")}, not ${want.slice(0, 8).join(" ")}`);
}

/** The call throws a StrewError, or on WebGPU its result's read rejects with one. */
export async function refuses(call, code, words = /./) {
  let result;
  try {
    result = await call();
    if (result?.read) result = await values(result);
  } catch (error) {
    if (error.name !== "StrewError") throw error;
    return assert(error.code === code && words.test(error.message), `refused with ${error.code}: ${error.message}`);
  }
  throw new Error(`gave ${Array.isArray(result) ? result.slice(0, 8).join(" ") : "a result"}, not ${code}`);
}
