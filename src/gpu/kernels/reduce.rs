//! `shaders/reduce.wgsl`, `shaders/softmax.wgsl` and `shaders/layer_norm.wgsl`

use super::Gpu;
use super::groups::{LAST_WORKGROUP, Ordered};
use super::launch::{activating, lanes_for, reading};
use crate::dtype::DType::{Float32, Uint32};
use crate::error::Result;
use crate::gpu::runtime::Generated;
use crate::gpu::shaders::{self, Fold};
use crate::kernel::{Background, Buffer, Grouped, Groups, LayerNorm, Positions, Reduced, Softmax};
use crate::number::Element;
use crate::pointwise::{Binary, Formula};
use crate::reduce::{GpuFold, Reduce, Reducer};

impl Gpu {
    /// With `has_second`, a min or max also gives its winners. A logsumexp then gives each group's largest value, and
    /// its sum in place of winners. A variance gives its mean there.
    pub(super) fn reduce_groups(&self, job: &Grouped, has_second: bool) -> Result<Reduced> {
        self.reduce_members(job, has_second, None)
    }

    /// With `messages`, those are the members, and `job.x` is not read.
    pub(super) fn reduce_members(
        &self,
        job: &Grouped,
        has_second: bool,
        messages: Option<&Generated>,
    ) -> Result<Reduced> {
        let Grouped { dtype, groups, outer, width, edge, epilogue, .. } = *job;
        let reduce = job.reducer.reduce;
        // Each fold, with the words that its state has for a lane.
        let (fold, words) = match reduce.gpu_fold().expect("replace is a gather") {
            GpuFold::SumLike if dtype.is_float() => (Fold::Float, 1),
            GpuFold::SumLike if job.exact.is_some() => (Fold::Exact, 3),
            GpuFold::SumLike => (Fold::Wrapping, 3),
            GpuFold::Extreme => (Fold::Extreme, 3),
            GpuFold::Moments => (Fold::Moments, 3),
            GpuFold::Logsumexp => (Fold::Logsumexp, 2),
        };

        // Sources and single weights are put in group order once, so that each later job reads them side by side.
        let Ordered { offsets, order } = self.ordered(groups)?;
        let (mut sources, mut weights) = (None, None);
        if let Some(order) = &order {
            sources = job.sources.map(|sources| sources.in_order(self, groups, order)).transpose()?;
            let single = edge.filter(|edge| edge.width == 1);
            weights = single.map(|edge| edge.values.in_order(self, groups, order)).transpose()?;
        }
        // An edge operand either has every column, or one value for each run of columns.
        let edge_run = edge.map_or(1, |edge| width / edge.width.max(1));
        let lanes = lanes_for(dtype, if edge_run > 1 { edge_run } else { width }).min(lanes_for(job.result(), width));
        let edge_lanes = if edge_run > 1 { 1 } else { lanes };
        let combine = edge.map_or(Binary::Mul, |edge| edge.combine);
        let (base, fill) = match job.background {
            Background::Base(base) => (Some(base), Element::default()),
            Background::Fill(fill, _) => (None, fill),
        };
        let [fill_low, fill_high, ..]: [u32; 4] = bytemuck::cast(fill.0);

        let cuts = self.cut(groups, &offsets, [outer, width / lanes], 4 * words * lanes)?;
        let out = self.output(job.result(), job.count(), lanes)?.spread(LAST_WORKGROUP, 1);
        let may_overflow = job.exact.filter(|exact| exact.result.is_integer());
        let second = (has_second || may_overflow.is_some()).then(|| self.allocate(job.count(), 4)).transpose()?;
        cuts.each(&|shape, grid| {
            // A dispatch binds only what it uses: members at the first level, and results in the last dispatch.
            let (messages, is_last) = (messages.filter(|_| shape.reads_members), grid.is_none());
            let reads_members = shape.reads_members && messages.is_none();
            shaders::Reduce {
                lanes,
                groups: shape,
                map: out.map,
                read_x: reading(dtype, lanes),
                read_edge: reading(dtype, edge_lanes),
                read_base: reading(dtype, lanes),
                operation: edge
                    .filter(|_| job.exact.is_none())
                    .map_or("a", |_| Formula::from(combine).wgsl_for(dtype.widened())),
                activation: activating(epilogue.activation.filter(|_| is_last)),
                generated: messages.is_some(),
                fold,
                is_float: dtype.is_float(),
                multiplies: reduce == Reduce::Prod,
                divides: is_last && reduce == Reduce::Mean,
                largest: reduce == Reduce::Max,
                ignores_nan: job.reducer.ignore_nan,
                takes_root: is_last && reduce == Reduce::Std,
                gives_float: is_last && job.result().is_float(),
                outer: is_last && outer > 1,
                edge_sorted: weights.is_some(),
                edge_adds: matches!(combine, Binary::Add | Binary::Sub),
                edge_subtracts: combine == Binary::Sub,
                include_self: is_last && base.is_some() && job.include_self,
                has_epilogue: is_last && !epilogue.is_empty(),
                slice: job.rows_in() * width / lanes,
                edge_width: edge.map_or(0, |edge| edge.width) / edge_lanes,
                edge_run: (edge_run / lanes).max(1),
                fill_low: fill_low as usize,
                fill_high: fill_high as usize,
                correction: job.reducer.correction as f32,
                offsets: &offsets,
                x: Some(job.x).filter(|_| reads_members),
                order: order.as_ref().map(Positions::buffer).filter(|_| reads_members || is_last && has_second),
                sources: sources.as_ref().map(Positions::buffer).filter(|_| reads_members),
                edge: weights.as_ref().or(edge.map(|edge| edge.values.buffer())).filter(|_| reads_members),
                owners: cuts.owners.as_ref().filter(|_| !is_last),
                partials: cuts.partials.as_ref(),
                base: base.filter(|_| is_last),
                bias: epilogue.bias.filter(|_| is_last),
                second: second.as_ref().filter(|_| is_last),
                out: is_last.then_some(&out.buffer),
            }
            .launch_with(&self.driver, grid.unwrap_or(out.grid), messages);
        });
        self.driver.charge_rows(groups.elements(), outer * width);
        if let Some((exact, flags)) = may_overflow.zip(second.as_ref()) {
            let values = self.copy_unless_flagged(&out.buffer, flags, Uint32, exact.overflow())?;
            return Ok(Reduced { values, winners: None });
        }
        Ok(Reduced { values: out.buffer, winners: second })
    }

    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Buffer> {
        let Softmax { dtype, groups, outer, width, x, log } = *job;
        let statistics = Grouped { outer, ..Grouped::rows(x, dtype, Reduce::Logsumexp.into(), groups, width) };
        let Reduced { values: largest, winners: sums } = self.reduce_groups(&statistics, true)?;
        let (keys, lanes) =
            ((!groups.is_whole_axis).then(|| self.keys_of(groups)).transpose()?, lanes_for(dtype, width));
        let out = self.output(dtype, outer * groups.elements() * width, lanes)?;
        shaders::Softmax {
            lanes,
            map: out.map,
            log,
            outer: outer > 1,
            width: width / lanes,
            elements: groups.elements(),
            groups: groups.count(),
            x,
            keys: keys.as_ref().map(Positions::buffer),
            largest: &largest,
            sums: &sums.expect("they were asked for"),
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }

    pub(super) fn normalize_rows(&self, job: &LayerNorm) -> Result<Buffer> {
        let LayerNorm { x, width, weight, bias, eps } = *job;
        let (count, lanes, row) = (x.size() / 4, lanes_for(Float32, width), &Groups::whole_axis(self, width)?);
        let variance = Reducer { correction: 0.0, ..Reduce::Var.into() };
        let moments = Grouped { outer: count / width, ..Grouped::rows(x, Float32, variance, row, 1) };
        let Reduced { values: variances, winners: means } = self.reduce_groups(&moments, true)?;
        let out = self.output(Float32, count, lanes)?;
        shaders::LayerNorm {
            lanes,
            map: out.map,
            width: width / lanes,
            eps,
            x,
            means: &means.expect("they were asked for"),
            variances: &variances,
            weight,
            bias,
            out: &out.buffer,
        }
        .launch(&self.driver, out.grid);
        Ok(out.buffer)
    }
}
