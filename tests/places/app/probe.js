// The program that every place runs: both ways of calling, a layer, an error, and WebGPU where there is a page.

export async function probe({ scatter, createEngine, StrewError, sageConv }) {
  const sums = await scatter([1, 2, 3], [0, 1, 0]);
  const refusal = await scatter([1], [7], { size: 5 }).catch((error) => error instanceof StrewError && error.code);

  const means = {};
  let threads;
  for (const backend of globalThis.navigator?.gpu && !globalThis.Deno ? ["wasm", "webgpu"] : ["wasm"]) {
    const engine = await createEngine(backend === "wasm" ? { backend, threads: 2 } : { backend });
    const layer = sageConv(
      engine,
      { "lin_l.weight": { data: Float32Array.of(2), shape: [1, 1], dtype: "float32" } },
      "",
    );
    const graph = engine.graph({ src: [0, 1], dst: [2, 2], numNodes: 3 });
    means[engine.backend] = [...(await layer.forward([[1], [4], [9]], graph).read()).data];
    threads ??= engine.threads;
    engine.dispose();
  }
  return { sums: [...sums.data], refusal, means, threads };
}
