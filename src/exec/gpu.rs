//! Engines on a GPU, and tensors to and from the caller's own buffers there.

use super::{Engine, Tensor};
use crate::dtype::DType;
use crate::error;
use crate::error::Result;
use crate::gpu::{Driver, Gpu, Placement};
use crate::shape::{Shape, product};
use std::any::Any;

/// Where a tensor's rows lie in a caller's buffer, as in a vertex buffer. A row is a slice of axis 0.
///
/// By default they lie end to end from the start of the buffer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    offset: u64,
    stride: Option<u64>,
}

impl Layout {
    /// Where the first row starts: a multiple of 4.
    pub fn byte_offset(self, offset: u64) -> Self {
        Self { offset, ..self }
    }

    /// How far each row starts from the one before: a multiple of 4. The bytes between rows are left alone.
    ///
    /// With a stride, the buffer needs the `STORAGE` usage in place of `COPY_SRC` or `COPY_DST`.
    pub fn byte_stride(self, stride: u64) -> Self {
        Self { stride: Some(stride), ..self }
    }

    fn place<'a>(self, buffer: &'a wgpu::Buffer, shape: &Shape, dtype: DType) -> Placement<'a> {
        let shape = shape.at_least_1d();
        let row_bytes = product(&shape[1..]).saturating_mul(dtype.size());
        Placement { buffer, offset: self.offset, stride: self.stride, rows: shape[0], row_bytes }
    }
}

impl Engine {
    /// An engine that computes on `device`, which others may go on using.
    ///
    /// It needs no optional feature, and only wgpu's default limits. An array larger than the device's limits allow is
    /// [`TooLarge`](crate::ErrorCode::TooLarge). It sets no callback, lets no error reach the caller's scopes, and never
    /// destroys the device. It has no float64 arithmetic.
    ///
    /// Ops are recorded, and submitted many at a time: at the latest by a read, a sync or a [`flush`](Self::flush).
    /// Natively, the futures of reads and syncs poll the device themselves, for up to a millisecond at a time.
    ///
    /// ```
    /// # pollster::block_on(async {
    /// let adapter = wgpu::Instance::default().request_adapter(&Default::default()).await?;
    /// let (device, queue) = adapter.request_device(&Default::default()).await?;
    /// let engine = strew::Engine::gpu(device, queue);
    /// let sums = engine.scatter(&[1f32, 2., 3.], &[1u32, 0, 1], Default::default())?;
    /// assert_eq!(sums.read::<f32>().await?, [2., 4.]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// # }).unwrap();
    /// ```
    pub fn gpu(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let limits = device.limits();
        Self::on_driver(Driver::new(device, queue, limits.max_storage_buffer_binding_size, limits.max_buffer_size))
    }

    /// Submits the work so far to the GPU, without waiting for it. It does nothing on the CPU.
    pub fn flush(&self) {
        self.gpu_backend().iter().for_each(|gpu| gpu.driver().flush());
    }

    /// Copies a tensor, on the GPU, from a `COPY_SRC` buffer of the engine's device.
    ///
    /// The copy is submitted at the call, so the buffer may be changed or destroyed afterwards.
    pub fn from_buffer(&self, buffer: &wgpu::Buffer, shape: &[usize], dtype: DType, layout: Layout) -> Result<Tensor> {
        self.op("fromBuffer", || {
            let (gpu, shape) = (self.expect_gpu()?, Shape::new(shape)?);
            self.check_fits(&shape, dtype)?;
            self.hold_foreign(gpu.copy_in(layout.place(buffer, &shape, dtype))?, shape, dtype)
        })
    }

    pub(crate) fn on_driver(driver: Driver) -> Self {
        Self::new(Gpu::new(driver), false)
    }

    pub(crate) fn gpu_backend(&self) -> Option<&Gpu> {
        let backend: &dyn Any = self.backend();
        backend.downcast_ref()
    }

    pub(crate) fn expect_gpu(&self) -> Result<&Gpu> {
        self.gpu_backend()
            .ok_or_else(|| error!(BadArgument, "this engine runs on wasm or a CPU, and has no GPU buffers"))
    }
}

impl Tensor {
    /// Submits a copy of the values into a `COPY_DST` buffer of the engine's device. With no stride, the bytes are padded
    /// with zeros to a multiple of 4.
    ///
    /// It returns before the GPU has run, so a fault that shows later is reported by [`Engine::sync`] alone.
    pub fn copy_to(&self, buffer: &wgpu::Buffer, layout: Layout) -> Result<()> {
        let place = layout.place(buffer, &self.shape, self.dtype);
        self.engine().op("copyTo", || self.engine().expect_gpu()?.copy_out(self.buffer()?, place))
    }
}
