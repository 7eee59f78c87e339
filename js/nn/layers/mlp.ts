import type { Engine, Input } from "../../core/index.js";
import { checkShape, floats } from "../check.js";
import { type Batch, type Design, type Layer, type LayerOptions, makeLayer, type Source } from "../layer.js";
import { countParts, type Module } from "../module.js";
import { FLAG, FRACTION, listOf, type Rule, SIZE, WIDTH } from "../options.js";
import { type Dense, dense } from "../parts/dense.js";
import { dropout, repeat } from "../parts/steps.js";
import { type BetweenOptions, between, betweenRules, normOf } from "./between.js";

export interface MlpOptions extends BetweenOptions {
  /** The width of x, and of each layer's result. The four options below are another way to give it. */
  channelList?: readonly number[];
  inChannels?: number;
  hiddenChannels?: number;
  outChannels?: number;
  numLayers?: number;
  /** One for all the layers, or one for each. */
  dropout?: number | readonly number[];
  bias?: boolean | readonly boolean[];
  /** Whether nothing follows the last layer. True by default. */
  plainLast?: boolean;
}

const oneOrList = <T>([expected, read]: Rule<T>): Rule<T | T[]> => [
  `${expected}, or a list of those`,
  (value, fail) => read(value, fail) ?? listOf(value, (item) => read(item, fail)),
];

export function mlpDesign(m: Module<MlpOptions>): Design<[x: Input, ...Batch]> {
  const options = m.read({
    ...betweenRules(),
    channelList: [
      "a list of two or more sizes",
      (value, fail) => {
        const widths = listOf(value, (item) => WIDTH[1](item, fail));
        return widths && widths.length > 1 ? widths : undefined;
      },
    ],
    inChannels: WIDTH,
    hiddenChannels: SIZE,
    outChannels: SIZE,
    numLayers: SIZE,
    dropout: oneOrList(FRACTION),
    bias: oneOrList(FLAG),
    plainLast: FLAG,
  });
  const [{ isNew }, { channelList }] = [m.build, options];
  const asked = channelList ? m.agree("numLayers", options.numLayers, channelList.length - 1) : options.numLayers;
  const count = isNew
    ? (asked ?? m.missing("lins.0.weight", ", and a new layer needs channelList"))
    : m.hasUnder("lins.0.")
      ? m.agree("the number of layers", asked, countParts(m, "lins"))
      : m.missing("lins.0.weight");

  const widths = Array.from({ length: count + 1 }, (_, i) => {
    const option = i === 0 ? "inChannels" : i < count ? "hiddenChannels" : "outChannels";
    const given = channelList ? m.agree(option, options[option], channelList[i]) : options[option];
    return m.size(channelList ? `channelList[${i}]` : option, given, `lins.${Math.max(i - 1, 0)}.weight`, i ? 0 : 1);
  });
  function ofLayer<T>(name: string, value: T | T[], i: number): T | undefined {
    if (!Array.isArray(value)) return value;
    return value.length === count
      ? value[i]
      : m.fail("BAD_ARGUMENT", `${name} has ${value.length} items, for ${count} layers`);
  }
  const lins = widths.slice(1).map((width, i) => {
    const hasBias = m.flag("bias", ofLayer("bias", options.bias, i), `lins.${i}.bias`, true);
    return dense(m, `lins.${i}`, [widths[i] as number, width], hasBias);
  });

  const norm = isNew && options.norm === undefined ? "batchNorm" : normOf(m, options.norm);
  const { plainLast = !m.hasUnder(`norms.${count - 1}.`) } = options;
  const betweens = widths
    .slice(1, plainLast ? -1 : undefined)
    .map((width, i) => between(m, { ...options, norm }, i, width, ofLayer("dropout", options.dropout, i)));
  // Only a list of chances reaches a plain last layer.
  const lastChance = Array.isArray(options.dropout) ? ofLayer("dropout", options.dropout, count - 1) : 0;

  return {
    inputs: widths[0],
    outputs: widths[count],
    forward(given, batch, size) {
      const x = floats(m, "x", given);
      checkShape(m.fail, "x", x.shape, [...(norm ? ["rows"] : x.shape.slice(0, -1)), widths[0] as number]);
      return repeat(m.engine, x, count, (h, i) => {
        const out = (lins[i] as Dense)(h);
        return betweens[i]?.(out, [batch, size]) ?? dropout(m, out, lastChance);
      });
    },
  };
}

/** PyG's MLP. It needs `norm` where the entries fit several; a new one has "batchNorm" by default. */
export function mlp(
  engine: Engine,
  source: Source,
  prefix: string,
  options?: MlpOptions & LayerOptions,
): Layer<[x: Input, ...Batch]> {
  return makeLayer("mlp", mlpDesign, [engine, source, prefix, options]);
}
