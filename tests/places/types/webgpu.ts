// With WebGPU and disposable typings, the engine's types are the real ones.
import { createEngine } from "strew";

using engine = await createEngine({ locateFile: (name) => new URL(name, location.href) });
using x = engine.tensor([1, 2]);
const buffer: GPUBuffer | undefined = engine.device?.createBuffer({ size: 8, usage: GPUBufferUsage.COPY_DST });
if (buffer) x.copyTo(buffer);
// @ts-expect-error: only a GPUBuffer will do.
x.copyTo({});
