import type { Source } from "../graph/graph.worker";
import type { Choices, Columns, Roles } from "../read/types";
import { load } from "../state/graph";
import { Button, Checkbox, type Option, Select } from "./controls";

const NONE = -1;
const MARKS = [
  ["auto", "Detect"],
  [".", "Point: 1.5"],
  [",", "Comma: 1,5"],
] as const;

interface Props {
  source: Source;
  choices: Choices;
  columns: Columns;
  /** Whether the file was refused, so that even the columns as shown are worth confirming. */
  refused: boolean;
}

/** Corrects how an edge list is understood. Each change reads the file again. */
export function ColumnChooser({ source, choices, columns: { titles, roles, header }, refused }: Props) {
  const options = titles.map((title, column): Option<number> => [column, title]);
  const reread = (change: Choices): void => void load(source, { ...choices, ...change });
  const assign = (role: keyof Roles) => (column: number) => {
    const next = { ...roles, [role]: column === NONE ? null : column };
    // Giving one end the other's column swaps the two.
    if (next.source === next.target) Object.assign(next, { source: roles.target, target: roles.source });
    if (role !== "weight" && next.weight === column) next.weight = null;
    reread({ roles: next });
  };
  return (
    <fieldset class="row columns" aria-label="Columns">
      <Select label="Source" options={options} value={roles.source} onChange={assign("source")} />
      <Select label="Target" options={options} value={roles.target} onChange={assign("target")} />
      <Select
        label="Weight"
        options={[[NONE, "None"], ...options]}
        value={roles.weight ?? NONE}
        onChange={assign("weight")}
      />
      {roles.weight !== null && (
        <Select
          label="Decimal mark"
          options={MARKS}
          value={choices.decimal ?? "auto"}
          onChange={(mark) => reread({ decimal: mark === "auto" ? undefined : mark })}
        />
      )}
      <Checkbox label="Header row" checked={header} onChange={(checked) => reread({ header: checked })} />
      {refused && <Button onClick={() => reread({ roles })}>Read with these columns</Button>}
    </fieldset>
  );
}
