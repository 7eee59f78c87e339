// Puts the value of an index's first bad entry after its place in the ledger, for the error message. It ends a
// submit, so it also passes on the stamp at the start of the page, which proves that the submit ran.
#import each
#import read as index
#parameter record: u32
#parameter page: u32

@group(0) @binding(1) var<storage> index: array<index_Unit>;
@group(0) @binding(2) var<storage, read_write> ledger: array<u32>;

fn visit(i: u32) {
  ledger[p.page + 1u] = ledger[p.page];
  if ledger[p.record] == NONE { return; }
  let entry = read_index(ledger[p.record]);
  ledger[p.record + 1u] = entry.low;
  ledger[p.record + 2u] = entry.high;
}
