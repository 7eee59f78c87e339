// Runs in a page. Each job calls an example's functions on other data, and checks them against plain loops.
import { createEngine } from "strew";
import { equal, ok } from "../faults/expect.mjs";

/** The reads that have been asked of the GPU. Each maps one buffer. */
let reads = 0;
const { mapAsync } = GPUBuffer.prototype;
GPUBuffer.prototype.mapAsync = function (...args) {
  reads++;
  return mapAsync.apply(this, args);
};

const range = (count) => Array.from({ length: count }, (_, i) => i);
const values = async (tensor) => [...(await tensor.read()).data];
const mean = (rows) => rows[0].map((_, axis) => rows.reduce((sum, row) => sum + row[axis], 0) / rows.length);
const gap = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const byColumns = (a, b) => a.map((value, axis) => value - b[axis]).find(Boolean) ?? 0;
const nearest = (points, to, k) =>
  points
    .map((point) => [gap(point, to), point])
    .sort(([a], [b]) => a - b)
    .slice(0, k)
    .map(([, point]) => point);

async function rowsOf(tensor) {
  const [flat, [count, width]] = [await values(tensor), tensor.shape];
  return range(count).map((row) => flat.slice(row * width, (row + 1) * width));
}

/** As [key, members], in order of the keys, which are arrays. */
const grouped = (items, keyOf) =>
  [...Map.groupBy(items, (item, i) => `${keyOf(item, i)}`)]
    .map(([key, members]) => [key.split(",").map(Number), members])
    .sort(([a], [b]) => byColumns(a, b));

function close(got, expected) {
  equal(got.length, expected.length, "the number of values");
  for (const [i, want] of expected.entries()) ok(Math.abs(got[i] - want) < 1e-4, `${want} at ${i}, not ${got[i]}`);
}

const JOBS = {
  async pointCloud(engine) {
    const { clean, scan } = await import("../../examples/point-cloud.mjs");
    const points = scan(engine);
    const voxels = grouped(await rowsOf(points), (point) => point.map((value) => Math.floor(value / 0.05)));
    const centres = voxels.map(([, members]) => mean(members));
    const kept = centres.filter((centre) => gap(centre, nearest(centres, centre, 9)[8]) < 0.2);
    equal(centres.length - kept.length, 20, "the number of outliers");

    const before = reads;
    const { count, cloud } = clean(engine, points);
    const smoothed = await values(cloud);
    equal(reads - before, Number(engine.backend === "webgpu"), "the number of reads");
    equal(await count.item(), kept.length, "the count");
    close(
      smoothed.slice(0, 3 * kept.length),
      kept.flatMap((point) => mean(nearest(kept, point, 8))),
    );
  },

  async particles(engine) {
    const { step } = await import("../../examples/particles.mjs");
    let x = engine.random([200, 2], { seed: 5 });
    let plain = await rowsOf(x);
    const before = reads;
    for (let frame = 0; frame < 5; frame++) {
      x = engine.scope(() => step(engine, x));
      plain = plain.map((own) => {
        const near = nearest(plain, own, 17).filter((other) => gap(own, other) < 0.1);
        const push = (axis) =>
          near.reduce(
            (sum, other) => sum + (own[axis] - other[axis]) * ((0.1 - gap(own, other)) / (gap(own, other) + 0.01)),
            0,
          );
        return own.map((value, axis) => Math.min(1, Math.max(0, value + 0.1 * push(axis))));
      });
      await new Promise((resolve) => setTimeout(resolve));
    }
    equal(reads, before, "the number of reads");
    close(await values(x), plain.flat());
  },

  async paths(engine) {
    const { components, distances } = await import("../../examples/paths.mjs");
    const numNodes = 120;
    const oneWay = range(100).map((i) => [(i * 37) % numNodes, (i * i + 11 * i + 1) % 113, 1 + (i % 7)]);
    const edges = [...oneWay, ...oneWay.map(([a, b, length]) => [b, a, length])];
    const [src, dst, lengths] = range(3).map((column) => edges.map((edge) => edge[column]));
    const [labels, shortest] = [range(numNodes), range(numNodes).map((node) => (node ? Infinity : 0))];
    for (const [from, to, length] of range(numNodes).flatMap(() => edges)) {
      labels[to] = Math.min(labels[to], labels[from]);
      shortest[to] = Math.min(shortest[to], shortest[from] + length);
    }
    ok(shortest.includes(Infinity) && shortest.filter(Number.isFinite).length > 5, "some nodes in reach and some not");
    const graph = engine.graph({ src, dst, numNodes });
    equal(await values(await components(engine, graph)), labels, "the components");
    equal(await values(await distances(engine, graph, engine.tensor(lengths), 0)), shortest, "the distances");
  },

  async table(engine) {
    const { summarise } = await import("../../examples/table.mjs");
    const rows = range(500).map((i) => [(i * i) % 13, ((i * 7) % 31) - 9, (i * 7919) % 101]);
    const [a, b, sales] = range(3).map((column) => rows.map((row) => row[column]));
    const groups = grouped(rows, (row) => row.slice(0, 2));
    const falling = groups.map(([, members]) => members.map((row) => row[2]).sort((x, y) => y - x));
    const got = await summarise(engine, [engine.index(a), engine.index(b)], engine.tensor(sales));
    const expected = {
      keys: groups.flatMap(([key]) => key),
      counts: falling.map(({ length }) => length),
      medians: falling.map((group) => (group[(group.length - 1) >> 1] + group[group.length >> 1]) / 2),
      top: falling.flatMap((group) => range(3).map((rank) => group[rank] ?? NaN)),
    };
    for (const [name, want] of Object.entries(expected)) equal(await values(got[name]), want, name);
  },
};

export async function runJob(name, backend) {
  const [engine, before] = [await createEngine({ backend }), reads];
  await JOBS[name](engine);
  engine.dispose();
  return { backend: engine.backend, usedGpu: reads > before };
}
