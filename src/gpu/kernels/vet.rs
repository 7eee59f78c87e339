//! `shaders/vet.wgsl`

use super::Gpu;
use super::launch::one_each;
use crate::gpu::runtime::{ARRAYS, Inspection, LOOKUPS};
use crate::gpu::shaders;

impl Gpu {
    pub(super) fn inspect(&self, Inspection { arrays, lookups: words, spare, ok, ledger, record }: Inspection) {
        let (mut lookups, checks) = ([[0; 4]; LOOKUPS / 4], words.len());
        lookups.as_flattened_mut()[..checks].copy_from_slice(words);
        let [a, b, c, d, e, f]: [_; ARRAYS] = std::array::from_fn(|at| *arrays.get(at).unwrap_or(&spare));
        let counts @ [a_count, b_count, c_count, d_count, e_count, f_count] =
            std::array::from_fn(|at| arrays.get(at).map_or(0, |array| array.size() / 4));
        let visits = counts.into_iter().fold(checks.max(1), usize::max);
        shaders::Vet {
            lanes: 1,
            visits,
            lookups,
            checks,
            record,
            a_count,
            b_count,
            c_count,
            d_count,
            e_count,
            f_count,
            a,
            b,
            c,
            d,
            e,
            f,
            ok,
            ledger,
        }
        .launch(&self.driver, one_each(visits));
    }
}
