// Each group's last element, or a skip.
fn run(group: u32) {
  var element = offsets[group + 1u] - 1u;
  if SORTED { element = order[element]; }
  out[group] = select(p.elements, element, offsets[group] < offsets[group + 1u]);
}
