//! The ops that find where values belong among sorted keys.

use super::args::{Input, Operand, share_dtype};
use super::choices::Side;
use super::dense::check_float32;
use super::options::{HistogramOptions, SearchSortedOptions};
use super::sort::check_real;
use crate::block::Block;
use crate::dtype::DType::{self, Float32, Int32};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::kernel::Source;
use crate::number::Number;
use crate::plan;
use crate::shape::Shape;

impl Engine {
    /// int32, in the shape of `values`: where each would go among the 1-d `keys`, which must be in the order of
    /// [`sort`](Self::sort).
    ///
    /// ```
    /// let places = strew::Engine::cpu().search_sorted(&[10i64, 20, 30], &[20i64, 99], Default::default())?;
    /// assert_eq!(pollster::block_on(places.read::<i32>())?, [1, 3]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn search_sorted<'a>(
        &self,
        keys: impl Into<Input<'a>>,
        values: impl Into<Input<'a>>,
        SearchSortedOptions(options): SearchSortedOptions,
    ) -> Result<Tensor> {
        self.op("searchSorted", || {
            let (mut keys, mut values) = (Operand::new(self, keys, "keys")?, Operand::new(self, values, "values")?);
            share_dtype(&mut [Some(&mut keys), Some(&mut values)])?;
            check_real(self, &keys)?;
            if keys.shape.len() != 1 {
                return Err(keys.misshapen(format_args!("must be 1-d")));
            }
            self.check_size(&values.shape, Int32)?;
            // A GPU would tell only later, and so would a scope.
            if keys.tensor().is_none() {
                plan::check_sorted(&*keys.block()?, keys.dtype())?;
            }
            let search = Primitive::Search { counts_equals: options.side == Some(Side::Right) };
            self.apply(search, &[keys.load(self)?.into(), values.load(self)?.into()])
        })
    }

    /// How many values lie in each of NumPy's equal bins over `range`, as int32. With `weights`, the sums of those.
    ///
    /// A bin has its lower edge, and the last also its upper one. NaN and values outside the range are in no bin.
    ///
    /// ```
    /// let counts = strew::Engine::cpu().histogram(&[0f32, 5., 10., 11.], 2, [0., 10.], Default::default())?;
    /// assert_eq!(pollster::block_on(counts.read::<i32>())?, [1, 2]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn histogram<'a>(
        &self,
        x: impl Into<Input<'a>>,
        bins: usize,
        range: [f64; 2],
        HistogramOptions(mut options): HistogramOptions<'a>,
    ) -> Result<Tensor> {
        self.op("histogram", || {
            let (x, weights) = (Operand::new(self, x, "x")?, Operand::option(self, &mut options.weights, "weights")?);
            check_real(self, &x)?;
            if let Some(weights) = &weights {
                check_float32(weights)?;
                weights.expect_shape(&x.shape)?;
            }
            ensure!(bins > 0, BadArgument, "bins is 0");
            let is_sound = range[0] <= range[1] && (range[1] - range[0]).is_finite();
            ensure!(is_sound, BadArgument, "range must be two finite numbers, the lesser first");
            let (dtype, count) = (if x.dtype().is_float() { x.dtype().widened() } else { x.dtype() }, x.shape.count());
            self.check_fits(&Shape::new(&[bins + 2])?, Int32)?;

            let args = [edges(self, bins, range, dtype)?.into(), x.load(self)?.converted(dtype)?.into()];
            // The first place is below the range, and the last is above it.
            let places = self.apply(Primitive::Search { counts_equals: true }, &args)?.as_skipping_index(bins + 2)?;
            self.compose(&|sheet| {
                let places = sheet.put((&places).into());
                let totals = match &weights {
                    Some(weights) => sheet.put(weights.load(self)?.view(&[1, count, 1]).into()).sum(places),
                    None => sheet.apply(Primitive::Tally, &[places]).view(&[1, bins + 2, 1]),
                };
                Ok(totals.slice(1, bins).view(&[bins]))
            })
        })
    }
}

/// The least value of each bin, and then the least that is past the last. Those too great for `dtype` are left out.
///
/// As in NumPy, the edges for float32 values are rounded to float32, so that 0.7 is in the bin that starts at 0.7.
fn edges(engine: &Engine, bins: usize, [low, high]: [f64; 2], dtype: DType) -> Result<Tensor> {
    let (low, high) = if low == high { (low - 0.5, high + 0.5) } else { (low, high) };
    let (size, step) = (dtype.size(), (high - low) / bins as f64);
    let least = if dtype.is_signed_integer() { -((1u64 << (8 * size - 1)) as f64) } else { 0.0 };
    let (mut block, mut count) = (Block::zeroed(bins + 1, size)?, 0);
    for slot in block.items_mut::<u8>().chunks_exact_mut(size) {
        let (is_last, edge) = (count == bins, (count as f64 * step + low).min(high));
        let number = match dtype {
            Float32 if is_last => (high as f32).next_up().into(),
            Float32 => (edge as f32).max(f32::MIN).into(),
            _ if dtype.is_float() => Number::Float(if is_last { high.next_up() } else { edge }),
            // Past 2⁵³ a float cannot add 1.
            _ if is_last && high >= least => match Number::Float(high.floor()).to_integer() {
                Some(last) => Number::Integer(last + 1),
                None => break,
            },
            _ => Number::Float(edge.ceil().max(least)),
        };
        let Some(element) = number.to_element(dtype) else { break };
        slot.copy_from_slice(&element.0[..size]);
        count += 1;
    }
    engine.copy_in(Source::Bytes(&block.items()[..count * size]), Shape::new(&[count])?, dtype)
}
