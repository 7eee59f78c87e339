// Keeps the `p.k` least of the entries that an invocation offers. An entry is a key and then a number, which breaks ties.
// They are in a heap with the greatest on top. Lists of them are stored in the bindings `best_keys` and `best_numbers`.
#variant ROOM: u32
#parameter k: u32

var<private> best: array<vec2u, ROOM>;
// The top of the heap, where a register can hold it.
var<private> worst: vec2u;

fn is_less(a: vec2u, b: vec2u) -> bool { return select(a.x < b.x, a.y < b.y, a.x == b.x); }

// Fills the heap with an entry that only those to be kept are less than.
fn begin(bound: vec2u) {
  for (var at = 0u; at < p.k; at++) { best[at] = bound; }
  worst = bound;
}

// Puts `entry` in place of the top of a heap of `size`, and lets it sink below whatever is greater.
fn sink(entry: vec2u, size: u32) {
  var at = 0u;
  for (var child = 1u; child < size; child = 2u * at + 1u) {
    child += u32(is_less(best[child], best[min(child + 1u, size - 1u)]));
    if !is_less(entry, best[child]) { break; }
    best[at] = best[child];
    at = child;
  }
  best[at] = entry;
  worst = best[0];
}

fn offer(entry: vec2u) {
  if is_less(entry, worst) { sink(entry, p.k); }
}

// Empties the heap into a list, in ascending order.
fn finish(list: u32) {
  for (var size = p.k; size > 0u; size--) {
    best_keys[list * p.k + size - 1u] = worst.x;
    best_numbers[list * p.k + size - 1u] = worst.y;
    sink(best[size - 1u], size - 1u);
  }
}
