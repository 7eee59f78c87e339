import { CopyButton } from "./controls";

const TOKEN = /(\/\/.*|"[^"]*"|(?<=\.)\w+(?=\())/;
const COLUMNS = 58;

/** Moves an options object that would overflow to a line of its own. */
function fold(code: string): string {
  return code.replace(/^.+$/gm, (line) =>
    line.length > COLUMNS ? line.replace(/, (\{[^{}]*\}\).*)$/, ",\n  $1") : line,
  );
}

function classOf(token: string): string {
  if (token.startsWith("//")) return "comment";
  return token.startsWith('"') ? "string" : "call";
}

/** `expand` turns the lines shown into the text to copy. */
export function Code({ title, code, expand }: { title: string; code: string; expand?(code: string): string }) {
  const tokens = fold(code).split(TOKEN);
  return (
    <section class="code">
      <header>
        <h3>{title}</h3>
        <CopyButton label={expand ? "Copy with data" : "Copy"} text={() => expand?.(code) ?? code} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        <code>{tokens.map((token, i) => (i % 2 === 1 ? <span class={classOf(token)}>{token}</span> : token))}</code>
      </pre>
    </section>
  );
}
