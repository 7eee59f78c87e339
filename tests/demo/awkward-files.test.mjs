// Kinds of file that are easy to misread: the samples in awkward-files/, and more of each kind.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { attempt, edgesOf, objection, read } from "./support/reading.mjs";

const sample = (name) => readFileSync(new URL(`awkward-files/${name}`, import.meta.url));

for (const [name, { nodes, edges, mayAsk, refusal, says = "" }] of Object.entries(
  JSON.parse(sample("expected.json")),
)) {
  test(name, () => {
    if (refusal) return assert.match(objection(sample(name), { name }), new RegExp(refusal));
    // Where the page asks, its best guess is right too, with or without the file's name to go by.
    for (const hint of [{ name }, {}]) {
      const { graph, how } = (mayAsk ? attempt : read)(sample(name), hint);
      assert.deepEqual([graph.numNodes, graph.src.length], [nodes, edges]);
      assert.match(how, new RegExp(says));
    }
  });
}

test("the samples' weights and directions", () => {
  const graphOf = (name) => read(sample(name)).graph;
  assert.deepEqual([...graphOf("money.csv").weights], [1200, 35.5, 7]);
  assert.deepEqual([...graphOf("graphology.json").weights], [2]);
  assert.deepEqual([...graphOf("value-and-weight.graphml").weights], [1, 9]);
  assert.match(read(sample("value-and-weight.graphml")).how, /not used: value/);
  assert.equal(graphOf("text-value.json").weights, null);
  assert.deepEqual(graphOf("declared-encoding.graphml").names, ["Müller", "Möller"]);
  assert.deepEqual(graphOf("long-ids.json").names, ["9007199254740993", "1", "9007199254740992", "2"]);
  const names = ["graphology.json", "cytoscape.json", "edge-index.json", "konect-symmetric.txt"];
  assert.deepEqual(
    names.map((name) => graphOf(name).directed),
    [true, true, true, false],
  );
});

const json = JSON.stringify;
const RING = "a>b, b>c, c>a";
/** The ring 1 → 2 → … → 12 → 1, with one row for each edge. */
const ringOf12 = (row) => Array.from({ length: 12 }, (_, i) => row(i + 1, ((i + 1) % 12) + 1));

/** name: [file, edges] */
const CERTAIN = {
  "a first edge of 0 and 1, among spaces": ["0 1\n0 2\n2 1", "0>1, 0>2, 2>1"],
  "pairs as names": ['from,to\n"(0, 0)","(0, 1)"\n"(0, 1)","(0, 0)"', "(0, 0)>(0, 1), (0, 1)>(0, 0)"],
  "weights that are mostly missing": ["a,b,N/A\nb,c,2\nc,a,#N/A", "a>b 1, b>c 2, c>a 1"],
  "a value before the weight": ["from,to,value,weight\na,b,7,2", "a>b 2"],
  "a value that is text": ["from,to,value\na,b,friend", "a>b"],
  "a value that is text, and a count": [json([{ source: "a", target: "b", value: "friend", count: 3 }]), "a>b 3"],
  "NetworkX's other attributes": ["a b {'kind': 'road', 'cost': 4}\nb c {}\nc a {'cost': 2}", "a>b 4, b>c 1, c>a 2"],
  "long ids in JSON Lines": [
    "[12345678901234567891, 7]\r\n[7, 12345678901234567892.0, 0.12345678901234567]\r\n",
    "12345678901234567891>7 1, 7>12345678901234567892 0.12345679104328156",
  ],
  "hashtags with no header": ["#a,#b\n#b,c\nc,#a", "#a>#b, #b>c, c>#a"],
  "only hashtags, among spaces": ["# tags\n#a #b 2\n#b #c 1", "#a>#b 2, #b>#c 1"],
  "a numeric edge that is commented out": ["1 2\n#2 3\n2 1\n3 1", "1>2, 2>1, 3>1"],
  "a header straight after the marker": ["#source,target\na,b\nb,c\nc,a", RING],
  "a year beside named ends": ["From,To,2019\na,b,1\nb,c,2", "a>b 1, b>c 2"],
  "a time first, and no header": ["2024-01-02 10:00,a,b\n2024-01-02 10:00,b,c\n2024-01-03 09:00,c,a", RING],
  "a Unix time first": ["1700000000 a b\n1700000100 b c\n1700000300 c a", RING],
  "a Unix time last": ["1 2 1700000000\n2 3 1700000100", "1>2, 2>3"],
  "blank weights": ["a,b,\nb,c,2\nc,a,", "a>b 1, b>c 2, c>a 1"],
  euros: ["from;to;amount\na;b;1.200,50 €\nb;c;-7 €\nc;a;EUR 3", "a>b 1200.5, b>c -7, c>a 3"],
  "pounds and a debt": ["a,b,£2.50\nb,c,(£4.00)\nc,a,-£1", "a>b 2.5, b>c -4, c>a -1"],
  "R's write.csv": ['"","from","to"\n"1","a","b"\n"2","b","c"\n"3","c","a"', RING],
  "R's write.table": ['"from" "to"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "a"', RING],
  "R's titles over numbers": ["V1,V2\n1,2\n2,3", "1>2, 2>3"],
  "pandas' index": [",source,target\n0,a,b\n1,b,c\n2,c,a", RING],
  "a kind of edge last": ["a\tb\tknows\nb\tc\tknows\nc\ta\tlikes", RING],
  "nodes called from and to": ["to be 2\nfrom to 5\nbe from 1", "to>be 2, from>to 5, be>from 1"],
  "a node called source": ["source,target,capacity\nsource,a,3\na,target,2", "source>a 3, a>target 2"],
  "KONECT with weights and times": ["% asym positive\n1 2\t3\t1200000000\n2 3\t1\t1200000001", "1>2 3, 2>3 1"],
  "KONECT with two sides": ["% bip posweighted\n% 2 2 1\n1 1 5\n2 1 3", "source 1>target 1 5, source 2>target 1 3"],
  "a mail's subject before its ends": ["subject,sender,recipient\nhi,a,b\nre,b,c\nyo,c,a", RING],
  "a score of some kind": ["protein1 protein2 combined_score\na b 900\nb c 400", "a>b 900, b>c 400"],
  "merged cells above the header": ["Who,,Values\nPayer,Payee,Amount\na,b,3\nb,c,4", "a>b 3, b>c 4"],
  "a weight in German": ["von;nach;Gewicht\na;b;1,5\nb;c;2", "a>b 1.5, b>c 2"],
  "R's title over weights": ["V1,V2,V3\n1,2,0.5\n2,3,2", "1>2 0.5, 2>3 2"],
  "R's row names, unquoted": ["from to\n1 a b\n2 b c\n3 c a", RING],
  "R's row names, of a subset": ['"from" "to"\n"3" 1 2\n"7" 2 3', "1>2, 2>3"],
  "R's missing weight": ["from,to,weight\na,b,NA\nb,c,2", "a>b 1, b>c 2"],
  "a country called NA": ['"from","to"\nNA,ZA\nZA,NA', "NA>ZA, ZA>NA"],
  "users and their friends": ["userId,friendId\n1,2\n2,3\n3,1\n1,3", "1>2, 2>3, 3>1, 1>3"],
  "a Unix time before 2001": ["1 2 881250949\n2 3 891717742", "1>2, 2>3"],
  "a new date in each row": [
    ringOf12((a, b) => `2024-01-${10 + a},n${a},n${b}`).join("\n"),
    ringOf12((a, b) => `n${a}>n${b}`).join(", "),
  ],
  "an accountant's zero": ["from,to,amount\na,b,$5.00\nb,c, $-   ", "a>b 5, b>c 0"],
  "money with no sign of its own": ["a;b;12,50 zł\nb;c;kr 3\nc;a;Rs. 5", "a>b 12.5, b>c 3, c>a 5"],
  "NetworkX's data after commas": ["a,b,{'weight': 2}\nb,c,{'weight': 3}", "a>b 2, b>c 3"],
  "hashtags last, among spaces": ["2024-01-01 a #x\n2024-01-02 b #y\n2024-01-02 a #y", "a>#x, b>#y, a>#y"],
  "NetworkX's edges with their data": [json({ edges: [["a", "b", { weight: 2 }]] }), "a>b 2"],
  "fields that differ in case alone": [json({ links: [{ source: "a", target: "b", Source: "a survey" }] }), "a>b"],
  "Cytoscape's nodes with a source": [
    json([{ data: { id: "a", source: "db" } }, { data: { id: "b" } }, { data: { source: "a", target: "b" } }]),
    "a>b",
  ],
  "graphology with ids that could be its keys": [
    json({
      nodes: ["a", "b"].map((label, i) => ({ key: `${i}`, attributes: { id: 1 - i, label } })),
      edges: [{ source: "0", target: "1" }],
    }),
    "a>b",
  ],
  "a column of edge_weight": [json({ edge_index: [[0], [1]], edge_weight: [[0.5]] }), "0>1 0.5"],
  "Cytoscape's one list": [
    json({ elements: [{ data: { id: "a" } }, { data: { id: "b" } }, { data: { id: "e", source: "a", target: "b" } }] }),
    "a>b",
  ],
  "Cytoscape's elements alone": [
    json([{ data: { source: "a", target: "b" } }, { data: { id: "a" } }, { data: { id: "b" } }]),
    "a>b",
  ],
  "graphology with an id among its attributes": [
    json({
      nodes: [
        { key: "0", attributes: { id: 1, label: "a" } },
        { key: "k", attributes: { id: 0, label: "b" } },
      ],
      edges: [{ key: "e", source: "0", target: "k" }],
    }),
    "a>b",
  ],
  "a graph inside a key": [
    json({ graph: { nodes: [{ id: "a" }, { id: "b" }], edges: [{ source: "a", target: "b" }] } }),
    "a>b",
  ],
  "a named edge_index": [
    json({
      edge_index: [
        [0, 1],
        [2, 2],
      ],
      edge_weight: [0.5, 2],
      num_nodes: 4,
    }),
    "0>2 0.5, 1>2 2",
  ],
};

for (const [name, [file, edges]] of Object.entries(CERTAIN)) {
  test(`${name}: read at once`, () => assert.equal(edgesOf(read(file)).join(", "), edges));
}

test("Cytoscape and graphology are directed without saying so", () => {
  const edge = { source: "a", target: "a" };
  const files = [
    [{ data: edge }],
    { nodes: [{ data: { id: "a" } }], edges: [{ data: edge }] },
    { nodes: [{ key: "a" }], edges: [edge] },
  ];
  for (const file of files) assert.equal(read(json(file)).graph.directed, true, json(file));
});

test("many weights of three decimals are not thousands for standing among small whole ones", () => {
  const rows = Array.from({ length: 80 }, (_, i) => `n${i},n${i + 1},${i % 2 ? 2 : "1.125"}`);
  assert.equal(read(rows.join("\n")).graph.weights[0], 1.125);
});

/** name: [file, the edges of the best guess, the file's name] */
const UNCERTAIN = {
  "an edge that is commented out": ["a,b\n#a,c\nb,c\nc,a", RING],
  "a comment with a comma": ["# links, by hand\na,b\nb,c\nc,a", RING],
  "a first name that starts with #": ['# 1,"a, b",2\n"a, b",c,3\nc,"a, b",1', "# 1>a, b 2, a, b>c 3, c>a, b 1"],
  "a late name that starts with #": [`${"a,b\n".repeat(15_001)}#c,a`, Array(15_001).fill("a>b").join(", ")],
  "a title with the form of an edge": ["Links, spring term\n\norigin,destination\na,b\nb,c\nc,a", RING],
  "a title and no header": ["Who knows whom\na,b\nb,c\nc,a", RING],
  "a title above spaces": ["Who knows whom\na b\nb c\nc a", RING],
  "blank ends and a footnote": ["from,to\na,b\nd,\nb,c\n,e\nc,a\nSource: a survey", RING],
  "a footnote below numeric ids": [`${"1 2\n".repeat(8)}Provisional data`, Array(8).fill("1>2").join(", ")],
  "mostly blank ends": ["a,b\nc,\nd,\ne,\nf,\ng,\nb,h", "a>b, b>h"],
  "R's missing end": ['"from","to"\n"a","b"\n"b",NA', "a>b"],
  "edge_index from NumPy": ["0.0e+00 1.0e+00 2.0e+00 2.0e+00\n1.0e+00 2.0e+00 0.0e+00 1.0e+00\n", "0>1, 1>2, 2>0, 2>1"],
  "edge_index from pandas": [",0,1,2,3\n0,5,6,7,7\n1,6,7,5,6\n", "5>6, 6>7, 7>5, 7>6"],
  "edge_index with named rows": ["target;1;2;0\nsource;0;1;2", "0>1, 1>2, 2>0"],
  "edge_index past the limit on columns": [
    `${"1,".repeat(10_001)}2\n${"2,".repeat(10_001)}1`,
    `${"1>2, ".repeat(10_001)}2>1`,
  ],
  "hashtags as sources only": ["tag,user,weight\n#x,a,1\nb,a,2\n#y,b,3", "#x>a 1, b>a 2, #y>b 3"],
  "a year over the weights": ["Reporter,Partner,1999\na,b,1\nb,c,2", "a>b 1, b>c 2"],
  "two years": ["Reporter,Partner,2020,2021\na,b,1,5\nb,c,2,6", "a>b 1, b>c 2"],
  "a year over numeric ids": ["Reporter,Partner,2020\n1,2,7\n2,3,9", "1>2 7, 2>3 9"],
  "a year first, over numeric ids": ["2020,1,2\n2020,2,3\n2021,3,1", "1>2, 2>3, 3>1"],
  "a date first": ["When,Caller,Callee\n1/2/2024,a,b\n1/3/2024,b,c\n1/3/2024,c,a", RING],
  "a triple of words": ["a knows b\nb knows c\nc likes a", RING],
  "unknown titles": ["who,knows\na,b\nb,c\nc,a", RING],
  "R's titles over words": ['"","X1","X2"\n"1","a","b"\n"2","b","c"\n"3","c","a"', RING],
  "pandas' numbers over words": ["0,1\na,b\nb,c\nc,a", RING],
  "pandas' numbers over weights": ["0,1,2\na,b,1\nb,c,2", "a>b 1, b>c 2"],
  "pandas' index and numbers": [",0,1,2\n0,4,5,0.5\n1,5,6,2", "4>5 0.5, 5>6 2"],
  "rows that are numbered": ["1,7,8\n2,8,9\n3,9,7\n4,7,9", "7>8, 8>9, 9>7, 7>9"],
  "numbered names that look like titles": [
    "user1,user2\nuser3,user4\nuser4,user5",
    "user1>user2, user3>user4, user4>user5",
  ],
  "a header whose titles are nodes": ["source,target\nsource,a\na,target", "source>a, a>target"],
  "two pairs of ends": ["source,target,from,to\na,b,c,d", "a>b"],
  "users and films": [
    "userId,movieId,rating\n1,1,4\n1,2,5\n2,1,3",
    "source 1>target 1 4, source 1>target 2 5, source 2>target 1 3",
  ],
  "dollars that may be thousands": ['from,to,amount\na,b,"$1,200"\nb,c,$35', "a>b 1200, b>c 35"],
  "euros that may be thousands": ["from,to,amount\na,b,1.250 €\nb,c,35 €", "a>b 1.25, b>c 35"],
  "users and items": ["user,item\n1,1\n2,1", "source 1>target 1, source 2>target 1"],
  "a numeric weight first": [
    ringOf12((a, b) => `${1 + (a % 2)} ${a} ${b}`).join("\n"),
    ringOf12((a, b) => `${a}>${b} ${1 + (a % 2)}`).join(", "),
  ],
  "a numeric relation in the middle": [
    ringOf12((a, b) => `${a}\t0\t${b}\n${b}\t1\t${a}`).join("\n"),
    ringOf12((a, b) => `${a}>${b}, ${b}>${a}`).join(", "),
  ],
  "pandas' numbers over the same edge": ["0,1\n0,1\n1,2", "0>1, 1>2"],
  "pandas' numbers over numeric ids": ["0,1,2\n0,2,5\n1,2,7", "0>2 5, 1>2 7"],
  "a matrix with a corner and numeric names": ["id,1,2,3\n1,0,1,0\n2,0,0,1\n3,1,0,0", "1>2 1, 2>3 1, 3>1 1"],
  "R's matrix with NA": ['"","a","b","c"\n"a",NA,1,0\n"b",0,NA,1\n"c",1,0,NA', "a>b 1, b>c 1, c>a 1"],
  "lists of one neighbour or none": ["a b\nb c\nc", "a>b, b>c", "path.adjlist"],
  "a weighted matrix": ["0 2 0\n0 0 3\n4 0 0", "1>2 2, 2>3 3, 3>1 4"],
  "NumPy's matrix": [
    "0.0e+00 1.0e+00 0.0e+00\n0.0e+00 0.0e+00 1.0e+00\n1.0e+00 0.0e+00 0.0e+00",
    "1>2 1, 2>3 1, 3>1 1",
  ],
  "a matrix with a loop": ["5,0,0,2\n0,0,3,0\n0,0,0,0\n0,7,0,0", "1>1 5, 1>4 2, 2>3 3, 4>2 7"],
  "a matrix with titles only": ["a,b,c\n0,1,0\n0,0,1\n1,0,0", "a>b 1, b>c 1, c>a 1"],
  "a matrix with row names only": ["a,0,1,0\nb,0,0,1\nc,1,0,0", "a>b 1, b>c 1, c>a 1"],
  "a matrix with a corner": ["name;a;b;c\na;0;0,5;0\nb;0;0;1\nc;1;0;0", "a>b 0.5, b>c 1, c>a 1"],
  "a matrix with blanks": [",a,b,c\na,,2,\nb,,,3\nc,4,,", "a>b 2, b>c 3, c>a 4"],
  "a matrix from R's write.table": ['"a" "b" "c"\n"a" 0 1 0\n"b" 0 0 1\n"c" 1 0 0', "a>b 1, b>c 1, c>a 1"],
  "a matrix from pandas": [",0,1,2\n0,0,1,0\n1,0,0,1\n2,1,0,0", "0>1 1, 1>2 1, 2>0 1"],
  "a matrix from pandas, with no index": ["0,1,2\n0,1,0\n0,0,1\n1,0,0", "0>1 1, 1>2 1, 2>0 1"],
  "a matrix of people and events": [",x,y,z\na,1,0,1\nb,0,1,0", "a>x 1, a>z 1, b>y 1"],
  "lists of names": ["a,b,c\nb,c\nc,a,b\nd", "a>b, a>c, b>c, c>a, c>b"],
  "lists with colons": ["a: b c\nb: c\nc: a", "a>b, a>c, b>c, c>a"],
  "NetworkX's lists": ["#nx.py\n# GMT Mon\n# \n0 1 2\n1 2\n2 3\n3", "0>1, 0>2, 1>2, 2>3"],
  "lists of one length": ["1 2 3\n2 3 4\n3 4 1\n4 1 2", "1>2, 1>3, 2>3, 2>4, 3>4, 3>1, 4>1, 4>2", "ring.adjlist"],
  "SIF with several targets": ["a pp b c\nb pp c\nc pd a\nd", "a>b, a>c, b>c, c>a"],
  "SIF between two kinds": ["a\tpd\tx\nb\tpd\tx", "a>x, b>x", "net.sif"],
  "the numbers of nodes and edges first": ["4 3\n1 2\n2 3\n3 4", "1>2, 2>3, 3>4"],
  "a size line over weights": ["3 3 2\n1 2 0.5\n2 3 4", "1>2 0.5, 2>3 4"],
  "Windows-1252": [Buffer.from("from,to\né,b", "latin1"), "\ufffd>b"],
};

for (const [kind, [file, edges, name]] of Object.entries(UNCERTAIN)) {
  test(`${kind}: asked about`, () => {
    const reading = attempt(file, { name });
    assert.equal(edgesOf(reading).join(", "), edges);
    assert.notDeepEqual(reading.doubts, []);
  });
}

/** Files with no one best reading. */
const NEVER_UNASKED = {
  "years called from and to": "player,club,from,to\na,x,2001,2005\nb,x,2005,2009",
  "ports before addresses": "src_port,dst_port,src_ip,dst_ip\n80,443,a,b\n22,80,b,c",
  "a mistyped weight in the first of two rows": "a b 1O\nb c 2",
  "pandas' numbers among tabs": "0\t1\n0\t2\n2\t1",
  "a table of figures": "country,population\nChad,17\nPeru,34\nFiji,1",
  "a node table with no header": "1,Ann\n2,Bob\n3,Cy",
  "ids and labels with no header": "ash,ash\noak,oak\nelm,elm",
  "a triple between two kinds": "aspirin treats pain\nopium treats pain\naspirin causes ulcer",
  "edge_index as text": "0 1 2 3\n1 2 3 0",
  "nodes and their degrees": "node,degree\n1,3\n2,1\n3,2",
  "dates called start and end": "event,start,end\nfair,2024-01-02,2024-01-05\nrace,2024-01-05,2024-02-01",
  "a wide table": "0 1 5 7 1 1\n1 0 1 9 0 0\n1 2 1 9 0 0",
  "a third column of nodes": "a,b,c\nb,c,a\nc,a,b",
  "semicolons in the last column": "a,b,x;y\nb,c,x;y\nc,a,z;y",
  "a header sorted in among the edges": "ann,bob\nbob,tom\nSource,Target\ntom,ann",
  "a header with a title too few": "source,target\n1,a,friend\n2,b,foe",
  "a triple that ends in a hashtag": "ann likes #rust\nbob likes #go",
  "a size line that is wrong": "4 4 9\n2 1\n3 1\n4 3",
  "lists in a quoted cell": 'a,"b,c"\nb,"a,c"\nc,"a,b"\nd,a',
};

for (const [name, file] of Object.entries(NEVER_UNASKED)) {
  test(`${name}: not shown unasked`, () => assert.match(objection(file), /Line \d|could be|not certain/));
}

const REFUSED = [
  ["Id,Label,modularity_class\n0,Myriel,0\n1,Napoleon,0\n2,Valjean,1", /Line 1: this is a table of nodes/],
  ["id,name,group\n1,Ann,1\n2,Bob,1\n3,Cy,2", /table of nodes/],
  ["name,age\nAnn,31\nBob,45\nCy,31", /table of nodes/],
  ["id\tlabel\n1\tAnn\n2\tBob", /table of nodes/],
  ["node,x,y\na,0.5,1.5\nb,2.5,0.1\nc,1.1,0.7", /table of nodes|two columns of nodes/],
  ["iata,name,city,latitude\nA,Bay,Bay,1.5\nB,Elk Field,Elk,2.5\nC,Fox Field,Fox,3.5", /table of nodes/],
  ["date,price\n2024-01-01,3.5\n2024-01-02,3.7", /Line 1: an edge needs two columns of nodes/],
  ["ash\noak\nelm", /Line 1: an edge needs two columns/],
  ["It was late.\nNobody had thought to bring a lamp, so we sat.\nThen it rained", /Line \d: /],
  ["version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\nsize 1\r\n", /Line 1: .*LFS/],
  ['<graphml><!-- R&D -->\n<graph><node id="A & B"/>\n<node id="&lt;"/></graph></graphml>', /Line 2: .*bare &/],
  [
    json([
      [0, 1, 1],
      [1, 0, 0],
      [1, 0, 0],
    ]),
    /rows of a matrix/,
  ],
  [
    json({
      edge_index: [
        [0, 1, 2],
        [1, 2],
      ],
    }),
    /an edge has no target/,
  ],
  ["[[0, 1, 2], [1, 2, 0]]", /two edges or an edge_index/],
  ["id,club\n0,Hi\n1,Hi\n2,Officer", /table of nodes/],
  ["a,".repeat(10_001), /at most 10,000 columns/],
  [Buffer.from('[["M\xfcller", "M\xf6ller"]]', "latin1"), /Line 1 has a letter that is not UTF-8: choose .* encoding/],
  ['{"source": 1, "target": 2}\n\n{"source": 2}', /Line 3: an edge has no target/],
  ["1 a\n2 b\n#\n1 2", /TGF/],
];

for (const [file, message] of REFUSED) {
  test(`${json(String(file).slice(0, 30))} is refused`, () => assert.throws(() => attempt(file), message));
}
