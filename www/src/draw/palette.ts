// Labels use Okabe and Ito's colours and numbers a ramp of even lightness, so both survive colour blindness.
import { lab } from "d3-color";
import { interpolateLab } from "d3-interpolate";
import { interpolateYlGnBu } from "d3-scale-chromatic";

const LABEL_COLOURS = ["#0072b2", "#e69f00", "#cc79a7"];
const SHADES = 64;

export function neutral(dark: boolean): string {
  return dark ? "#4a525e" : "#dcdfe3";
}

function shades(colourAt: (t: number) => string): (t: number) => string {
  const table = Array.from({ length: SHADES + 1 }, (_, i) => colourAt(i / SHADES));
  return (t) => table[Math.round(Math.min(1, Math.max(0, t || 0)) * SHADES)] as string;
}

/** The colour of a number from 0 to 1. */
export const ramp = shades((t) => interpolateYlGnBu(0.1 + 0.68 * t));

/** The colour of a feature, which starts between 1 and 9. */
export function featureColour(value: number): string {
  return ramp((value - 1) / 8);
}

export function labelColour(label: number): string {
  return LABEL_COLOURS[label] as string;
}

const TINTS = [false, true].map((dark) => LABEL_COLOURS.map((colour) => shades(interpolateLab(neutral(dark), colour))));

/** Between grey, at strength 0, and the label's colour. */
export function labelTint(label: number, strength: number, dark: boolean): string {
  return TINTS[Number(dark)]?.[label]?.(strength) ?? neutral(dark);
}

/** A text colour that can be read on `fill`. */
export function inkOn(fill: string): string {
  return lab(fill).l > 51 ? "#000" : "#fff";
}
