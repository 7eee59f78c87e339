// biome-ignore-all lint/suspicious/noControlCharactersInRegex: the patterns match the first bytes of binary files
// What is often taken for a checkpoint, by how it starts, and what to do instead.

export type Mistake = [start: RegExp, hint: string];

/** A file's first bytes, one character each. */
export const startOf = (file: Uint8Array): string => String.fromCharCode(...file.subarray(0, 64));

/** What a server sends in place of the file. */
export const WRONG_DOWNLOADS: Mistake[] = [
  [/^\W*</, "a web page; check the URL"],
  [/^\W*version http/, "a Git LFS pointer; use git lfs pull"],
];

export const OTHER_FORMATS: Mistake[] = [
  [/^(\x80[\x02-\x05]|L1195)/, "a pickle, or torch before 1.6; torch.save it again"],
  [/^\x1f\x8b/, "gzip; unzip it"],
  [/^\x08.[\x12:]/s, "ONNX, a whole model; use loadOnnx from strew/onnx"],
  [/^\x93NUMPY/, "npy; torch.save NumPy's arrays as tensors"],
  [/^\W*[[{]/, "JSON; check the URL"],
  [/^$/, "an empty file; check the URL"],
];

/** Such as "404: Not Found". It fits much, so it is tried last. */
export const ANY_TEXT: Mistake = [/^[\s!-~]*$/, "text; check the URL"];

/** A sentence to end a message with, or "". */
export function hintFor(file: Uint8Array, mistakes: Mistake[]): string {
  for (const [pattern, hint] of mistakes) if (pattern.test(startOf(file))) return `. This looks like ${hint}`;
  return "";
}
