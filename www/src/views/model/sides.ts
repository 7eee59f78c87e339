import type { Prediction } from "../../compute/model";

export const SIDES = ["instructor", "officer"] as const;

export interface Verdict {
  side: 0 | 1;
  chance: number;
}

export function verdictOn({ chances }: Prediction, member: number): Verdict {
  const side = (chances[2 * member + 1] as number) > 0.5 ? 1 : 0;
  return { side, chance: chances[2 * member + side] as number };
}
