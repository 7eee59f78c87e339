// For each way to run a model: [the speed-up over onnxruntime-web's forward pass, the peak memory in MB], at the default size.
// One array of edges × features is 51 MB there.
const PORTED = { gcn: 20, sage: 11, gat: 20, gatv2: 9, transformer: 8, gine: 8, edgeconv: 5, resgated: 6, gated: 8 };
const EXPORTED = {
  gcn: 14,
  sage: 10,
  gat: 12,
  gatv2: 7,
  transformer: 7,
  gine: 7,
  edgeconv: 4.5,
  resgated: 5.5,
  gated: 7,
};

export const TARGETS = {
  layers: (model) => [PORTED[model], 90],
  gradient: (model) => [PORTED[model] / 4, 200],
  onnx: (model) => [EXPORTED[model], 120],
};
