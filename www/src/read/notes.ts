import { count } from "../format";
import type { Located } from "./types";

/** Collects what a reader skipped or assumed, so that nothing happens in silence. */
export class Notes {
  readonly remarks: string[] = [];
  /** What the user must confirm before the graph is shown. */
  readonly doubts: string[] = [];
  private readonly tallies = new Map<string, { n: number; line: number; noun: string }>();

  /** `template` holds a `#`, which becomes the tally, as in "Skipped 4 comment lines". */
  tally(template: string, noun: string, at: Located): void {
    const key = template.replace("#", `{${noun}}`);
    const entry = this.tallies.get(key);
    if (entry) entry.n++;
    else this.tallies.set(key, { n: 1, line: at.line, noun });
  }

  list(): string[] {
    const tallies = [...this.tallies].map(([key, { n, line, noun }]) => {
      return `${key.replace(`{${noun}}`, count(n, noun))} (${n === 1 ? "" : "the first on "}line ${line}).`;
    });
    return [...tallies, ...this.remarks];
  }
}
