//! `shaders/farthest.wgsl`

use super::Gpu;
use super::launch::{LONGEST_SUM, WORKGROUP};
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::{Buffer, Farthest, Sequence};

/// Up to this many coordinates in a cloud, one workgroup's round is quicker than a dispatch.
const SMALL_CLOUD: usize = 1 << 15;
/// The coordinates for each workgroup of a larger cloud.
const SHARE: usize = 1 << 12;

impl Gpu {
    pub(super) fn find_farthest(&self, job: &Farthest) -> Result<Buffer> {
        let (&Farthest { points, ranges, width, count }, cloud_count) = (job, job.clouds());
        // The host does not know the clouds' sizes, so loops are bounded as if one cloud had every point.
        let work = points.count.saturating_mul(width + 1);
        let (usual, longest) = (work / cloud_count.max(1), work / WORKGROUP + width + 2);
        let shares = longest.div_ceil(2 * LONGEST_SUM).max(if usual > SMALL_CLOUD { usual / SHARE } else { 1 });
        let (rounds, last) = (if shares == 1 { 2 * LONGEST_SUM / longest } else { 1 }, count.min(points.count));

        let taken = self.write_sequence(Sequence::Repeated([u32::MAX; 4]), cloud_count * count, 4)?;
        let (gaps, leaders) =
            (&self.allocate(points.count, 4)?, &self.allocate(cloud_count.saturating_mul(shares), 16)?);
        for (number, first_round) in (0..=last).step_by(rounds).enumerate() {
            let end_round = (first_round + rounds).min(last + 1);
            shaders::Farthest {
                lanes: 1,
                width,
                point_count: points.count,
                cloud_count,
                shares,
                count,
                first_round,
                end_round,
                side: number % 2,
                points: points.values,
                ranges,
                clouds: points.clouds,
                gaps,
                leaders,
                taken: &taken,
            }
            .launch(&self.driver, Grid { size: WORKGROUP, count: cloud_count * shares });
            self.driver.charge_rows(work, end_round - first_round);
        }
        Ok(taken)
    }
}
