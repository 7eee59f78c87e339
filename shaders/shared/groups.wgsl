// Folds the members of each group in order, and shares long groups among many invocations.
//
// A group of at most `p.short` members is folded whole, by the invocation that writes its result. Longer ones are
// prepared by an earlier dispatch. It cuts the whole sorted list of members, whatever their groups, into *windows* of
// `p.window` members, and those into *blocks* of `p.windows` windows. An invocation folds a window, as far as the end of
// the group that the window starts in. A workgroup has a block, and merges the windows of each group as a tree. So a
// long group becomes:
//
//   its head    the members before its first window, which the last dispatch folds itself;
//   its lead    one partial result, for its windows before its first block;
//   its blocks  one partial result for each block that starts in it.
//
// If it has more than `p.short` blocks, the same is done again one level up, with blocks in place of members.
// No invocation folds more than `p.short` items at a level, and the order is the same on every run.
//
// The importing shader has these bindings:
//   offsets   where each group starts, and then the end of the last
//   owners    the group of every GRAIN-th member; absent in the last dispatch, and not read if there is one group
//   partials  absent if no group is long
//   out       present in the last dispatch alone
// and defines `State`, `start()`, `merge(earlier, later)`, `pick(no, yes, condition)`, `member_Place`,
// `place_of(group, outer, column)` and `member(j, place) -> State`.
#import grid
#variant GRAIN: u32
// False above the first level, which reads only partial results.
#variant READS_MEMBERS: bool
// For each level: its first row of `partials`, which has a row for each window; the members in one of its items; and the
// number of its items.
#parameter levels: array<vec4u, 8>
#parameter groups: u32
// The columns of a row, and those times the number of outer slices.
#parameter width: u32
#parameter columns: u32
#parameter short: u32
#parameter window: u32
#parameter windows: u32
// The columns that a workgroup takes of each window. They run on from one outer slice into the next.
#parameter across: u32
// The level that this dispatch prepares.
#parameter level: u32

fn over(count: u32, size: u32) -> u32 { return (count + size - 1u) / size; }

#if READS_MEMBERS
#import in_turn as member
#endif

#if partials
// Evenly spaced entries of `partials`.
struct partial_Place { first: u32, step: u32 }

fn partial(i: u32, place: partial_Place) -> State { return partials[place.first + i * place.step]; }

// One column of the blocks of a level. A block's partial result is in the row of its first window.
fn blocks_of(level: u32, column: u32) -> partial_Place {
  return partial_Place(p.levels[level].x * p.columns + column, p.windows * p.columns);
}

#import in_turn as partial
#endif

#if out
// Where the items that the last dispatch folds by itself end.
fn head_end(first: u32, end: u32) -> u32 {
#if partials
  if end - first > p.short { return over(first, p.window) * p.window; }
#endif
  return end;
}

// The state of a whole group, which has the members `range.x..range.y`.
fn fold_group(group: u32, range: vec2u, outer: u32, column: u32) -> State {
  var first = range.x;
  var end = range.y;
  var state = fold_member(start(), first, head_end(first, end), place_of(group, outer, column));
#if partials
  for (var level = 0u; end - first > p.short; level++) {
    let blocks = blocks_of(level, outer * p.width + column);
    let lead = over(first, p.window);
    if lead % p.windows != 0u { state = merge(state, partials[blocks.first + lead * p.columns]); }
    first = over(first, p.window * p.windows);
    end = over(end, p.window * p.windows);
    state = fold_partial(state, first, head_end(first, end), blocks);
  }
#endif
  return state;
}

fn members_of(group: u32) -> vec2u { return vec2u(offsets[group], max(offsets[group], offsets[group + 1u])); }
#else
fn run(workgroup: u32, own: u32) {
  let level = p.levels[p.level];
  let tiles = over(p.columns, p.across);
  let block = workgroup / tiles;
  let place = workgroup % tiles * p.across + own % p.across;
  let outer = place / p.width;
  let column = place % p.width;
  let window = block * p.windows + own / p.across;
  let first = window * p.window;

  // This window is number `turn` of the `count` that its group has in this block. A count of 0 means no work.
  var turn = 0u;
  var count = 0u;
  var state = start();
  if own < p.windows * p.across && place < p.columns && first < level.z {
    var group = 0u;
    if p.groups > 1u { group = owners[first * level.y / GRAIN]; }
    let group_first = over(offsets[group], level.y);
    let group_end = over(offsets[group + 1u], level.y);
    if group < p.groups && first < group_end && group_end > group_first + p.short {
      let end = min(first + p.window, group_end);
#if READS_MEMBERS
      state = fold_member(state, first, end, place_of(group, outer, column));
#else
      state = fold_partial(state, first, end, blocks_of(p.level - 1u, place));
#endif
      let first_window = max(over(group_first, p.window), block * p.windows);
      turn = window - first_window;
      count = min(over(group_end, p.window), (block + 1u) * p.windows) - first_window;
    }
  }

  // At each step, the first of every four runs of `step` windows takes in the other three. A window stores its state
  // once, when it has no more to take in.
  let slot = (level.x + window) * p.columns + place;
  var is_busy = count > 0u;
  for (var step = 1u; step < p.windows; step *= 4u) {
    if is_busy && (turn % (4u * step) != 0u || turn + step >= count) {
      partials[slot] = state;
      is_busy = false;
    }
    storageBarrier();
    if is_busy { state = fold_partial(state, 1u, min(4u, over(count - turn, step)), partial_Place(slot, step * p.columns)); }
  }
  if is_busy { partials[slot] = state; }
}
#endif
