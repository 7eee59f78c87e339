//! Running sums, minima and maxima.

use super::args::{IndexOperand, Input, Operand};
use super::options::{ScanOptions, refuse};
use super::totals;
use crate::dtype::DType::{Float32, Float64, Int32, Int64};
use crate::ensure;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::reduce::Reduce;

impl Engine {
    /// The running sum, minimum or maximum along an axis, of float32 or int32, or on a CPU also float64 or int64.
    ///
    /// ```
    /// use strew::{Engine, ScanOptions};
    ///
    /// let sums = Engine::cpu().scan(&[1i32, 2, 3, 4], ScanOptions::default().offsets(&[0, 3, 4]))?;
    /// assert_eq!(pollster::block_on(sums.read::<i32>())?, [1, 3, 6, 4]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn scan<'a>(&self, x: impl Into<Input<'a>>, ScanOptions(mut options): ScanOptions<'a>) -> Result<Tensor> {
        self.op("scan", || {
            let (x, reduce) = (Operand::new(self, x, "x")?, options.reduce.unwrap_or(Reduce::Sum));
            let offsets = options.offsets.take().map(|offsets| IndexOperand::offsets(self, offsets)).transpose()?;
            if reduce != Reduce::Sum {
                ensure!(reduce.has_winner(), BadArgument, "reduce is \"{reduce}\", but must be sum, min or max");
                refuse("exclusive", options.exclusive, "unless reduce is sum")?;
            }
            match x.dtype() {
                Float32 | Int32 => {}
                Float64 | Int64 => self.check_formula(x.dtype())?,
                _ => return Err(x.mistyped(format_args!("must be float32, float64, int32 or int64; cast it first"))),
            }
            let exact = totals::exact_for(self, reduce, &x, &options, false)?;
            if let Some(exact) = exact {
                self.check_formula(exact.result)?;
                self.check_size(&x.shape, exact.result)?;
            }
            let axis = options.axis_of(&x.shape, "x")?;
            let segments = offsets.map(|offsets| offsets.segments(self, x.shape[axis])).transpose()?;
            let scanned =
                totals::scan(x.load(self)?.around(axis), segments, reduce, options.exclusive == Some(true), exact)?;
            Ok(scanned.with_shape(x.shape))
        })
    }
}
