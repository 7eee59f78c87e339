// Each group's last element. An empty group gets `p.elements`, which a gather skips.
#import each
#parameter elements: u32

@group(0) @binding(1) var<storage> offsets: array<u32>;
#if order
@group(0) @binding(2) var<storage> order: array<u32>;
#endif
@group(0) @binding(3) var<storage, read_write> out: array<u32>;

fn visit(group: u32) {
  var element = offsets[group + 1u] - 1u;
#if order
  element = order[element];
#endif
  out[group] = select(p.elements, element, offsets[group] < offsets[group + 1u]);
}
