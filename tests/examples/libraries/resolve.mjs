/** The address of a package that is installed in this folder. */
export const resolve = (name) => import.meta.resolve(name);
