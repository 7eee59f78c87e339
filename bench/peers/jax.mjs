// jax-js. Scatter-add is not exported, so it is reached as the vjp of a gather.
// It has no segment max either, so softmax shifts by the global max.
import { MODULES } from "./common.mjs";

export function jaxjs(device) {
  let jax;
  return {
    name: `jax-${device}`,
    async init() {
      jax = await import(`${MODULES}/@jax-js/jax/dist/index.js`);
      if (!(await jax.init(device)).includes(device)) throw new Error(`no ${device} backend`);
      jax.defaultDevice(device);
    },
    // The vjp of takeAlongAxis throws under jit.
    ways: ({ op }) => ({ "scatter-max": [], "scatter-elements": ["eager"] })[op] ?? ["jit", "eager"],
    prepare(w, way) {
      const { op, N, E, F } = w,
        np = jax.numpy;
      const transposeOf = (gather) => (v, at) => {
        const [y, pullback] = jax.vjp((z) => gather(z, at, 0), [np.zeros([N, F])]);
        const [sums] = pullback(v);
        y.dispose();
        pullback.dispose();
        return sums;
      };
      const sum = transposeOf(np.take);
      const softmax = (v, dst) => {
        const exp = np.exp(v.ref.sub(np.max(v)));
        return exp.ref.div(np.take(sum(exp, dst.ref), dst, 0));
      };
      const recipe = {
        gather: [(x, src) => np.take(x, src, 0), "x", "src"],
        "scatter-sum": [sum, "values", "dst"],
        "segment-sum": [sum, "values", "dst"],
        aggregate: [(x, src, k, dst) => sum(np.take(x, src, 0).mul(k), dst), "x", "src", "weights", "dst"],
        softmax: [softmax, "values", "dst"],
        "scatter-elements": [transposeOf(np.takeAlongAxis), "values", "index"],
      }[op];
      const shapes = { x: [N, F], values: [E, F], index: [E, F], weights: [E, 1], src: [E], dst: [E] };
      const compute = way === "jit" ? jax.jit(recipe[0]) : recipe[0];
      const inputs = recipe.slice(1).map((key) => np.array(w[key], { shape: shapes[key] }));
      let out;
      return {
        async run() {
          out?.dispose();
          out = compute(...inputs.map((a) => a.ref));
          await out.blockUntilReady();
          if (device === "webgpu") await jax.getWebGPUDevice().queue.onSubmittedWorkDone();
        },
        read: () => out.ref.data(),
        dispose() {
          for (const held of [out, compute, ...inputs]) held?.dispose?.();
        },
      };
    },
  };
}
