import type { ComponentChildren } from "preact";
import { CopyButton } from "./exports";

const TOKEN = /(\/\/.*|"[^"]*"|(?<=\.)\w+(?=\())/;
const COLUMNS = 58;

/** Moves an options object that would overflow to a line of its own. */
function fold(code: string): string {
  return code.replace(/^.+$/gm, (line) =>
    line.length > COLUMNS ? line.replace(/^( *)(.*), (\{[^{}]*\}\).*)$/, "$1$2,\n$1  $3") : line,
  );
}

function classOf(token: string): string {
  if (token.startsWith("//")) return "comment";
  return token.startsWith('"') ? "string" : "call";
}

interface Props {
  title: string;
  code: string;
  /** Turns the lines shown into a whole program, to copy. */
  expand?(code: string): string;
  /** Controls for the header. */
  children?: ComponentChildren;
}

export function Code({ title, code, expand, children }: Props) {
  const tokens = fold(code).split(TOKEN);
  return (
    <section class="code">
      <header>
        <h3>{title}</h3>
        {children}
        <CopyButton label={expand ? "Copy with data" : "Copy"} text={() => expand?.(code) ?? code} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>{tokens.map((token, i) => (i % 2 === 1 ? <span class={classOf(token)}>{token}</span> : token))}</code>
      </pre>
    </section>
  );
}
