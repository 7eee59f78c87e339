// Each contestant of the training benchmark, in the browser. It gives `step`, which resolves to the loss before it.
// The peers are spared their own autodiff: each has a backward pass that is written by hand from its fastest ops.
import { MODULES, permute } from "../peers/common.mjs";
import { tfjs, transposed } from "../peers/tfjs.mjs";
import { toCsr } from "../workloads.mjs";
import { strewModel } from "./strew.mjs";
import { LEARNING_RATE } from "./workload.mjs";

async function strew(workload) {
  const [core, nn, train] = await Promise.all(["index", "nn", "train"].map((name) => import(`../../dist/${name}.js`)));
  const engine = await core.createEngine({ backend: "wasm", threads: 1 });
  const { forward, lossOf, step } = strewModel(engine, nn, train, workload);
  let logits;
  return {
    forward() {
      logits?.dispose();
      logits = engine.scope(forward);
    },
    /** The loss of the latest forward pass, which the next step must also find. */
    forwardLoss: () => engine.scope(() => [lossOf(logits).item(), logits.dispose()])[0],
    step() {
      const loss = step();
      return loss.item().finally(() => loss.dispose());
    },
  };
}

async function tensorflow({ graph: { N }, layers, x: features, labels, classes, looped }) {
  await tfjs("", "wasm", 1).init();
  const { src, dst, weights } = looped();
  const summing = (from, to) => {
    const { order } = toCsr(to, N);
    const [rows, segments, each] = [permute(from, order), permute(to, order), order.map((_, e) => e)].map((list) =>
      tf.tensor(list),
    );
    const scale = tf.tensor(permute(weights, order), [order.length, 1]);
    return (h) => tf.tidy(() => tf.sparse.sparseSegmentSum(tf.mul(tf.gather(h, rows), scale), each, segments));
  };
  const [forward, backward] = [summing(src, dst), summing(dst, src)];
  const hold = ({ data, shape }) => tf.tensor(data, shape);
  const [x, targets] = [hold(features), tf.cast(tf.oneHot(tf.tensor(labels), classes), "float32")];
  const variables = layers
    .flatMap((layer) => [tf.transpose(hold(layer["lin.weight"])), hold(layer.bias)])
    .map((value) => tf.variable(value));
  const optimizer = tf.train.adam(LEARNING_RATE, 0.9, 0.999, 1e-8);
  // The wasm back end's fast kernel takes no transposed operand.
  const toWeight = (g, h) => tf.transpose(tf.matMul(tf.transpose(g), h));

  function step() {
    const [w1, b1, w2, b2] = variables;
    const hidden = tf.relu(tf.add(forward(tf.matMul(x, w1)), b1));
    const shares = tf.softmax(tf.add(forward(tf.matMul(hidden, w2)), b2));
    const g2 = tf.div(tf.sub(shares, targets), N);
    const back2 = backward(g2);
    const g1 = tf.mul(tf.step(hidden), tf.matMul(back2, tf.transpose(w2)));
    const grads = [toWeight(backward(g1), x), tf.sum(g1, 0), toWeight(back2, hidden), tf.sum(g2, 0)];
    optimizer.applyGradients(grads.map((tensor, i) => ({ name: variables[i].name, tensor })));
    return tf.neg(tf.mean(tf.log(tf.sum(tf.mul(shares, targets), 1))));
  }
  return {
    async step() {
      const loss = tf.tidy(step);
      return (await loss.data().finally(() => loss.dispose()))[0];
    },
  };
}

async function jaxjs({ graph: { N }, layers, x: features, labels, classes, looped }) {
  const jax = await import(`${MODULES}/@jax-js/jax/dist/index.js`);
  await jax.init("wasm");
  jax.defaultDevice("wasm");
  const [np, { src, dst, weights }] = [jax.numpy, looped()];
  const hold = ({ data, shape }) => np.array(data, { shape });
  // A product is far slower with its left operand transposed, so x is held both ways.
  const [rows, columns] = features.shape;
  const turned = hold({ data: transposed(features.data, rows, columns), shape: [columns, rows] });
  const data = [
    hold(features),
    turned,
    np.array(src),
    np.array(dst),
    np.array(weights, { shape: [weights.length, 1] }),
    jax.nn.oneHot(np.array(labels), classes),
  ];

  // Scatter-add is not exported, so it is reached as the vjp of a gather.
  function aggregate(h, from, to, scale) {
    const [y, pullback] = jax.vjp((z) => np.take(z, to, 0), [np.zeros(h.shape)]);
    const [sums] = pullback(np.take(h, from, 0).mul(scale));
    y.dispose();
    pullback.dispose();
    return sums;
  }
  const gradients = jax.jit(([w1, b1, w2, b2], [x, turned, from, to, scale, targets]) => {
    const forward = (h) => aggregate(h, from.ref, to.ref, scale.ref);
    const backward = (g) => aggregate(g, to.ref, from.ref, scale.ref);
    const hidden = jax.nn.relu(forward(np.matmul(x, w1.transpose())).add(b1));
    const logShares = jax.nn.logSoftmax(forward(np.matmul(hidden.ref, w2.ref.transpose())).add(b2));
    const g2 = np.exp(logShares.ref).sub(targets.ref).div(N);
    const back2 = backward(g2.ref);
    const g1 = np.where(np.greater(hidden.ref, 0), np.matmul(back2.ref, w2), 0);
    const grads = [
      np.matmul(turned, backward(g1.ref)).transpose(),
      g1.sum(0),
      np.matmul(back2.transpose(), hidden),
      g2.sum(0),
    ];
    return [logShares.mul(targets).sum().div(-N), grads];
  });
  const adam = jax.jit((value, g, mean, square, rate, eps) => {
    const next = [mean.mul(0.9).add(g.ref.mul(0.1)), square.mul(0.999).add(g.ref.mul(g).mul(0.001))];
    return [value.sub(next[0].ref.div(np.sqrt(next[1].ref).add(eps)).mul(rate)), ...next];
  });

  let states = layers
    .flatMap((layer) => [layer["lin.weight"], layer.bias])
    .map((entry) => [hold(entry), np.zeros(entry.shape), np.zeros(entry.shape)]);
  let steps = 0;
  return {
    async step() {
      const [loss, grads] = gradients(
        states.map(([value]) => value.ref),
        data.map((array) => array.ref),
      );
      const root = Math.sqrt(1 - 0.999 ** ++steps);
      const rate = (LEARNING_RATE * root) / (1 - 0.9 ** steps);
      states = states.map(([value, mean, square], i) =>
        adam(value, grads[i], mean, square, np.array(rate), np.array(1e-8 * root)),
      );
      await jax.blockUntilReady(states);
      return (await loss.data())[0];
    },
  };
}

export const CONTESTANTS = { strew, "tfjs-wasm-1t": tensorflow, "jax-wasm": jaxjs };
