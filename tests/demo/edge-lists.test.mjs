import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt, edgesOf, read } from "./support/reading.mjs";

const utf16 = (text) => Buffer.from(text, "utf16le");
const PLAIN = "a,b\nb,é\né,a";

/** Each list of files is one graph. */
const SAME = [
  [
    ["a>b", "b>é", "é>a"],
    {
      "no header": PLAIN,
      semicolons: "a;b\nb;é\né;a\n",
      tabs: "a\tb\nb\té\né\ta",
      "aligned with spaces": "  a   b\n  b   é \n  é   a",
      "tabs and spaces": "a\tb\nb é\né\ta",
      CRLF: PLAIN.replaceAll("\n", "\r\n"),
      "bare CR": PLAIN.replaceAll("\n", "\r"),
      "a BOM": `\ufeffsource,target\n${PLAIN}`,
      "UTF-16": utf16(`\ufeff${PLAIN}`),
      "UTF-16, big-endian": utf16(`\ufeff${PLAIN}`).swap16(),
      "an accent typed two ways": "a,b\nb,e\u0301\né,a",
      "columns swapped": "TO,From\nb,a\né,b\na,é",
      "longer titles": "id,dest_city,origin_city\n1,b,a\n2,é,b\n3,a,é",
      "numbered titles": `Node 1,Node 2\n${PLAIN}`,
      "comments and empty rows": "# it's \"open\n% more\n\na,b\n,\n  \nb,é\n# late\né,a\n,,",
      "a header in a comment": "# Nodes: 3\n# ToNodeId\tFromNodeId\nb\ta\né\tb\na\té",
      "a title": `Links of the spring term\n\norigin,destination\n${PLAIN}`,
      "a title that says from and to": "Letters from home to abroad\nsource target\na b\nb é\né a",
      "a title with quotes": `"Letters" of 1850\nsource,target\n${PLAIN}`,
      "semicolons inside a column": "source,target,tags\na,b,x;y\nb,é,x;z\né,a,y;z",
      "a repeated header": "from,to\na,b\nfrom,to\nb,é\né,a",
      "quotes and padding": '"a", "b"\n b ,"é" \n"é",a,',
      "single quotes": "'a' 'b'\n'b' 'é'\n'é' 'a'",
      "Excel's separator line": "sep=;\na;b\nb;é\né;a",
      "a Markdown fence": `\`\`\`csv\n${PLAIN}\n\`\`\``,
      "NetworkX without data": "a b {}\nb é {}\né a {}",
    },
  ],
  [
    ["a>b 1.5", "b>c 2", "c>a 1200"],
    {
      "a third column": "a b 1.5\nb c 2\nc a 1.2e3",
      "a weight first": "Weight,Target,Source\n1.5,b,a\n2,c,b\n1200,a,c",
      "unknown titles": "who,whom,score\na,b,1.5\nb,c,2\nc,a,1200",
      "decimal commas": "a;b;1,5\nb;c;2\nc;a;1.200",
      "decimal commas among spaces": "a b 1,5\nb c 2,0\nc a 1200,0",
      "quoted decimal commas": 'a,b,"1,5"\nb,c,2\nc,a,1200',
      "thousands commas": 'a,b,1.5\nb,c,2\nc,a,"1,200"',
      "thousands spaces": "a;b;1,5\nb;c;2\nc;a;1\u00a0200",
      "units and a total": "from,to,cost\n,,EUR\na,b,1.5\nb,c,2\nc,a,1200\nTotal,,1203.5",
      "NetworkX with data": "a b {'weight': 1.5}\nb c {'x': 1, 'weight': 2}\nc a {'weight': 1200}",
    },
  ],
  [
    ["10>9007199254740993", "9007199254740993>007", "007>7"],
    {
      "sparse numbers": "10 9007199254740993\n9007199254740993 007 # a remark\n007 7",
      "numbers below unknown titles": "paper,cites\n10,9007199254740993\n9007199254740993,007\n007,7",
      "numbers below a title": "2008 citation survey\n10 9007199254740993\n9007199254740993 007\n007 7",
      "numbers from a spreadsheet": "1E+01,9007199254740993\n9007199254740993,007\n007,7.0",
    },
  ],
  [
    ['New York>Doe, "J"', 'Doe, "J">two\nlines'],
    {
      "quoted names": 'New York,"Doe, ""J"""\n"Doe, ""J""","two\nlines"',
      "quoted names among spaces": '"New York"  "Doe, ""J"""\n"Doe, ""J""" "two\r\nlines"',
    },
  ],
];

for (const [expected, files] of SAME) {
  for (const [name, file] of Object.entries(files)) {
    test(`an edge list with ${name}`, () => assert.deepEqual(edgesOf(read(file)), expected));
  }
}

const REFUSED = {
  "": /The file is empty/,
  "source,target\n": /Line 1: there are no edges/,
  "1\t2\n#REF!\t3": /Line 2: the source is the spreadsheet error/,
  'a,"b\nc"\nb,"c\nc,a': /Line 3: a quote opens here/,
  "from,to,weight\na,b,1\nb,c,1,5": /Line 3: there are 4 fields where 3 were expected/,
  "Rome Oslo\nOslo New York\nOslo Rome\nRome Bern": /Line 2: there are 3 fields/,
  "from,to,weight\r\ra,b,heavy": /Line 3: the weight “heavy” is not a number/,
  "a b 1\nb c 1e60": /Line 2: the weight “1e60” is too large/,
  "a;b;1,5\nb;c;2.5": /Line 2: the weight “2.5” does not have the decimal mark “,”/,
  "a\0,\0b\0": /Line 1: there is a NUL byte/,
  "origin,count\na,1": /Line 1: an edge needs two columns of nodes/,
  '*Vertices 2\n1 "a"': /Line 1: this is Pajek/,
  "PK\x03\x04\x14\0": /zip archive or a workbook/,
};

for (const [file, message] of Object.entries(REFUSED)) {
  test(`a refusal says ${message.source}`, () => assert.throws(() => attempt(file), message));
}

test("whatever is skipped or assumed is noted", () => {
  assert.deepEqual(attempt("Trips\n# one\nfrom,to,cost\na,b,-2\n#b,c,1\nb,A,\nTotal,,2").notes, [
    "Skipped 1 title line (line 1).",
    "Skipped 2 comment lines (the first on line 2).",
    "Used weight 1 for 1 edge with none (line 6).",
    "Skipped 1 total row (line 7).",
    "“a” and “A” look alike, but are two nodes.",
    "Some weights are negative, so GCN and PageRank make sense only with weights turned off.",
  ]);
});

test("a first edge is kept, and a line that may be a title is asked about", () => {
  const list = Array.from({ length: 30 }, (_, i) => `n${i} n${i + 1} 2`).join("\n");
  for (const first of ["lone pair 3", "n5 n9\n"]) assert.equal(read(`${first}\n${list}`).graph.src.length, 31);
  for (const first of ["My graph", "Flights in 2008\n"]) assert.match(attempt(`${first}\n${list}`).doubts[0], /Line 1/);
});

test("three digits after the mark, among whole hundreds, are asked about", () => {
  for (const [separator, weight] of [
    [";", 1425],
    ["\t", 1.425],
  ]) {
    const { graph, doubts } = attempt("a;b;850\na;b;1.425".replaceAll(";", separator));
    assert.equal(graph.weights[1], Math.fround(weight));
    assert.deepEqual(doubts, [`The weight “1.425” on line 2 is read as ${weight}. Check the decimal mark.`]);
  }
});

test("a row that is no edge is skipped whole, if the user says so", () => {
  const file = "from,to,cost\na,b,1.5\nc,d,6x\ne,,2\nb,a,2.5\nSee A, B, C, and D";
  assert.throws(() => attempt(file), /Line 3: the weight “6x”/);
  const reading = attempt(file, { skip: true });
  assert.deepEqual(
    [reading.graph.names, edgesOf(reading)],
    [
      ["a", "b"],
      ["a>b 1.5", "b>a 2.5"],
    ],
  );
  assert.deepEqual(reading.notes, ["Skipped 3 rows with no edge (the first on line 3)."]);
  assert.throws(() => attempt("a,b\nb,\nc,a", { skip: false }), /Line 2: the target is missing/);
});

test("the user's choices settle what is unclear", () => {
  const chosen = (file, choices) => edgesOf(attempt(file, choices));
  assert.deepEqual(chosen("who,knows\na,b\nb,c", { header: false }), ["who>knows", "a>b", "b>c"]);
  assert.deepEqual(chosen("a,b\nb,c\nc,a", { header: true }), ["b>c", "c>a"]);
  assert.deepEqual(chosen("from,to\nto,a", { header: false }), ["from>to", "to>a"]);
  assert.deepEqual(chosen("a\tb\t1,250", { decimal: "," }), ["a>b 1.25"]);
  assert.deepEqual(chosen("5,a,b", { source: 2, target: 1, weight: 0 }), ["b>a 5"]);
  assert.deepEqual(chosen("Id,Label\na,b\nc,d", { source: 0, target: 1 }), ["a>b", "c>d"]);
  assert.deepEqual(chosen("1 2 3\n2 3 1", { shape: "lists" }), ["1>2", "1>3", "2>3", "2>1"]);
  assert.deepEqual(chosen("a,b\n#x,y\nb,c", { hashNames: false }), ["a>b", "b>c"]);
  assert.deepEqual(chosen("5 6 1 0\n6 7 1 0", { turned: false, shape: "edges" }).length, 2);
  assert.deepEqual(chosen("a,b c\nc,d e", { separator: " ", header: false }), ["a,b>c", "c,d>e"]);
});

test("Gephi's Type column makes a graph undirected", () => {
  assert.equal(read("Source,Target,Type\na,b,Undirected").graph.directed, false);
  assert.equal(read("Source,Target,Type\na,b,Directed").graph.directed, true);
});
