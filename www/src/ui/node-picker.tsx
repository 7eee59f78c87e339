import { useId, useMemo, useState } from "preact/hooks";
import { clip } from "../format";
import { type Option, Select } from "./controls";

const MAX_LISTED = 400;
const MAX_SUGGESTED = 20;

interface Props {
  label?: string;
  names: string[];
  picked: number;
  onPick(node: number): void;
}

function NodeList({ label = "Node", names, picked, onPick }: Props) {
  const options = useMemo(() => {
    const { compare } = new Intl.Collator("en", { numeric: true });
    return names
      .map((name, node) => [node, clip(name, 40)] as const satisfies Option<number>)
      .sort((a, b) => compare(a[1], b[1]));
  }, [names]);
  return <Select label={label} options={options} value={picked} onChange={onPick} />;
}

function NodeSearch({ label = "Node", names, picked, onPick }: Props) {
  const id = useId();
  const [typed, setTyped] = useState<string | null>(null);
  const suggestions = useMemo(() => {
    const found: string[] = [];
    if (typed) names.some((name) => name.startsWith(typed) && found.push(name) === MAX_SUGGESTED);
    return found;
  }, [names, typed]);
  const onType = (text: string): void => {
    setTyped(text);
    const node = names.indexOf(text);
    if (node >= 0) onPick(node);
  };
  return (
    <span class="field">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="text"
        list={`${id}-names`}
        value={typed ?? names[picked]}
        onInput={(event) => onType(event.currentTarget.value)}
        onBlur={() => setTyped(null)}
      />
      <datalist id={`${id}-names`}>
        {suggestions.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </span>
  );
}

/** Picks a node by name: from a list, or by typing where there are too many to list. */
export function NodePicker(props: Props) {
  return props.names.length <= MAX_LISTED ? <NodeList {...props} /> : <NodeSearch {...props} />;
}
