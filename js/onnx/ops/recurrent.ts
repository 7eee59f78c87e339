// GRU and LSTM, as a loop of ordinary ops.
import type { Tensor } from "../../core/index.js";
import { badFile, refuse } from "../../nn/files/errors.js";
import { show } from "../../shared/show.js";
import type { Context } from "../context.js";
import { LIMITS } from "../limits.js";
import { misfit, onEngine, upTo, type Value } from "../value.js";
import { choice, flag, int, type Op, op, optional } from "./op.js";

/** One direction's weights, and the means to apply them. */
interface Cell {
  /** The input's share of each gate, with its bias. */
  given: Tensor[];
  /** Gate number `gate`'s share of a hidden state, with its bias. */
  recur(h: Tensor, gate: number): Tensor;
  /** Bounds a gate before its activation. */
  clip(x: Tensor): Tensor;
  peepholes?: Tensor[];
}

/** From the states before a step to those after it. The hidden state is the first. */
type Step = (cell: Cell, states: Tensor[]) => Tensor[];
type Three = [Tensor, Tensor, Tensor];

const gru =
  (resetsLate: number): Step =>
  ({ given, recur, clip }, states) => {
    const [h, [z, r, n]] = [states[0] as Tensor, given as Three];
    const [update, reset] = [clip(z.add(recur(h, 0))).sigmoid(), clip(r.add(recur(h, 1))).sigmoid()];
    const fresh = clip(n.add(resetsLate ? reset.mul(recur(h, 2)) : recur(reset.mul(h), 2))).tanh();
    return [fresh.add(update.mul(h.sub(fresh)))];
  };

/** The gates are in ONNX's order: input, output, forget, cell. */
const lstm: Step = ({ given, recur, clip, peepholes }, states) => {
  const [h, before] = states as [Tensor, Tensor];
  const gate = (number: number, seen?: Tensor): Tensor => {
    const sum = (given[number] as Tensor).add(recur(h, number));
    return clip(seen && peepholes ? sum.add(seen.mul(peepholes[number] as Tensor)) : sum);
  };
  const cell = gate(2, before)
    .sigmoid()
    .mul(before)
    .add(gate(0, before).sigmoid().mul(gate(3).tanh()));
  return [gate(1, cell).sigmoid().mul(cell.tanh()), cell];
};

const SHARED = {
  hidden_size: optional("int"),
  direction: choice("forward", "reverse", "bidirectional"),
  layout: flag(),
  clip: optional("float"),
  activations: optional("texts"),
};
type Shared = { hidden_size?: number; direction: string; layout: number; clip?: number };

const usual = (names: string[]) => (attributes: Record<string, unknown>) => {
  const given = attributes.activations as string[] | undefined;
  if (given?.some((name, at) => name !== names[at % names.length]))
    badFile(`its activations are ${show(given)}, but strew honours only ${show(names)}`);
};

function unroll(c: Context, inputs: (Value | undefined)[], settings: Shared, gates: number, step: Step): Value[] {
  const [{ engine }, { direction, layout, clip: bound }] = [c, settings];
  const [x, weights, recurrent, biases, , ...rest] = inputs.map((value, at) =>
    at === 4 ? undefined : value && c.floats(value),
  );
  const swapped = (values: Tensor): Tensor => (layout ? values.transpose({ axes: [1, 0, 2] }) : values);
  const [sequence, hidden] = [swapped(x as Tensor), (recurrent as Tensor).shape[2] as number];
  const [length, batch] = sequence.shape as [number, number];
  if (sequence.shape.length !== 3 || (settings.hidden_size ?? hidden) !== hidden)
    misfit(`its input is ${show(sequence.shape)}, and its hidden size ${hidden}`);
  if (length > LIMITS.steps) refuse("TOO_LARGE", `its sequence has ${length} steps, and the limit is ${LIMITS.steps}`);
  const lengths = inputs[4] && c.tensor(inputs[4]).reshape([batch, 1]);
  const at = (values: Tensor, start: number): Tensor => values.slice({ start, end: start + 1 }).squeeze(0);

  const runs = upTo(direction === "bidirectional" ? 2 : 1).map((way) => {
    const [ownBias, recurrentBias] = biases ? engine.split(at(biases, way), { parts: 2 }) : [];
    const [matrices, shifts] = [
      engine.split(at(recurrent as Tensor, way), { parts: gates }),
      recurrentBias && engine.split(recurrentBias, { parts: gates }),
    ];
    const projected = sequence.linear(at(weights as Tensor, way), { bias: ownBias });
    const cell = {
      recur: (h: Tensor, gate: number) => h.linear(matrices[gate] as Tensor, { bias: shifts?.[gate] }),
      clip: (gate: Tensor) => (bound === undefined ? gate : gate.clamp({ min: -bound, max: bound })),
      peepholes: rest[2] && engine.split(at(rest[2], way), { parts: 3 }),
    };
    const start = (given?: Tensor): Tensor => (given ? at(swapped(given), way) : engine.full([batch, hidden], 0));
    let states = upTo(gates - 2).map((state) => start(rest[state]));
    const outputs: Tensor[] = [];
    for (const time of way === 1 || direction === "reverse" ? upTo(length).reverse() : upTo(length)) {
      const next = step({ ...cell, given: engine.split(at(projected, time), { parts: gates, axis: 1 }) }, states);
      const unlessEnded = (value: Tensor, other: Tensor | number): Tensor =>
        lengths ? engine.where(lengths.gt(time), value, other) : value;
      outputs[time] = unlessEnded(next[0] as Tensor, 0);
      states = states.map((before, state) => unlessEnded(next[state] as Tensor, before));
    }
    return [length ? engine.stack(outputs) : engine.full([0, batch, hidden], 0), ...states];
  });
  const [all, ...last] = upTo(gates - 1).map((result) =>
    engine.stack(
      runs.map((run) => run[result] as Tensor),
      { axis: result ? 0 : 1 },
    ),
  );
  return [layout ? (all as Tensor).transpose({ axes: [2, 0, 1, 3] }) : (all as Tensor), ...last.map(swapped)].map(
    (tensor) => onEngine(tensor),
  );
}

export const RECURRENT: Record<string, Op> = {
  GRU: op(
    [3, 6],
    { ...SHARED, linear_before_reset: flag() },
    (c, inputs, given) => unroll(c, inputs, given, 3, gru(given.linear_before_reset)),
    {
      outputs: 2,
      isCostly: true,
      check: usual(["Sigmoid", "Tanh"]),
    },
  ),
  LSTM: op([3, 8], { ...SHARED, input_forget: int(0, [0]) }, (c, inputs, given) => unroll(c, inputs, given, 4, lstm), {
    outputs: 3,
    isCostly: true,
    check: usual(["Sigmoid", "Tanh", "Tanh"]),
  }),
};
