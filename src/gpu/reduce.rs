//! `shaders/reduce.wgsl`, `shaders/reduce_partial.wgsl` and `shaders/softmax.wgsl`.
//! `shaders/shared/span.wgsl` explains how long groups are split.

use super::Gpu;
use super::launch::{Launch, lanes_for};
use crate::block::checked_bytes;
use crate::dtype::DType;
use crate::error::Result;
use crate::kernel::{Backend, Background, Buffer, Grouped, Positions, Reduced, Softmax};
use crate::number::Element;
use crate::pointwise::Binary;
use crate::reduce::{GpuFold, Reduce};

/// A chunk is 128 members: short enough that a hub is spread out, long enough that partial results are few.
const CHUNK_BITS: usize = 7;

named! {
    /// What a reduction gives besides its values.
    pub enum Second {
        Nothing = "nothing",
        Winners = "winners",
        Sums = "sums",
    }
}

/// The fold's shader, and the words of its state.
fn fold_for(dtype: DType, reduce: Reduce, winners: bool) -> (&'static str, usize) {
    match reduce.gpu_fold().expect("not replace") {
        GpuFold::Extreme => (wgsl!("folds/extreme"), if dtype.is_float() && !winners { 2 } else { 3 }),
        GpuFold::Moments => (wgsl!("folds/moments"), 3),
        GpuFold::Logsumexp => (wgsl!("folds/logsumexp"), 2),
        GpuFold::SumLike if dtype.is_float() => (wgsl!("folds/float"), 1),
        GpuFold::SumLike => (wgsl!("folds/integer"), if dtype.size() == 8 || reduce == Reduce::Mean { 2 } else { 1 }),
    }
}

impl Gpu {
    /// With `Second::Sums`, a logsumexp gives each group's largest value, and its sum in place of winners.
    pub(super) fn reduce_groups(&self, job: &Grouped, second: Second) -> Result<Reduced> {
        let Grouped { dtype, groups, outer, width, edge, .. } = *job;
        let (reduce, elements) = (job.reducer.reduce, groups.elements());
        let (offsets, order) = self.sorted(groups)?;
        let (mut sources, mut weights) = (None, None);
        if let Some(order) = &order {
            sources = job.sources.map(|sources| sources.in_order(self, groups, order)).transpose()?;
            weights = edge
                .filter(|edge| edge.width == 1)
                .map(|edge| edge.values.in_order(self, groups, order))
                .transpose()?;
        }

        // An edge operand either has every column, or one value for each run of columns.
        let edge_run = edge.map_or(1, |edge| width / edge.width.max(1));
        let lanes = lanes_for(dtype, if edge_run > 1 { edge_run } else { width });
        let extra_lanes = if edge_run > 1 { 1 } else { lanes };
        let (base, fill) = match job.background {
            Background::Base(base) => (Some(base), Element::default()),
            Background::Fill(fill, _) => (None, fill),
        };
        let extra = base.or(weights.as_ref()).or(edge.map(|edge| edge.values.buffer()));
        let (fold, words) = fold_for(dtype, reduce, job.winners);

        // Where each level's partial results start, and then their end.
        let longest = groups.longest.get().unwrap_or(elements) as u64;
        let mut slots = vec![0];
        while longest > 1 << (slots.len() * CHUNK_BITS) {
            slots.push(slots[slots.len() - 1] + elements.div_ceil(1 << (slots.len() * CHUNK_BITS)));
        }
        let levels = slots.len() - 1;
        let partials = if levels > 0 {
            Some(self.allocate(slots[levels], checked_bytes(outer * width, 4 * words, self.max_bytes())?)?)
        } else {
            None
        };

        let describe = |kernel: &'static str, level: usize, writes_partials: bool| {
            let mut launch = Launch::new(kernel, lanes);
            launch.piece(wgsl!("shared/span")).piece(wgsl!("shared/exponential")).piece(fold);
            launch
                .choice("REDUCE", reduce)
                .choice("SECOND", second)
                .binary(edge.map_or(Binary::Mul, |edge| edge.combine).into());
            launch.constant("WORDS", words).constant("CHUNK_BITS", CHUNK_BITS).flag("IS_FLOAT", dtype.is_float());
            launch
                .flag("IGNORE_NAN", job.reducer.ignore_nan)
                .flag("CENTERED", matches!(reduce, Reduce::Var | Reduce::Std));
            launch.flag("SORTED", order.is_some()).flag("SOURCES", sources.is_some());
            launch.flag("EDGE", edge.is_some()).flag("EDGE_SORTED", weights.is_some());
            for (below, &start) in slots.iter().enumerate() {
                launch.axis(below + 1, 0, &[start]);
            }
            launch.parameter("levels", level).parameter("groups", groups.count()).parameter("width", width / lanes);
            launch.parameter("lanes", outer * width / lanes).parameter("x_size", job.rows_in() * width / lanes);
            launch
                .parameter("edge_width", edge.map_or(0, |edge| edge.width) / extra_lanes)
                .parameter("edge_run", (edge_run / lanes).max(1));
            launch.parameter("correction", (job.reducer.correction as f32).to_bits() as usize);
            launch.read("x", job.x, dtype).read_as("extra", extra, dtype, extra_lanes).words("offsets", Some(&offsets));
            launch
                .words("order", order.as_ref().map(Positions::buffer))
                .words("sources", sources.as_ref().map(Positions::buffer));
            launch.bind("partials", "U", partials.as_ref(), writes_partials);
            launch
        };
        for level in 1..=levels {
            let mut launch = describe(wgsl!("reduce_partial"), level, true);
            launch.template(wgsl!("shared/search"), "offsets");
            self.0.launch(launch.run((slots[level] - slots[level - 1]) * (outer * width / lanes)));
        }

        let winners = if second == Second::Nothing { None } else { Some(self.allocate(job.count(), 4)?) };
        let [low, high, ..]: [u32; 4] = bytemuck::cast(fill.0);
        let mut launch = describe(wgsl!("reduce"), levels, false);
        launch
            .flag("OUTER", outer > 1)
            .flag("BASE", base.is_some())
            .flag("INCLUDE_SELF", base.is_some() && job.include_self);
        launch
            .parameter("elements", elements)
            .parameter("fill_low", low as usize)
            .parameter("fill_high", high as usize);
        let values = self.produce(launch.bind("second", "U", winners.as_ref(), true), dtype, job.count())?;
        Ok(Reduced { values, winners })
    }

    pub(super) fn softmax_groups(&self, job: &Softmax) -> Result<Buffer> {
        let Softmax { dtype, groups, outer, width, x, log } = *job;
        let statistics = Grouped { outer, ..Grouped::rows(x, dtype, Reduce::Logsumexp.into(), groups, width) };
        let Reduced { values: largest, winners: sums } = self.reduce_groups(&statistics, Second::Sums)?;
        let (keys, lanes) = (self.keys_of(groups)?, lanes_for(dtype, width));
        let mut launch = Launch::new(wgsl!("softmax"), lanes);
        launch
            .piece(wgsl!("shared/exponential"))
            .flag("LOG", log)
            .flag("OUTER", outer > 1)
            .parameter("width", width / lanes);
        launch
            .parameter("elements", groups.elements())
            .parameter("groups", groups.count())
            .words("keys", Some(keys.buffer()));
        launch.read("x", x, dtype).read("largest", &largest, dtype).read_as("sums", sums.as_ref(), dtype, lanes);
        self.produce(&mut launch, dtype, outer * groups.elements() * width)
    }
}
