//! `shaders/resolve.wgsl`, `shaders/check_offsets.wgsl`, `shaders/guard.wgsl` and `shaders/report.wgsl`: checks of
//! values that the host has not seen.

use super::launch::{one_each, reading};
use super::{Gpu, positions};
use crate::dtype::DType;
use crate::error::{Error, Result};
use crate::gpu::runtime::Describe;
use crate::gpu::shaders;
use crate::kernel::{Buffer, Groups, Positions};
use crate::plan::{Bounds, Layout, OffsetRule, Subject};

impl Gpu {
    pub(super) fn resolve_index(
        &self,
        index: &Buffer,
        dtype: DType,
        layout: &Layout,
        subject: &Subject,
    ) -> Result<Positions> {
        let (out, depth) = (self.allocate(layout.count(), 4)?, layout.coordinates.len());
        let walk = if layout.walk.iter().all(|axis| axis.stride == 0) { &[][..] } else { &layout.walk };
        let mut axes = [[0; 4]; 8];
        for (entry, axis) in axes.iter_mut().zip(&layout.coordinates) {
            (entry[0], entry[1]) = (axis.size as u32, axis.stride as u32);
        }
        for (entry, axis) in axes.iter_mut().zip(walk.iter().rev()) {
            (entry[2], entry[3]) = (axis.size as u32, axis.stride as u32);
        }
        let resolve = |ledger: Option<&Buffer>, record| {
            shaders::Resolve {
                lanes: 1,
                visits: layout.count(),
                read_index: reading(dtype, 1),
                axes,
                depth,
                rank: walk.len(),
                limit: layout.limit,
                wraps: (layout.bounds == Bounds::Wrap).into(),
                skips_minus_one: (layout.bounds == Bounds::SkipMinusOne).into(),
                record,
                index,
                positions: &out,
                ledger,
            }
            .launch(&self.driver, one_each(layout.count()));
        };
        if depth == 0 || layout.bounds == Bounds::Skip {
            resolve(None, 0);
        } else {
            let (rule, subject) = (layout.clone(), subject.clone());
            let describe = Box::new(move |fault| rule.describe(&subject, fault));
            self.check(index, dtype, &out, describe, &|ledger, record| resolve(Some(ledger), record));
        }
        Ok(positions(out, layout.limit, layout.bounds.may_skip()))
    }

    pub(super) fn check_offsets(&self, index: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups> {
        let (out, OffsetRule { count: visits, total }) = (self.allocate(rule.count, 4)?, rule);
        self.check(index, dtype, &out, Box::new(move |fault| rule.describe(fault)), &|ledger, record| {
            let read_index = reading(dtype, 1);
            shaders::CheckOffsets { lanes: 1, visits, read_index, total, record, index, offsets: &out, ledger }
                .launch(&self.driver, one_each(visits));
        });
        // SAFETY: the buffer is on the GPU, so no CPU kernel can index by it. Shaders bound their loops by themselves.
        Ok(unsafe { Groups::by_offsets(out, total) })
    }

    /// A copy of `x`, which fails with `error` if any of `flags` is not 0. `dtype` is theirs.
    pub(super) fn copy_unless_flagged(&self, x: &Buffer, flags: &Buffer, dtype: DType, error: Error) -> Result<Buffer> {
        let (out, words, count) = (self.allocate(x.size(), 1)?, x.size().div_ceil(4), flags.size() / dtype.size());
        self.check(flags, dtype, &out, Box::new(move |_| error.clone()), &|ledger, record| {
            let (read_flags, visits) = (reading(dtype, 1), words.max(count));
            shaders::Guard { lanes: 1, visits, read_flags, words, count, record, x, flags, out: &out, ledger }
                .launch(&self.driver, one_each(visits));
        });
        Ok(out)
    }

    /// `find` leaves the place of the first bad entry of `index` in a record of the ledger. If there is one, `result` fails.
    pub(super) fn check(
        &self,
        index: &Buffer,
        dtype: DType,
        result: &Buffer,
        describe: Describe,
        find: &dyn Fn(&Buffer, usize),
    ) {
        self.driver.watch(result, describe, find, &|ledger, record, page| {
            shaders::Report { lanes: 1, visits: 1, read_index: reading(dtype, 1), record, page, index, ledger }
                .launch(&self.driver, one_each(1));
        });
    }
}
