//! `shaders/elementwise.wgsl`, `shaders/unary.wgsl` and `shaders/convert.wgsl`

use super::Gpu;
use super::launch::{Launch, lanes_for};
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Buffer, Concat, Elementwise};
use crate::number::Element;
use crate::pointwise::Formula;

impl Launch {
    /// Defines `activate`.
    pub(super) fn activation(&mut self, function: Formula) -> &mut Self {
        self.declare(format_args!("fn formula(x:F,bits:U,slope:f32)->F{{return {};}}", function.wgsl()));
        self.piece(wgsl!("shared/activation")).parameter("slope", function.slope().to_bits() as usize)
    }

    /// Defines `apply`.
    pub(super) fn binary(&mut self, function: Formula) -> &mut Self {
        self.declare(format_args!("fn formula(a:F,b:F)->F{{return {};}}", function.wgsl()))
            .piece(wgsl!("shared/binary"))
    }
}

fn conversion(x: Option<&Buffer>, [from, to]: [DType; 2], lanes: usize, repeat: usize, fill: Element) -> Launch {
    let mut launch = Launch::new(wgsl!("convert"), lanes);
    launch.flag("TO_BOOL", to == DType::Bool).flag("TO_FLOAT", to.is_float() && !from.is_float());
    launch
        .parameter("repeat", repeat)
        .parameter("fill", bytemuck::cast::<_, [u32; 4]>(fill.0)[0] as usize)
        .read_as("x", x, from, lanes);
    launch
}

impl Gpu {
    pub(super) fn broadcast(&self, job: &Elementwise) -> Result<Buffer> {
        let last = job.axes[job.axes.len() - 1];
        let lanes = lanes_for(DType::Float32, last.size);
        let [a_lanes, b_lanes] = last.strides.map(|stride| if stride == 0 { 1 } else { lanes });
        let mut launch = Launch::new(wgsl!("elementwise"), lanes);
        for (k, axis) in job.axes.iter().rev().enumerate().skip(1) {
            launch.axis(k, 0, &[axis.size, axis.strides[0] / a_lanes, axis.strides[1] / b_lanes]);
        }
        launch.axis(0, 0, &[last.size / lanes, last.strides[0], last.strides[1]]).parameter("rank", job.axes.len());
        launch.read_as("a", Some(job.operands[0]), DType::Float32, a_lanes).read_as(
            "b",
            Some(job.operands[1]),
            DType::Float32,
            b_lanes,
        );
        self.produce(launch.binary(job.op.into()), DType::Float32, job.count())
    }

    pub(super) fn map_values(&self, x: &Buffer, activation: Formula) -> Result<Buffer> {
        let (dtype, count) = (DType::Float32, x.size() / 4);
        self.produce(
            Launch::new(wgsl!("unary"), lanes_for(dtype, count)).activation(activation).read("x", x, dtype),
            dtype,
            count,
        )
    }

    pub(super) fn convert(&self, x: &Buffer, from: DType, to: DType) -> Result<Buffer> {
        let count = x.size() / from.size();
        let lanes = lanes_for(from, count).min(lanes_for(to, count));
        self.produce(&mut conversion(Some(x), [from, to], lanes, 1, Element::default()), to, count)
    }

    pub(super) fn concat_parts(&self, job: &Concat) -> Result<Buffer> {
        let out = self.allocate(job.parts.iter().map(|part| part.count).sum(), job.dtype.size())?;
        let mut start = 0;
        for part in job.parts {
            let repeat = if part.values.is_some() { part.repeat } else { 0 };
            let lanes = if repeat == 1 { lanes_for(job.dtype, start | part.count) } else { 1 };
            let mut launch = conversion(part.values.as_ref(), [job.dtype; 2], lanes, repeat, job.fill);
            self.0.launch(launch.write(&out, job.dtype, start..start + part.count));
            start += part.count;
        }
        Ok(out)
    }
}
