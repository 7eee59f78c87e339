// Clears `ok` if any of six arrays has a float that is not finite, or if any of some checks has failed.
// src/gpu/runtime/vetting.rs tells what that is for.
#import each
#import dtype
// The words of `ledger` that have those checks' outcomes, and how many there are.
#parameter lookups: array<vec4u, 12>
#parameter checks: u32
// The word of `ledger` that is cleared if `ok` ends up so.
#parameter record: u32
#parameter a_count: u32
#parameter b_count: u32
#parameter c_count: u32
#parameter d_count: u32
#parameter e_count: u32
#parameter f_count: u32

@group(0) @binding(1) var<storage> a: array<u32>;
@group(0) @binding(2) var<storage> b: array<u32>;
@group(0) @binding(3) var<storage> c: array<u32>;
@group(0) @binding(4) var<storage> d: array<u32>;
@group(0) @binding(5) var<storage> e: array<u32>;
@group(0) @binding(6) var<storage> f: array<u32>;
@group(0) @binding(7) var<storage, read_write> ok: array<atomic<u32>>;
@group(0) @binding(8) var<storage, read_write> ledger: array<atomic<u32>>;

fn visit(i: u32) {
  let is_good = (i > 0u || atomicLoad(&ok[0]) != 0u)
    && (i >= p.checks || atomicLoad(&ledger[p.lookups[i / 4u][i % 4u]]) == NONE)
    && (i >= p.a_count || is_finite(a[i]))
    && (i >= p.b_count || is_finite(b[i]))
    && (i >= p.c_count || is_finite(c[i]))
    && (i >= p.d_count || is_finite(d[i]))
    && (i >= p.e_count || is_finite(e[i]))
    && (i >= p.f_count || is_finite(f[i]));
  if !is_good {
    atomicStore(&ok[0], 0u);
    atomicStore(&ledger[p.record], 0u);
  }
}
