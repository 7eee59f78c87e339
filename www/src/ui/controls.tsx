import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

export type Option<T> = readonly [value: T, title: ComponentChildren];

interface ChoiceProps<T> {
  label: string;
  options: readonly Option<T>[];
  value: T;
  onChange(value: NoInfer<T>): void;
}

/** Options from a table whose entries have titles. */
export function optionsOf<K extends string>(table: Record<K, { title: string }>): Option<K>[] {
  return (Object.keys(table) as K[]).map((key) => [key, table[key].title]);
}

/** Radio buttons, drawn as one bar. */
export function Segmented<T extends string | number>({ label, options, value, onChange }: ChoiceProps<T>) {
  const name = useId();
  return (
    <div class="segmented" role="radiogroup" aria-label={label}>
      {options.map(([option, title]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          <span>{title}</span>
        </label>
      ))}
    </div>
  );
}

export function Select<T extends string | number>({ label, options, value, onChange }: ChoiceProps<T>) {
  const id = useId();
  return (
    <span class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        value={value}
        onChange={(event) => onChange((options[event.currentTarget.selectedIndex] as Option<T>)[0])}
      >
        {options.map(([option, title]) => (
          <option key={option} value={option}>
            {title}
          </option>
        ))}
      </select>
    </span>
  );
}

export function Checkbox(props: { label: string; checked: boolean; onChange(checked: boolean): void }) {
  return (
    <label class="field">
      <input
        type="checkbox"
        checked={props.checked}
        onChange={(event) => props.onChange(event.currentTarget.checked)}
      />
      {props.label}
    </label>
  );
}

export function Button(props: { children: ComponentChildren; primary?: boolean; disabled?: boolean; onClick(): void }) {
  return (
    <button
      type="button"
      class={props.primary ? "primary" : undefined}
      disabled={props.disabled}
      onClick={props.onClick}
    >
      {props.children}
    </button>
  );
}

interface SliderProps {
  label: string;
  unit?: string;
  min: number;
  max: number;
  value: number;
  onChange(value: number): void;
}

export function Slider({ label, unit = "", onChange, ...range }: SliderProps) {
  const id = useId();
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <input
        id={id}
        type="range"
        {...range}
        aria-valuetext={range.value + unit}
        onInput={(event) => onChange(event.currentTarget.valueAsNumber)}
      />
      <span>{range.value + unit}</span>
    </div>
  );
}

interface PlayProps {
  playing: boolean;
  primary?: boolean;
  disabled?: boolean;
  onChange(playing: boolean): void;
}

export function PlayButton({ playing, primary, disabled, onChange }: PlayProps) {
  return (
    <button
      type="button"
      class={primary ? "play primary" : "play"}
      disabled={disabled}
      onClick={() => onChange(!playing)}
    >
      <svg viewBox="0 0 12 12" aria-hidden="true">
        <path d={playing ? "M2 1h3v10H2zM7 1h3v10H7z" : "M2 1l9 5-9 5z"} />
      </svg>
      {playing ? "Pause" : "Play"}
    </button>
  );
}

export function Progress(props: { label: string; share: number; onCancel?(): void }) {
  return (
    <div class="progress">
      <label>
        {props.label}…
        <progress value={props.share} />
      </label>
      {props.onCancel && <Button onClick={props.onCancel}>Cancel</Button>}
    </div>
  );
}

export function Fault({ children }: { children: ComponentChildren }) {
  return children ? (
    <p class="fault" role="alert">
      {children}
    </p>
  ) : null;
}

export function Swatch({ colour }: { colour: string }) {
  return <span class="swatch" style={{ background: colour }} />;
}

export function TableHead({ titles }: { titles: string[] }) {
  return (
    <thead>
      <tr>
        {titles.map((title) => (
          <th key={title} scope="col">
            {title}
          </th>
        ))}
      </tr>
    </thead>
  );
}
