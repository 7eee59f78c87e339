// The bindings of the threaded build, in a file of their own that is fetched only with it.
export { Core, calls, default as init, enlist_worker, take_panic } from "../../build/threads/strew.js";
