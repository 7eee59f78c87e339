//! `shaders/attend.wgsl`

use super::Gpu;
use super::groups::{LAST_WORKGROUP, Ordered};
use super::launch::{activating, lanes_for};
use crate::dtype::DType::Float32;
use crate::error::Result;
use crate::gpu::shaders;
use crate::kernel::{Attention, Buffer, EdgeOp, Gather, PerEdge, Picked};
use crate::pointwise::Binary;

impl Gpu {
    pub(super) fn attend_groups(&self, job: &Attention) -> Result<Buffer> {
        let Attention { groups, heads, channels, epilogue, .. } = *job;
        let Ordered { offsets, order } = self.ordered(groups)?;
        let order = order.expect("a graph's groups are made from keys");
        let sources = job.sources.in_order(self, groups, &order)?;

        // Scores of edges are put in group order. The sources' are added on the way, as a shader has too few bindings
        // for both.
        let by_member = match (job.edge_scores, job.source_scores) {
            (None, _) => None,
            (Some(edge), None) => Some(self.gather_slices(&Gather::rows(edge, &order, 4 * heads))?),
            (Some(edge), Some(source)) => Some(self.pair_edges(&PerEdge {
                dtype: Float32,
                op: EdgeOp::Binary(Binary::Add.into()),
                edges: groups.elements(),
                width: heads,
                a: Picked { values: source, at: Some(&sources) },
                b: Picked { values: edge, at: Some(&order) },
                graph: None,
            })?),
        };

        let (lanes, width) = (lanes_for(Float32, channels), heads * channels);
        let cuts = self.cut(groups, &offsets, [1, width / lanes], 16 * (lanes / 4 + 1))?;
        let out = self.output(Float32, groups.count() * width, lanes)?.spread(LAST_WORKGROUP, 1);
        cuts.each(&|shape, grid| {
            let (reads_members, is_last) = (shape.level == 0, grid.is_none());
            shaders::Attend {
                lanes,
                groups: shape,
                map: out.map,
                activation: activating(epilogue.activation.filter(|_| is_last)),
                by_member: by_member.is_some(),
                heads,
                head_width: channels / lanes,
                negative_slope: job.negative_slope,
                offsets: &offsets,
                x: Some(job.x).filter(|_| reads_members),
                sources: Some(sources.buffer()).filter(|_| reads_members),
                scores: by_member.as_ref().or(job.source_scores).filter(|_| reads_members),
                target_scores: job.target_scores.filter(|_| reads_members),
                owners: cuts.owners.as_ref().filter(|_| !is_last),
                partials: cuts.partials.as_ref(),
                bias: epilogue.bias.filter(|_| is_last),
                out: is_last.then_some(&out.buffer),
            }
            .launch(&self.driver, grid.unwrap_or(out.grid));
        });
        self.driver.charge_rows(groups.elements(), width);
        Ok(out.buffer)
    }
}
