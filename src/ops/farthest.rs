//! Farthest-point sampling.

use super::args::{Input, Operand};
use super::nearest::Given;
use super::options::{FarthestOptions, refuse};
use crate::dtype::DType::Int32;
use crate::error::Result;
use crate::exec::{Engine, Tensor};
use crate::ir::Primitive;
use crate::plan::{Bounds, Layout};
use crate::pointwise::Unary;
use crate::reduce::Reduce;
use crate::shape::Shape;

impl Engine {
    /// Farthest-point sampling of float32 points `[n, d]`: int32 `[count]`, in the order chosen.
    ///
    /// It starts at the first point, never takes one twice, and takes the lower number among equals. A point that is not
    /// finite is never taken. With `batch` it gives `[size, count]`. -1 pads a cloud that runs out.
    ///
    /// ```
    /// let points = strew::Input::from(&[0f32, 1., 9., 4.]).shape(&[4, 1]);
    /// let taken = strew::Engine::cpu().farthest(points, 3, Default::default())?;
    /// assert_eq!(pollster::block_on(taken.read::<i32>())?, [0, 2, 3]);
    /// # strew::Result::Ok(())
    /// ```
    pub fn farthest<'a>(
        &self,
        points: impl Into<Input<'a>>,
        count: usize,
        FarthestOptions(mut options): FarthestOptions<'a>,
    ) -> Result<Tensor> {
        self.op("farthest", || {
            let points = Given::new(self, Operand::new(self, points, "points")?, options.batch.take(), "batch")?;
            let (mut shape, mut clouds, mut ranges) = (Shape::new(&[count])?, None, None);
            if let Some(batch) = &points.batch {
                shape = shape.insert(0, batch.size_or_implied(options.size, Bounds::Error)?)?;
                self.check_size(&shape, Int32)?;
                let numbers =
                    batch.resolve(self, Layout::plain(batch.shape[0], shape[0], Bounds::Error))?.list(self)?;
                clouds = Some(numbers.ranges_in("batch", &numbers, "batch")?);
                ranges = Some(self.numbered(Shape::new(&shape[..1])?)?.ranges_in("batch", &numbers, "batch")?);
            } else {
                refuse("size", options.size, "without batch")?;
            }
            let args = [near_unit_size(points.values.load(self)?.detach())?.into(), clouds.into(), ranges.into()];
            Ok(self.apply(Primitive::Farthest { count }, &args)?.with_shape(shape))
        })
    }
}

/// Scales points by a power of two, if most are so large or small that the squares of their distances would not fit.
fn near_unit_size(points: Tensor) -> Result<Tensor> {
    const SCALE: f64 = (1u128 << 64) as f64;
    points.engine().compose(&|sheet| {
        let sizes = sheet.put(points.around(1).into()).abs().fold(sheet.absent(), Reduce::Max, 0.0);
        let logs = sizes.gt(0.0).and(sizes.is_finite()).choose(sizes, 1.0).max(1e-37).map(Unary::Log);
        let usual = logs.view(&[1, points.shape[0], 1]).fold(sheet.absent(), Reduce::Mean, 0.0).view(&[]);
        Ok(sheet.put((&points).into()) * usual.gt(25.0).choose(1.0 / SCALE, usual.lt(-25.0).choose(SCALE, 1.0)))
    })
}
