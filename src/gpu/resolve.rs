//! `shaders/resolve.wgsl` and `shaders/check_offsets.wgsl`: checks of indices that the host has not seen.

use super::launch::Launch;
use super::{Describe, Gpu, positions};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Groups, Positions, Source};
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
        let mut launch = Launch::new(wgsl!("resolve"), 1);
        for (k, axis) in layout.coordinates.iter().enumerate() {
            launch.axis(k, 0, &[axis.size, axis.stride]);
        }
        let walk = if layout.walk.iter().all(|axis| axis.stride == 0) { &[][..] } else { &layout.walk };
        for (k, axis) in walk.iter().rev().enumerate() {
            launch.axis(k, 2, &[axis.size, axis.stride]);
        }
        launch.names::<Bounds>("BOUNDS").parameter("bounds", layout.bounds as usize).parameter("limit", layout.limit);
        launch.parameter("depth", depth).parameter("rank", walk.len()).words_out("positions", &out).run(layout.count());

        let (rule, subject) = (layout.clone(), subject.clone());
        let can_fail = depth > 0 && layout.bounds != Bounds::Skip;
        self.check(
            &mut launch,
            index,
            dtype,
            &out,
            can_fail.then(|| Box::new(move |fault| rule.describe(&subject, fault)) as Describe),
        );
        Ok(positions(out, layout.limit, layout.bounds.may_skip()))
    }

    pub(super) fn check_offsets(&self, offsets: &Buffer, dtype: DType, rule: OffsetRule) -> Result<Groups> {
        let out = self.allocate(rule.count, 4)?;
        let mut launch = Launch::new(wgsl!("check_offsets"), 1);
        launch.parameter("total", rule.total).words_out("offsets", &out).run(rule.count);
        self.check(&mut launch, offsets, dtype, &out, Some(Box::new(move |fault| rule.describe(fault))));
        // SAFETY: the buffer is on the GPU, so no wasm kernel can index by it. Shaders bound their loops by themselves.
        Ok(unsafe { Groups::by_offsets(out, rule.total) })
    }

    /// Runs a kernel that leaves the position of the first bad entry of `index` in `fault`, and has that reported.
    fn check(&self, launch: &mut Launch, index: &Buffer, dtype: DType, result: &Buffer, describe: Option<Describe>) {
        let record = describe.is_some().then(|| self.0.upload(Source::Bytes(&[0xff; 16])));
        self.0.launch(launch.read("index", index, dtype).bind("fault", "atomic<u32>", record.as_ref(), true));
        if let (Some(record), Some(describe)) = (record, describe) {
            self.0
                .launch(Launch::new(wgsl!("report"), 1).read("index", index, dtype).words_out("fault", &record).run(1));
            self.0.watch(&record, result, describe);
        }
    }
}
