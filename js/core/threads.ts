// The bindings of the threaded build, in a file of their own that is fetched only with it.
export { Core, default as init, enlist_worker, op_names } from "../../build/threads/strew.js";
