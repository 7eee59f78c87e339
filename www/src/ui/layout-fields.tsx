// The controls that say how a table holds a graph.
import type { Choices, Layout, Preview } from "../read/types";
import { Checkbox, type Option, Select } from "./controls";

const NONE = -1;
const MARKS = [
  [".", "Point: 1.5"],
  [",", "Comma: 1,5"],
] as const;
const SEPARATORS = [
  [",", "Commas"],
  [";", "Semicolons"],
  ["\t", "Tabs"],
  [" ", "Spaces"],
  ["|", "Bars"],
] as const;
const SHAPES = [
  ["edges", "An edge"],
  ["lists", "A node and its neighbours"],
  ["matrix", "A row of a matrix"],
] as const;
const DIRECTIONS = [
  ["one", "Source to target"],
  ["both", "Both ways"],
] as const;
/** What Excel saves a plain CSV file in, by the language of Windows, and what old Macs used. */
const ENCODINGS = [
  ["utf-8", "Unicode"],
  ["windows-1252", "Western European"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["windows-1253", "Greek"],
  ["windows-1254", "Turkish"],
  ["windows-1255", "Hebrew"],
  ["windows-1256", "Arabic"],
  ["windows-1257", "Baltic"],
  ["windows-1258", "Vietnamese"],
  ["windows-874", "Thai"],
  ["shift_jis", "Japanese"],
  ["gbk", "Simplified Chinese"],
  ["big5", "Traditional Chinese"],
  ["euc-kr", "Korean"],
  ["macintosh", "Mac Roman"],
] as const;
const MAX_LISTED = 200;

interface Props {
  preview: Preview;
  onChange(change: Choices): void;
}

export function ColumnFields({ preview: { titles, layout }, onChange }: Props) {
  const { shape, source, target, weight } = layout;
  const options = titles.slice(0, MAX_LISTED).map((title, column): Option<number> => [column, title]);
  const assign = (role: "source" | "target" | "weight") => (column: number) => {
    const next: Pick<Layout, typeof role> = { source, target, weight, [role]: column === NONE ? null : column };
    // Giving one end the other's column swaps the two.
    if (next.source === next.target) Object.assign(next, { source: target, target: source });
    if (role !== "weight" && next.weight === column) next.weight = null;
    onChange(next);
  };
  return (
    <>
      {shape !== "matrix" && (
        <>
          <Select label="Source" options={options} value={source} onChange={assign("source")} />
          <Select
            label={shape === "lists" ? "First target" : "Target"}
            options={options}
            value={target}
            onChange={assign("target")}
          />
        </>
      )}
      {shape === "edges" && (
        <Select
          label="Weight"
          options={[[NONE, "None"], ...options]}
          value={weight ?? NONE}
          onChange={assign("weight")}
        />
      )}
      {(shape === "matrix" || (shape === "edges" && weight !== null)) && (
        <Select
          label="Decimal mark"
          options={MARKS}
          value={layout.decimal}
          onChange={(decimal) => onChange({ decimal })}
        />
      )}
      <Checkbox label="Header row" checked={layout.header} onChange={(header) => onChange({ header })} />
    </>
  );
}

/** With no `encoding`, none is chosen yet. */
export function EncodingField({ encoding = "", onChange }: { encoding?: string } & Pick<Props, "onChange">) {
  const options: readonly Option<string>[] = encoding ? ENCODINGS : [["", "Choose…"], ...ENCODINGS];
  return (
    <Select label="Encoding" options={options} value={encoding} onChange={(next) => onChange({ encoding: next })} />
  );
}

/** What is seldom wrong, and so is only in the preview. */
export function TableFields({ preview: { layout, doubts }, onChange }: Props) {
  const marked = layout.hashNames || doubts.join().includes("comment");
  return (
    <>
      <Select label="Each row is" options={SHAPES} value={layout.shape} onChange={(shape) => onChange({ shape })} />
      <Select
        label="Separator"
        options={SEPARATORS}
        value={layout.separator}
        onChange={(separator) => onChange({ separator })}
      />
      <Select
        label="Direction"
        options={DIRECTIONS}
        value={layout.directed ? "one" : "both"}
        onChange={(ways) => onChange({ directed: ways === "one" })}
      />
      <EncodingField encoding={layout.encoding ?? "utf-8"} onChange={onChange} />
      <Checkbox label="Two kinds of node" checked={layout.twoSided} onChange={(twoSided) => onChange({ twoSided })} />
      {layout.shape === "edges" && (
        <Checkbox label="Skip rows that are no edge" checked={layout.skip} onChange={(skip) => onChange({ skip })} />
      )}
      {layout.turned !== undefined && (
        <Checkbox label="Read columns as rows" checked={layout.turned} onChange={(turned) => onChange({ turned })} />
      )}
      {marked && (
        <Checkbox
          label="Names may start with # or %"
          checked={layout.hashNames}
          onChange={(hashNames) => onChange({ hashNames })}
        />
      )}
    </>
  );
}
