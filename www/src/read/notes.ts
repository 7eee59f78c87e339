import { count } from "../format";

/** Tallies what a reader skipped or assumed, so that nothing happens in silence. */
export class Notes {
  private readonly tallies = new Map<string, { n: number; line: number; noun: string }>();
  private readonly remarks: string[] = [];

  /** `template` holds a `#`, which becomes the tally, as in "Skipped 4 comment lines". */
  tally(template: string, noun: string, line: number): void {
    const key = template.replace("#", `{${noun}}`);
    const entry = this.tallies.get(key);
    if (entry) entry.n++;
    else this.tallies.set(key, { n: 1, line, noun });
  }

  remark(text: string): void {
    this.remarks.push(text);
  }

  list(): string[] {
    const tallies = [...this.tallies].map(([key, { n, line, noun }]) => {
      const where = n === 1 ? `line ${line}` : `the first on line ${line}`;
      return `${key.replace(`{${noun}}`, count(n, noun))} (${where}).`;
    });
    return [...tallies, ...this.remarks];
  }
}
