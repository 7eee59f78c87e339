// Forms of input, and what errors say.
import { equal, holds, ok, rejects, throws } from "../expect.mjs";

export default {
  "errors name the op, the argument, the position and the value": {
    async run({ open }) {
      const engine = await open();
      const index = new Int32Array(42).fill(7, 41);
      const ring = { src: [0, 1], dst: [1, 0], numNodes: 2 };
      const errors = [
        [
          () => engine.scatter(new Float32Array(42), index, { size: 5 }),
          "INDEX_OUT_OF_RANGE",
          "scatter: index[41] is 7, outside [0, 5)",
        ],
        [
          () =>
            engine.gatherND(
              [[1, 2]],
              [
                [0, 5],
                [9, 0],
              ],
            ),
          "INDEX_OUT_OF_RANGE",
          "gatherND: index[1] is 5, outside [0, 2)",
        ],
        [
          () => engine.aggregate({ ...ring, dst: [1, -3] }, [1, 2]),
          "INDEX_OUT_OF_RANGE",
          "aggregate: graph.dst[1] is -3, outside [0, 2)",
        ],
        [
          () => engine.segmentReduce([1, 2], [0, 2, 1, 2]),
          "BAD_OFFSETS",
          "segmentReduce: offsets[2] is 1, less than the offset before it",
        ],
        [() => engine.gather([1], [[0, 0.5]]), "BAD_ARGUMENT", "gather: index[0][1] is 0.5, which int32 cannot hold"],
        [() => engine.gather([1, "2"], 0), "BAD_ARGUMENT", 'gather: x[1] is "2", but must be a number'],
        [
          () => engine.scatter([1], [0], { base: [0], size: 1 }),
          "BAD_ARGUMENT",
          "scatter: option size is 1, but has no meaning with base",
        ],
        [
          () => engine.aggregate(ring, [1, 2, 3]),
          "SHAPE_MISMATCH",
          "aggregate: x has shape [3], but needs 2 rows, one for each source node",
        ],
      ];
      for (const [call, code, message] of errors) throws(call, code, { test: (said) => said === message });
    },
  },

  "subarrays and shared memory are read where they lie": {
    on: ["wasm", "threads", "webgpu"],
    async run({ open }) {
      const engine = await open();
      for (const Memory of [ArrayBuffer, SharedArrayBuffer]) {
        const bytes = new Uint8Array(new Memory(16)).map((_, i) => i);
        const [x, index] = [new Uint8Array(new Memory(16)), new Int16Array(new Memory(16))];
        x.set(bytes);
        index.set([9, 2, 0]);
        await holds(engine.gather(x.subarray(3, 10), index.subarray(1, 3)), (i) => [5, 3][i]);
        const [tensor, out] = [engine.tensor(x.subarray(1, 6)), new Uint8Array(new Memory(8))];
        ok((await tensor.read(out.subarray(2, 7))).data.buffer === out.buffer, "out to be filled in place");
        equal(out, [0, 0, 1, 2, 3, 4, 5, 0]);
        ok((await tensor.read()).data.buffer instanceof ArrayBuffer, "a result in memory of its own");
        tensor.dispose();
      }
    },
  },

  "detached and shrunken arrays are refused": {
    async run({ strew, backend, open }) {
      const engine = await open();
      const detached = new Float32Array(4);
      structuredClone(detached.buffer, { transfer: [detached.buffer] });
      throws(() => engine.tensor(detached), "BAD_ARGUMENT", /detached/);
      strew.configure({ backend, threads: 1 });
      await rejects(strew.scatter(detached, []), "BAD_ARGUMENT", /detached/);

      const x = new Float32Array(4);
      const detaching = {
        get axis() {
          structuredClone(x.buffer, { transfer: [x.buffer] });
          return 0;
        },
      };
      throws(() => engine.gather(x, [0], detaching), "BAD_ARGUMENT", /changed its length/);
    },
  },

  "resizable arrays, subclasses and getters of classes are read like any other": {
    async run({ strew, backend, open }) {
      class Values extends Float32Array {
        constructor(values) {
          super(new ArrayBuffer(4 * values.length, { maxByteLength: 64 }));
          this.set(values);
        }
      }
      class Options {
        get reduce() {
          return "max";
        }
      }
      strew.configure({ backend, threads: 1 });
      const values = new Values([1, 2]);
      const pending = strew.scatter(values, [0, 0], new Options());
      values.fill(7);
      equal((await pending).data, [2]);
      const engine = await open();
      await holds(engine.scatter(values, [0, 0], new Options()), () => 7);
      engine.scope(() => throws(() => new Proxy(engine.tensor([1]), {}).dispose(), "BAD_ARGUMENT", /proxy/));
    },
  },

  "read checks its out": {
    async run({ open }) {
      const tensor = (await open()).tensor([1, 2]);
      await rejects(tensor.read(new Int32Array(2)), "BAD_ARGUMENT", /out/);
      await rejects(tensor.read(new Float32Array(3)), "SHAPE_MISMATCH", /out/);
      tensor.dispose();
    },
  },

  "every dtype comes back in its class": {
    async run({ open }) {
      const engine = await open();
      const classes = {
        Uint8Array: "bool uint8",
        Int8Array: "int8",
        Uint16Array: "uint16 float16 bfloat16",
        Int16Array: "int16",
        Uint32Array: "uint32",
        Int32Array: "int32",
        BigInt64Array: "int64",
        Float32Array: "float32 complex64",
        Float64Array: "float64 complex128",
      };
      for (const [name, dtypes] of Object.entries(classes)) {
        for (const dtype of dtypes.split(" ")) {
          const tensor = engine.tensor([1, 0, 1], { dtype });
          equal([tensor.dtype, (await tensor.read()).data.constructor.name], [dtype, name]);
          tensor.dispose();
        }
      }
      await holds(engine.cast(new Float16Array([1.5, -2]), "float32"), (i) => [1.5, -2][i]);
    },
  },

  "an input whose fields are getters is copied during the call": {
    async run({ strew, backend, open }) {
      const values = new Float32Array([1, 2, 3, 4]);
      class Foreign {
        dims = [2, 2];
        get data() {
          return values;
        }
      }
      strew.configure({ backend, threads: 1 });
      const pending = strew.gather(new Foreign(), [1]);
      values.fill(0);
      equal((await pending).data, [3, 4]);
      await open();
    },
  },

  "a node type may be called __proto__": {
    async run({ strew, backend, open }) {
      strew.configure({ backend, threads: 1 });
      const relation = { graph: { src: [0], dst: [0], numNodes: 1 }, srcType: "__proto__", dstType: "__proto__" };
      const result = await strew.aggregateHetero([relation], JSON.parse('{"__proto__": [5]}'));
      equal(
        Object.entries(result).map(([key, { data }]) => `${key} ${data}`),
        ["__proto__ 5"],
      );
      await rejects(
        strew.aggregateHetero([{ ...relation, srcType: "toString" }], {}),
        "BAD_ARGUMENT",
        /nodes.toString is missing/,
      );
      await open();
    },
  },

  "auto refuses float64 arithmetic on an engine, and does it in a top-level call": {
    on: ["wasm"],
    async run({ strew, open }) {
      const [engine, x] = [await open({ threads: 1 }), new Float64Array([0.1, 0.2])];
      throws(() => engine.scatter(x, [0, 0]), "UNSUPPORTED_DTYPE", /float64/);
      equal((await strew.scatter(x, [0, 0])).data, [0.1 + 0.2]);
      await rejects(strew.createEngine({ backend: "cuda" }), "BAD_ARGUMENT", /backend is "cuda"/);
      throws(() => strew.configure({ thread: 2 }), "BAD_ARGUMENT", /thread/);
    },
  },
};
