// Takes the first `p.k` of each sorted row or group, as `First` in src/kernel/order.rs describes them.
#import each
#parameter k: u32
// The entries of `order` for each row, and the elements in a row. For groups, all the elements.
#parameter stride: u32
#parameter length: u32

@group(0) @binding(1) var<storage> order: array<u32>;
#if offsets
@group(0) @binding(2) var<storage> offsets: array<u32>;
#endif
@group(0) @binding(3) var<storage, read_write> positions: array<u32>;
@group(0) @binding(4) var<storage, read_write> arg: array<u32>;

fn visit(i: u32) {
  let row = i / p.k;
#if offsets
  let place = offsets[row] + i % p.k;
  let is_real = place < offsets[row + 1u];
  positions[i] = select(p.length, order[place], is_real);
  arg[i] = select(0xffffffffu, order[place], is_real);
#else
  let element = order[row * p.stride + i % p.k];
  positions[i] = element;
  arg[i] = element - row * p.length;
#endif
}
