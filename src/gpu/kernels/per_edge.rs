//! `shaders/per_edge.wgsl`, `shaders/dot.wgsl` and `shaders/label_edges.wgsl`

use super::Gpu;
use super::launch::{LONGEST_SUM, lanes_for, one_each};
use crate::error::Result;
use crate::gpu::runtime::Grid;
use crate::gpu::shaders;
use crate::kernel::{Buffer, EdgeOp, PerEdge, Positions};
use crate::plan::Labelling;

/// The most invocations that share a dot product. With vectors of four, they read 128 bytes side by side.
const TEAM: usize = 8;
const WORKGROUP: usize = 64;

impl Gpu {
    pub(super) fn label(&self, [src, dst]: [&Positions; 2], rule: Labelling) -> Result<Buffer> {
        let out = self.allocate(src.count(), 4)?;
        shaders::LabelEdges {
            visits: src.count(),
            num_src: src.limit(),
            num_dst: dst.limit(),
            kept: rule.kept as usize,
            label: rule.label as usize,
            shift: rule.shift,
            src: src.buffer(),
            dst: dst.buffer(),
            out: &out,
        }
        .launch(&self.driver, one_each(src.count()));
        Ok(out)
    }

    pub(super) fn pair_edges(&self, job: &PerEdge) -> Result<Buffer> {
        let PerEdge { dtype, edges, width, .. } = *job;
        let (a, b) = (job.a.values, job.b.values);
        let (a_rows, b_rows) = (job.a.at.map(Positions::buffer), job.b.at.map(Positions::buffer));
        let [a_limit, b_limit] = [job.a.at, job.b.at].map(|at| at.map_or(edges, Positions::limit));
        let picked = shaders::Picked { a_limit, b_limit };
        match job.op {
            EdgeOp::Binary(op) => {
                let lanes = lanes_for(dtype, width);
                let out = self.output(dtype, edges * width, lanes)?;
                let (operation, width) = (op.wgsl(), width / lanes);
                shaders::PerEdge {
                    lanes,
                    map: out.map,
                    operation,
                    picked,
                    width,
                    a,
                    b,
                    a_rows,
                    b_rows,
                    out: &out.buffer,
                }
                .launch(&self.driver, out.grid);
                Ok(out.buffer)
            }
            EdgeOp::Dot(depth) => {
                let (results, lanes) = (edges * width, lanes_for(dtype, depth));
                let (out, depth) = (self.allocate(results, 4)?, depth / lanes);
                let team = 1 << (depth / 2).clamp(1, TEAM).ilog2();
                let grid = Grid { size: WORKGROUP, count: results.div_ceil(WORKGROUP / team) };
                for begin in (0..depth.max(1)).step_by(team * LONGEST_SUM) {
                    let end = depth.min(begin + team * LONGEST_SUM);
                    shaders::Dot {
                        lanes,
                        picked,
                        results,
                        width,
                        depth,
                        begin,
                        end,
                        team,
                        a,
                        b,
                        a_rows,
                        b_rows,
                        out: &out,
                    }
                    .launch(&self.driver, grid);
                    self.driver.charge_rows(results, 2 * lanes * (end - begin));
                }
                Ok(out)
            }
        }
    }
}
