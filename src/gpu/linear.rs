//! `shaders/linear.wgsl`

use super::launch::{Launch, WORKGROUP};
use super::{Gpu, stretches};
use crate::error::Result;
use crate::kernel::{Buffer, Linear};
use crate::pointwise::Activation;

impl Gpu {
    pub(super) fn multiply_rows(&self, job: &Linear) -> Result<Buffer> {
        let Linear { rows, inputs, outputs, .. } = *job;
        let out = self.allocate(rows * outputs, 4)?;
        // A tile is 32 × 32, or taller where the output is narrow, so that every invocation has work.
        let across = outputs.div_ceil(4).clamp(2, 8).next_power_of_two();
        let tiles_across = outputs.div_ceil(4 * across);
        for (begin, end) in stretches(inputs) {
            let mut launch = Launch::new(wgsl!("linear"), 4);
            launch
                .constant("ACROSS", across)
                .flag("BIAS", job.bias.is_some())
                .flag("ACTIVATES", job.activation.is_some());
            launch.activation(job.activation.unwrap_or(Activation::Relu).into());
            launch.parameter("rows", rows).parameter("inputs", inputs).parameter("outputs", outputs);
            launch.parameter("tiles_across", tiles_across).parameter("begin", begin).parameter("end", end);
            launch.bind("x", "f32", Some(job.x), false).bind("weight", "f32", Some(job.weight), false);
            launch.bind("bias", "f32", job.bias, false).bind("out", "f32", Some(&out), true);
            launch.workgroups = rows.div_ceil(4 * WORKGROUP / across) * tiles_across;
            self.0.launch(&launch);
        }
        Ok(out)
    }
}
