// Where WebGPU's frames go.

export interface Screen {
  format: GPUTextureFormat;
  /** Has `draw` record a frame into a texture of the canvas's size, and resolves once that frame is finished. */
  show(draw: (encoder: GPUCommandEncoder, target: GPUTexture) => void): Promise<void>;
}

function direct(device: GPUDevice, canvas: HTMLCanvasElement): Screen {
  const context = canvas.getContext("webgpu") as GPUCanvasContext;
  const format = navigator.gpu.getPreferredCanvasFormat();
  context.configure({ device, format, alphaMode: "premultiplied" });
  return {
    format,
    show(draw) {
      const encoder = device.createCommandEncoder();
      draw(encoder, context.getCurrentTexture());
      device.queue.submit([encoder.finish()]);
      return device.queue.onSubmittedWorkDone();
    },
  };
}

function copied(device: GPUDevice, canvas: HTMLCanvasElement): Screen {
  const format = "rgba8unorm";
  return {
    format,
    async show(draw) {
      const { width, height } = canvas;
      const bytesPerRow = 256 * Math.ceil(width / 64);
      const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
      const texture = device.createTexture({ size: [width, height], format, usage });
      const { COPY_DST, MAP_READ } = GPUBufferUsage;
      const buffer = device.createBuffer({ label: "picture", size: bytesPerRow * height, usage: COPY_DST | MAP_READ });
      const encoder = device.createCommandEncoder();
      draw(encoder, texture);
      encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow }, [width, height]);
      device.queue.submit([encoder.finish()]);
      await buffer.mapAsync(GPUMapMode.READ);
      const picture = new ImageData(new Uint8ClampedArray(buffer.getMappedRange()), bytesPerRow / 4);
      canvas.getContext("2d")?.putImageData(picture, 0, 0);
      buffer.destroy();
      texture.destroy();
    },
  };
}

/**
 * Chromium with only a software adapter loses every device of the page when one draws to a WebGPU canvas. So on such an
 * adapter each finished picture is copied to a 2D canvas.
 */
export function screenFor(device: GPUDevice, canvas: HTMLCanvasElement): Screen {
  return device.adapterInfo?.isFallbackAdapter ? copied(device, canvas) : direct(device, canvas);
}
