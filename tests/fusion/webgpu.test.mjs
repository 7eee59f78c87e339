import { testOnWebGpu } from "./on-webgpu.mjs";

await testOnWebGpu({ slow: false, programs: 4, firstSeed: 0 });
