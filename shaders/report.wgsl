// Puts the value of an index's first bad entry beside its position, for the error message.
fn run(i: u32) {
  if fault[0] == NONE { return; }
  let entry = read_index(fault[0]);
  fault[2] = entry.low;
  fault[3] = entry.high;
}
