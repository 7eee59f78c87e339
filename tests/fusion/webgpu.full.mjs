import { testOnWebGpu } from "./on-webgpu.mjs";

await testOnWebGpu({ slow: true, programs: 100, firstSeed: 8 });
