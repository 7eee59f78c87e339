// The point cloud on WebGPU. strew and the renderer share one device, so the points never leave it: `copyTo` moves
// each result into the buffer that the vertex shader reads.
import { createEngine, type Tensor } from "strew";
import { Pipeline } from "./pipeline";
import shader from "./points.wgsl?raw";
import { screenFor } from "./screen";
import { type Camera, type Cloud, MARK_FLOATS, NUM_POINTS, pointSize, projection, RAMP } from "./settings";

const DEPTH = "depth24plus";
/** The size of the shader's `View`. */
const VIEW_BYTES = 112;

/** The marks of one half of the picture. */
class Half {
  private readonly marks: GPUBuffer;
  private readonly view: GPUBuffer;
  private readonly bindings: GPUBindGroup;
  private count = 0;
  private size = 0;

  constructor(
    private readonly device: GPUDevice,
    layout: GPUBindGroupLayout,
  ) {
    const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
    this.marks = device.createBuffer({ size: 4 * MARK_FLOATS * NUM_POINTS, usage: STORAGE | COPY_DST });
    this.view = device.createBuffer({ size: VIEW_BYTES, usage: UNIFORM | COPY_DST });
    const entries = [this.view, this.marks].map((buffer, binding) => ({ binding, resource: { buffer } }));
    this.bindings = device.createBindGroup({ layout, entries });
  }

  show(marks: Tensor, size: number): void {
    marks.copyTo(this.marks);
    this.count = marks.shape[0] as number;
    this.size = size;
  }

  draw(pass: GPURenderPassEncoder, camera: Camera, canvas: HTMLCanvasElement): void {
    const { right, up, toward, scale } = projection(camera, canvas);
    const [across, down] = [(2 * scale) / canvas.width, (2 * scale) / canvas.height];
    const radius = [(across * this.size) / 2, (down * this.size) / 2, 0];
    // Each of these takes up four floats.
    const rows = [right.map((v) => v * across), up.map((v) => v * down), toward, radius, ...RAMP];
    this.device.queue.writeBuffer(this.view, 0, Float32Array.from(rows.flatMap((row) => [...row, 0])));
    pass.setBindGroup(0, this.bindings);
    if (this.count > 0) pass.draw(3 * this.count);
  }
}

export async function onWebGpu(canvas: HTMLCanvasElement): Promise<Cloud> {
  const device = await (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.requestDevice();
  if (!device) throw new Error("This browser cannot draw with WebGPU. Choose the WebAssembly back end.");
  const engine = await createEngine({ device });
  const pipeline = new Pipeline(engine);

  const screen = screenFor(device, canvas);
  const module = device.createShaderModule({ code: shader });
  const renderer = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: { module },
    fragment: { module, targets: [{ format: screen.format }] },
    depthStencil: { format: DEPTH, depthWriteEnabled: true, depthCompare: "less" },
  });
  const layout = renderer.getBindGroupLayout(0);
  const [scan, result] = [new Half(device, layout), new Half(device, layout)];
  scan.show(pipeline.scanMarks, pointSize());
  let depth: GPUTexture | undefined;

  return {
    async update(settings) {
      return (await pipeline.run(settings, (marks) => result.show(marks, pointSize(settings.voxelSize)))).report;
    },
    draw: (camera) =>
      screen.show((encoder, target) => {
        const { width, height } = target;
        if (depth?.width !== width || depth.height !== height) {
          depth?.destroy();
          depth = device.createTexture({
            size: [width, height],
            format: DEPTH,
            usage: GPUTextureUsage.RENDER_ATTACHMENT,
          });
        }

        const pass = encoder.beginRenderPass({
          colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
          depthStencilAttachment: {
            view: depth.createView(),
            depthClearValue: 1,
            depthLoadOp: "clear",
            depthStoreOp: "discard",
          },
        });
        pass.setPipeline(renderer);
        for (const [side, half] of [scan, result].entries()) {
          pass.setScissorRect(side * (width >> 1), 0, width >> 1, height);
          half.draw(pass, camera, canvas);
        }
        pass.end();
      }),
    dispose() {
      engine.dispose();
      device.destroy();
    },
  };
}
