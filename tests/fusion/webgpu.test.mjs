import { testOnWebGpu } from "./on-webgpu.mjs";

await testOnWebGpu({ slow: false, programs: 8, firstSeed: 0 });
