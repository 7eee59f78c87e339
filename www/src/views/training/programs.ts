// The code that the view shows: strew's, and the same model in Python.
import { bodyOf, graphLines, indented, list, program } from "../../compute/snippet";
import { without } from "../../graph/arcs";
import type { Edges } from "../../graph/types";
import type { ModelKind, TrainingQuery } from "../../train/settings";

export const MODELS: Record<ModelKind, { title: string; about: string; python: [conv: string, first: string] }> = {
  gcn: { title: "GCN", about: "A GCN averages each node with its neighbours.", python: ["GCNConv", "16, 16"] },
  sage: {
    title: "SAGE",
    about: "SAGE weighs a node apart from its neighbours.",
    python: ["SAGEConv", "16, 16"],
  },
  gat: { title: "GAT", about: "A GAT learns which neighbours to listen to.", python: ["GATConv", "16, 4, heads=4"] },
};

export function fileNames(model: ModelKind): Record<"predictions" | "weights" | "inputs", string> {
  return {
    predictions: `strew-${model}-predictions.csv`,
    weights: `strew-${model}.safetensors`,
    inputs: "strew-inputs.safetensors",
  };
}

export function strewCode(model: ModelKind): string {
  return [bodyOf(`${model}Layers`), bodyOf("learner"), bodyOf("trainStep")].join("\n");
}

/** Trains from the same seed for `steps` steps, with the present paint and cuts, and prints the loss before each. */
export function strewProgram({ model, seed, lr, paint, cut }: TrainingQuery, edges: Edges, steps: number): string {
  return program(
    [
      `import { ${model}Conv, linearLayer, parameters } from "strew/nn";`,
      'import { adam, crossEntropy } from "strew/train";',
    ],
    [
      ...graphLines(without(edges, cut)),
      `const painted = engine.index(${list(paint.keys())});`,
      `const labels = engine.index(${list([...paint.values()].map((label) => label - 1))});`,
      bodyOf("features"),
      "",
      `const store = parameters(engine, { seed: ${seed} });`,
      `const lr = ${lr};`,
      bodyOf(`${model}Layers`),
      bodyOf("learner"),
      bodyOf("evenStart"),
      bodyOf("ruleOut"),
      "// from the start, with the paint, cuts and rate that were set last",
      `for (let step = 0; step <= ${steps}; step++) {`,
      indented(`${bodyOf("trainStep")}\nconsole.log(step, await loss.item());\nloss.dispose();`),
      "}",
    ],
  );
}

export function pythonCode(model: ModelKind): string {
  const [conv, first] = MODELS[model].python;
  const { weights, inputs } = fileNames(model);
  return `from safetensors.torch import load_file
from torch import nn
from torch_geometric.nn import ${conv}

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1 = ${conv}(${first})
        self.conv2 = ${conv}(16, 2)
        self.head = nn.Linear(2, 3)

    def forward(self, x, edge_index):
        h = self.conv1(x, edge_index).tanh()
        place = self.conv2(h, edge_index)
        return self.head(place)

net = Net()
net.load_state_dict(load_file("${weights}"))
inputs = load_file("${inputs}")
print(net(**inputs).softmax(dim=1))`;
}
