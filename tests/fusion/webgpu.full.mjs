import { testOnWebGpu } from "./on-webgpu.mjs";

await testOnWebGpu({ slow: true, programs: 60, firstSeed: 4 });
