import assert from "node:assert/strict";
import { test } from "node:test";
import { edgesOf, read } from "./support/reading.mjs";

const matrix = (kind, body) => `%%MatrixMarket matrix ${kind}\n% a comment\n${body}`;
const graphml = (body) =>
  `<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n${body}</graphml>`;
const json = (value) => JSON.stringify(value, null, 1);

/** name: [file, number of nodes, directed, edges] */
const READ = {
  "Matrix Market, symmetric": [matrix("coordinate pattern symmetric", "4 4 2\n2 1\n\n3 2\n"), 4, false, ["2>1", "3>2"]],
  "Matrix Market, weighted": [
    matrix("coordinate real general", "2 2 2\n1 2 1.250\n2 2 -3e0"),
    2,
    true,
    ["1>2 1.25", "2>2 -3"],
  ],
  "Matrix Market, not square": [matrix("coordinate integer general", "2 3 1\n2 3 7"), 5, true, ["row 2>column 3 7"]],
  "Matrix Market, dense": [matrix("array real symmetric", "2 2\n0\n5\n1"), 2, false, ["2>1 5", "2>2 1"]],
  "d3 JSON, by position": [
    json({ nodes: [{ name: "a" }, { name: "b" }, { name: "a" }], links: [{ source: 2, target: 1, value: 3 }] }),
    3,
    false,
    ["a>b 3"],
  ],
  "d3 JSON, after a simulation": [
    json({ nodes: [{ id: "a" }, { id: "__proto__" }], links: [{ source: { id: "a" }, target: { id: "__proto__" } }] }),
    2,
    false,
    ["a>__proto__"],
  ],
  "NetworkX JSON, with numbers as ids": [
    json({ directed: true, nodes: [{ id: 1 }, { id: 0 }], edges: [{ source: 0, target: 1, weight: 0.5 }] }),
    2,
    true,
    ["0>1 0.5"],
  ],
  "JSON with a comment, a trailing comma and NaN": [
    '// saved by hand\n{"nodes": [{"id": "a", "age": NaN}, {"id": "NaN"},], "links": [{"source": "a", "target": "NaN"}]}',
    2,
    false,
    ["a>NaN"],
  ],
  GraphML: [
    graphml(`<key id="d0" for="edge" attr.name="weight"><default>2</default></key>
      <key id="d1" for="node" attr.name="label"/>
      <graph edgedefault="undirected">
        <edge source="n0" target="n1"><data key="d0">0.5</data></edge><edge source="n1" target="n0"/>
        <node id="n0"><data key="d1">R&amp;D</data></node><node id="n1"/><node id="alone"/>
      </graph>`),
    3,
    false,
    ["R&D>n1 0.5", "n1>R&D 2"],
  ],
  GEXF: [
    `<gexf><graph defaultedgetype="directed">
      <attributes class="edge"><attribute id="0" title="Weight"/></attributes>
      <nodes><node id="0" label="a"/><node id="1" label="b"/></nodes>
      <edges><edge source="0" target="1" weight="4"/>
        <edge source="1" target="0"><attvalues><attvalue for="0" value="1.5"/></attvalues></edge></edges>
    </graph></gexf>`,
    2,
    true,
    ["a>b 4", "b>a 1.5"],
  ],
};

for (const [name, [file, ...expected]] of Object.entries(READ)) {
  test(name, () => {
    const reading = read(file);
    assert.deepEqual([reading.graph.numNodes, reading.graph.directed, edgesOf(reading)], expected);
  });
}

const REFUSED = [
  [matrix("coordinate pattern general", "2 2 3\n1 2"), /Line 3: this promises 3 entries, but the file ends after 1/],
  [matrix("coordinate pattern general", "2 2 1\n1 2\n2 1"), /Line 5: line 3 promises only 1 entry/],
  [matrix("coordinate pattern general", "2 2 1\n0 1"), /Line 4: the row “0” is not between 1 and 2/],
  [matrix("coordinate real general", "2 2 1\n1 2"), /Line 4: expected a row, a column and a value/],
  [matrix("coordinate pattern general", "4000000000 4000000000 1\n1 2"), /Line 3: this page holds at most/],
  ['{"nodes": [],\n"links": [{"source" 1}]}', /Line 2: the JSON is broken/],
  ['{"nodes": [{"id": 1}],\n"links": [\n{"source": 1, "target": 0}]}', /Line 3: an edge's target, “0”, is not among/],
  ['{"nodes": [{"id": "a"},\n{"id": "a"}], "links": [["a", "a"]]}', /Line 2: a second node has the id “a”/],
  ['{"links": [\n{"source": 1, "target": 2, "weight": NaN}, [2, 1, 3]]}', /Line 2: the weight “NaN” is not a number/],
  ['{"rows": []}', /needs a list of “nodes”/],
  [graphml('<graph>\n<node id="a">\n</graph>'), /Line 5: the XML is broken/],
  [graphml('<graph><node id="a"/>\n<edge source="a"/></graph>'), /Line 4: an edge has no target/],
  ["<html></html>", /Line 1: <html> starts neither GraphML nor GEXF/],
];

for (const [file, message] of REFUSED) {
  test(`a refusal says ${message.source}`, () => assert.throws(() => read(file), message));
}
