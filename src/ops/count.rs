//! The ops that count: distinct keys, trues, and the entries of an index.

use super::args::{IndexOperand, Input, Operand};
use super::options::{BincountOptions, OneHotOptions};
use super::results::{Nonzero, Unique};
use super::sort::groups_of;
use crate::dtype::DType::{Bool, Float32, Int32};
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::plan::Layout;

impl Engine {
    /// The distinct integer or bool keys `[n]`, or rows of keys `[n, d]`, in ascending order.
    ///
    /// It waits for nothing, so the results have a row for each key, and `count` says how many are real.
    ///
    /// ```
    /// let found = strew::Engine::cpu().unique(&[7i32, -2, 7])?;
    /// assert_eq!(pollster::block_on(found.count.read::<i32>())?, [2]);
    /// assert_eq!(pollster::block_on(found.values.read::<i32>())?, [-2, 7, 0]);
    /// assert_eq!(pollster::block_on(found.inverse.read::<i32>())?, [1, 0, 1]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn unique<'a>(&self, keys: impl Into<Input<'a>>) -> Result<Unique> {
        self.op("unique", || {
            let mut keys = Operand::new(self, keys, "keys")?;
            let dtype = keys.settle(Int32);
            if !dtype.is_integer() && dtype != Bool {
                return Err(keys.mistyped(format_args!("must be of an integer dtype, or bool")));
            }
            let (rows, columns) = match *keys.shape {
                [rows] => (rows, 1),
                [rows, columns] => (rows, columns),
                _ => return Err(keys.misshapen(format_args!("must have shape [n] or [n, d]"))),
            };
            let rows = keys.load(self)?.view(&[rows, columns]);
            let [count, values, inverse, counts] = self.apply_each(Primitive::Distinct, &[rows.into()])?;
            Ok(Unique { count, values: values.with_shape(keys.shape), inverse, counts })
        })
    }

    /// The flat positions of the trues of a bool array, in order, and then -1 for each false.
    pub fn nonzero<'a>(&self, mask: impl Into<Input<'a>>) -> Result<Nonzero> {
        self.op("nonzero", || {
            let mut mask = Operand::new(self, mask, "mask")?;
            if mask.settle(Bool) != Bool {
                return Err(mask.mistyped(format_args!("must be bool")));
            }
            self.check_size(&mask.shape, Int32)?;
            let [count, index] = self.apply_each(Primitive::Nonzero, &[mask.load(self)?.into()])?;
            Ok(Nonzero { count, index })
        })
    }

    /// float32, with one more axis, of `size`: 1 at the place that each entry names, and 0 elsewhere.
    ///
    /// ```
    /// let rows = strew::Engine::cpu().one_hot(&[2, 0], 3, Default::default())?;
    /// assert_eq!(pollster::block_on(rows.read::<f32>())?, [0., 0., 1., 1., 0., 0.]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn one_hot<'a>(
        &self,
        index: impl Into<Input<'a>>,
        size: usize,
        OneHotOptions(options): OneHotOptions,
    ) -> Result<Tensor> {
        self.op("oneHot", || {
            let index = IndexOperand::new(self, index, "index")?;
            let (count, shape) = (index.shape.count(), index.shape.insert(index.shape.len(), size)?);
            self.check_size(&shape, Float32)?;
            let places = index.resolve(self, Layout::plain(count, size, options.bounds_rule()))?;
            self.compose(&|sheet| {
                let places = sheet.put((&places).into()).list().view(&[count, 1]).padded(places.padding.clone());
                Ok(places.eq(sheet.positions(size).view(&[size])).cast(Float32).view(&shape))
            })
        })
    }

    /// How many entries of a 1-d index name each group, as int32 `[size]`.
    pub fn bincount<'a>(
        &self,
        index: impl Into<Input<'a>>,
        BincountOptions(options): BincountOptions,
    ) -> Result<Tensor> {
        self.op("bincount", || {
            let groups = groups_of(self, &IndexOperand::new(self, index, "index")?, None, &options, 1)?;
            self.apply(Primitive::Tally, &[groups.into()])
        })
    }
}
