//! `shaders/per_edge.wgsl` and `shaders/dot.wgsl`

use super::launch::{Launch, lanes_for};
use super::{Gpu, stretches};
use crate::error::Result;
use crate::kernel::{Buffer, EdgeOp, PerEdge, Positions};

impl Gpu {
    pub(super) fn pair_edges(&self, job: &PerEdge) -> Result<Buffer> {
        let PerEdge { dtype, edges, width, a, b, .. } = *job;
        let describe = |kernel: &'static str, lanes: usize| {
            let mut launch = Launch::new(kernel, lanes);
            launch
                .read("a", a.values, dtype)
                .words("a_rows", a.at.map(Positions::buffer))
                .flag("a_PICKED", a.at.is_some());
            launch
                .read("b", b.values, dtype)
                .words("b_rows", b.at.map(Positions::buffer))
                .flag("b_PICKED", b.at.is_some());
            launch
        };
        match job.op {
            EdgeOp::Binary(op) => {
                let lanes = lanes_for(dtype, width);
                let mut launch = describe(wgsl!("per_edge"), lanes);
                launch.binary(op).parameter("width", width / lanes);
                self.produce(&mut launch, dtype, edges * width)
            }
            EdgeOp::Dot(depth) => {
                let (out, lanes) = (self.allocate(edges * width, 4)?, lanes_for(dtype, depth));
                for (begin, end) in stretches(depth / lanes) {
                    let mut launch = describe(wgsl!("dot"), lanes);
                    launch
                        .parameter("width", width)
                        .parameter("depth", depth / lanes)
                        .parameter("begin", begin)
                        .parameter("end", end);
                    self.0.launch(launch.bind("out", "f32", Some(&out), true).run(edges * width));
                }
                Ok(out)
            }
        }
    }
}
