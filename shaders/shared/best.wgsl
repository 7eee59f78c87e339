// Keeps the least of the entries that an invocation offers. An entry is a key and then a number, which breaks ties.
// They are in a heap with the greatest on top, and end as a list in the bindings `best_keys` and `best_numbers`.
//
// - Table: each list has `p.k` entries, and the heap is the invocation's own.
// - Lists: each is as long as the binding `offsets` says, and the heap lies where the list will.
// - Counts: entries are only counted, up to `p.k`. The count goes in `best_numbers`.
#variant KEEPS: Table | Lists | Counts
#variant ROOM: u32
#parameter k: u32

// Where the list starts, and its length.
var<private> list_start: u32;
var<private> list_size: u32;
// The top of the heap, where a register can hold it. Only what is less is wanted.
var<private> worst: vec2u;

fn is_less(a: vec2u, b: vec2u) -> bool { return select(a.x < b.x, a.y < b.y, a.x == b.x); }

#if KEEPS == Counts
fn begin(list: u32, bound: vec2u) {
  list_start = list;
  worst = bound;
}

fn resume(list: u32, bound: vec2u) {
  list_size = best_numbers[list];
  begin(list, select(bound, vec2u(), list_size == p.k));
}

fn offer(entry: vec2u) {
  list_size += u32(is_less(entry, worst));
  if list_size == p.k { worst = vec2u(); }
}

fn finish() { best_numbers[list_start] = list_size; }
#else
fn stored(at: u32) -> vec2u { return vec2u(best_keys[list_start + at], best_numbers[list_start + at]); }

fn store(at: u32, entry: vec2u) {
  best_keys[list_start + at] = entry.x;
  best_numbers[list_start + at] = entry.y;
}

#if KEEPS == Lists
fn find(list: u32) {
  list_start = offsets[list];
  list_size = offsets[list + 1u] - list_start;
}
fn heap_at(at: u32) -> vec2u { return stored(at); }
fn put(at: u32, entry: vec2u) { store(at, entry); }
#else
var<private> heap: array<vec2u, ROOM>;

fn find(list: u32) {
  list_start = list * p.k;
  list_size = p.k;
}
fn heap_at(at: u32) -> vec2u { return heap[at]; }
fn put(at: u32, entry: vec2u) { heap[at] = entry; }
#endif

// Fills the heap with an entry that only those to be kept are less than.
fn begin(list: u32, bound: vec2u) {
  find(list);
  for (var at = 0u; at < list_size; at++) { put(at, bound); }
  if list_size > 0u { worst = bound; }
}

// Goes on from the list that an earlier dispatch has left. In descending order, a list is a heap.
fn resume(list: u32, bound: vec2u) {
  find(list);
  for (var at = 0u; 2u * at < list_size; at++) {
    let early = stored(at);
    put(at, stored(list_size - 1u - at));
    put(list_size - 1u - at, early);
  }
  if list_size > 0u { worst = heap_at(0u); }
}

// Puts `entry` in place of the top of a heap of `size`, and lets it sink below whatever is greater.
fn sink(entry: vec2u, size: u32) {
  var at = 0u;
  for (var child = 1u; child < size; child = 2u * at + 1u) {
    child += u32(is_less(heap_at(child), heap_at(min(child + 1u, size - 1u))));
    let greater = heap_at(child);
    if !is_less(entry, greater) { break; }
    put(at, greater);
    at = child;
  }
  put(at, entry);
  worst = heap_at(0u);
}

fn offer(entry: vec2u) {
  if is_less(entry, worst) { sink(entry, list_size); }
}

// Empties the heap into the list, in ascending order.
fn finish() {
  for (var size = list_size; size > 0u; size--) {
    let top = worst;
    sink(heap_at(size - 1u), size - 1u);
    store(size - 1u, top);
  }
}
#endif
