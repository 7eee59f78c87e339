// A horizontal bar chart in SVG, on a logarithmic axis where 1× is level with the peer.

const WIDTH = 760,
  LEFT = 230,
  RIGHT = 130,
  ROW = 18;
const COLOURS = { faster: "#2a6fb0", slower: "#c2410c", grid: "#d4d4d4", text: "#222" };

const text = (x, y, content, attributes = "") => `<text x="${x.toFixed(1)}" y="${y}" ${attributes}>${content}</text>`;
const rule = (x, from, to, colour) => `<path d="M${x.toFixed(1)} ${from}V${to}" stroke="${colour}"/>`;

/** `groups` is [{title, bars: [{label, ratio, note}]}]. */
export function drawChart(title, groups) {
  const powers = groups.flatMap(({ bars }) => bars.map(({ ratio }) => Math.log2(ratio)));
  const [low, high] = [Math.floor(Math.min(0, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const xOf = (power) => LEFT + ((power - low) / (high - low)) * (WIDTH - LEFT - RIGHT);

  const marks = [];
  let y = 44;
  for (const group of groups) {
    y += ROW + 6;
    marks.push(text(12, y, group.title, 'font-weight="bold"'));
    for (const { label, ratio, note } of group.bars) {
      y += ROW;
      const [from, to] = [xOf(0), xOf(Math.log2(ratio))].sort((a, b) => a - b);
      const fill = ratio >= 1 ? COLOURS.faster : COLOURS.slower;
      marks.push(
        text(LEFT - 8, y, label, 'text-anchor="end"'),
        `<rect x="${from.toFixed(1)}" y="${y - 11}" width="${(to - from).toFixed(1)}" height="13" fill="${fill}"/>`,
        text(to + 6, y, `${ratio.toFixed(1)}× ${note}`),
      );
    }
  }
  const ticks = Array.from({ length: high - low + 1 }, (_, i) => low + i).flatMap((power) => [
    rule(xOf(power), 52, y + 8, power === 0 ? COLOURS.text : COLOURS.grid),
    text(xOf(power), 46, `${2 ** power}×`, 'text-anchor="middle"'),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${y + 20}" role="img" font-family="sans-serif" font-size="12" fill="${COLOURS.text}">`,
    `<title>${title}</title>`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    text(12, 22, title, 'font-size="15" font-weight="bold"'),
    ...ticks,
    ...marks,
    "</svg>\n",
  ].join("\n");
}
