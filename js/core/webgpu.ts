// The bindings of the WebGPU build, in a file of their own that is fetched only with it.
export { Core, calls, default as init, take_panic } from "../../build/webgpu/strew.js";
