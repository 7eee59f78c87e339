//! The kernels that rest on the sort.

use super::Gpu;
use crate::error;
use crate::error::Result;
use crate::kernel::*;

fn missing<T>() -> Result<T> {
    Err(error!(BackendUnavailable, "WebGPU has no kernel for this op"))
}

impl Ordering for Gpu {
    fn members(&self, _: &Groups, _: Option<Keys>) -> Result<Members> {
        missing()
    }
    fn first(&self, _: Keys, _: Runs, _: usize) -> Result<First> {
        missing()
    }
    fn quantile(&self, _: &Quantile) -> Result<Buffer> {
        missing()
    }
    fn distinct(&self, _: Keys, _: usize, _: usize) -> Result<Distinct> {
        missing()
    }
    fn nonzero(&self, _: &Buffer) -> Result<[Buffer; 2]> {
        missing()
    }
    fn tally(&self, _: &Positions) -> Result<Buffer> {
        missing()
    }
    fn scan(&self, _: &Scan) -> Result<Buffer> {
        missing()
    }
    fn clouds(&self, _: Batch, _: Batch) -> Result<Buffer> {
        missing()
    }
    fn nearest(&self, _: &Nearest) -> Result<[Buffer; 2]> {
        missing()
    }
}
