// A running sum, min or max down the columns of a table, which starts again with each segment of rows.
//
// An invocation has a *strip* of four items in one column. A workgroup has a *block* of `p.strips` strips in each of
// `p.across` columns, and joins them in steps that double. If there are several blocks, one dispatch gives what each
// ends with, those totals are scanned in the same way, and a last dispatch carries them into the blocks that follow.
// So an item is a row, or at a higher level `p.span` rows.
#import dtype
#import read as x
#parameter rows: u32
#parameter span: u32
#parameter items: u32
#parameter width: u32
// Every `p.length` rows, the segments repeat.
#parameter length: u32
#parameter across: u32
#parameter strips: u32
// The workgroups that lie side by side, and those in all.
#parameter tiles: u32
#parameter workgroups: u32
// These are 1 or 0.
#parameter is_sum: u32
#parameter is_float: u32
#parameter is_exclusive: u32
#parameter gives_totals: u32
// All ones for a min.
#parameter flip: u32

@group(0) @binding(1) var<storage> x: array<x_Unit>;
// The scanned totals. The first block of a column, and a dispatch that gives totals, do not read it.
@group(0) @binding(2) var<storage> carries: array<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;
#if segments
// The segment of each of `p.length` rows, and where each segment starts.
@group(0) @binding(4) var<storage> segments: array<u32>;
@group(0) @binding(5) var<storage> offsets: array<u32>;
#endif

var<workgroup> ends: array<u32, 2u * WORKGROUP>;

// Greater for the value that wins a min or max.
fn merit(bits: u32) -> u32 {
  if p.is_float == 0u { return bits ^ SIGN ^ p.flip; }
  return select(rank(bits) ^ p.flip, NONE, is_nan(bits));
}

fn merge(earlier: u32, later: u32) -> u32 {
  if p.is_sum == 0u { return select(earlier, later, merit(later) > merit(earlier)); }
  return select(earlier + later, bitcast<u32>(float(earlier) + float(later)), p.is_float != 0u);
}

// The first item of the segment that an item ends in.
fn start_of(item: u32) -> u32 {
  let row = min((item + 1u) * p.span, p.rows) - 1u;
  var start = row - row % p.length;
#if segments
  start += offsets[segments[row - start]];
#endif
  return start / p.span;
}

fn run(workgroup: u32, own: u32) {
  if workgroup >= p.workgroups { return; }
  let block = workgroup / p.tiles;
  let column = workgroup % p.tiles * p.across + own % p.across;
  let strip = own / p.across;
  let first = 4u * (block * p.strips + strip);
  var values = vec4u();
  var starts = vec4u();
  for (var k = 0u; k < 4u; k++) {
    let item = min(first + k, p.items - 1u);
    values[k] = read_x(item * p.width + min(column, p.width - 1u)).low;
    starts[k] = start_of(item);
  }
  for (var k = 1u; k < 4u; k++) {
    if starts[k] < first + k { values[k] = merge(values[k - 1u], values[k]); }
  }

  // The two halves of `ends` take turns, so a step needs one barrier.
  var end = values.w;
  var at = own;
  ends[at] = end;
  workgroupBarrier();
  for (var gap = 1u; gap < p.strips; gap *= 2u) {
    if strip >= gap && starts.w + 4u * gap < first + 4u { end = merge(ends[at - gap * p.across], end); }
    at ^= WORKGROUP;
    ends[at] = end;
    workgroupBarrier();
  }
  if strip >= p.strips || column >= p.width { return; }
  if p.gives_totals != 0u {
    if strip + 1u == p.strips { out[block * p.width + column] = end; }
    return;
  }

  var before = ends[at - min(strip, 1u) * p.across];
  if starts.x < first - 4u * strip {
    let carry = carries[(block - 1u) * p.width + column];
    before = select(merge(carry, before), carry, strip == 0u);
  }
  var previous = before;
  for (var k = 0u; k < 4u && first + k < p.items; k++) {
    let value = select(values[k], merge(before, values[k]), starts[k] < first);
    out[(first + k) * p.width + column] = select(value, select(0u, previous, starts[k] < first + k), p.is_exclusive != 0u);
    previous = value;
  }
}
