// What several adapters need.

export const MODULES = "/bench/node_modules";
export const permute = (array, order) => array.map((_, i) => array[order[i]]);
export const inPlace = (out, run) => ({ run, read: () => out, dispose() {} });
