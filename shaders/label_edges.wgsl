// A number for each edge, or -1 for one that is not kept, as src/plan/labels.rs gives.
#import each
#parameter num_src: u32
#parameter num_dst: u32
// The values of `Kept` and `Label`.
#parameter kept: u32
#parameter label: u32
#parameter shift: u32

@group(0) @binding(1) var<storage> src: array<u32>;
@group(0) @binding(2) var<storage> dst: array<u32>;
@group(0) @binding(3) var<storage, read_write> out: array<u32>;

fn visit(edge: u32) {
  let labels = vec4u(src[edge], dst[edge], edge, 0u);
  let is_kept = labels.x < p.num_src && labels.y < p.num_dst && (p.kept & select(1u, 2u, labels.x == labels.y)) != 0u;
  out[edge] = select(0xffffffffu, labels[p.label] + p.shift, is_kept);
}
