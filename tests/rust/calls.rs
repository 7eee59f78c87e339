//! Calls of ops, with their right answers, and the making of them on an engine.

use crate::args::{Arg, bytes_of};
use crate::array::Array;
use crate::dispatch::dispatch;
use strew::Engine;

pub struct Call {
    pub op: &'static str,
    pub args: Vec<Arg>,
    /// The result's tensors, in order.
    pub expected: Vec<Array>,
    /// As `Array::check` takes it: for the CPU against the model, and for a GPU against the CPU.
    pub slack: [f64; 2],
}

impl Call {
    /// The result, which must have the same bits three times: from host inputs, from resident ones, and from those
    /// again, with whatever was cached.
    pub fn run(&self, engine: &Engine) -> Vec<Array> {
        pollster::block_on(self.outcome(engine))
    }

    /// As `run`, for a browser, where nothing may block.
    pub async fn outcome(&self, engine: &Engine) -> Vec<Array> {
        let resident: Vec<_> = self.args.iter().map(|arg| arg.resident(engine).unwrap()).collect();
        let mut results = Vec::new();
        for args in [&self.args, &resident, &resident] {
            let mut result = Vec::new();
            for (_, part) in dispatch(engine, self.op, args).unwrap().unwrap() {
                result.push((part.dtype(), part.shape().to_vec(), bytes_of(&part).await.unwrap()));
            }
            results.push(result);
        }
        assert!(results.iter().all(|result| *result == results[0]), "a cached sort changed the bits");
        results[0].iter().map(|(dtype, shape, bytes)| Array::from_bytes(*dtype, shape, bytes)).collect()
    }
}

pub fn check_all(got: &[Array], expected: &[Array], slack: f64) -> Result<(), String> {
    assert_eq!(got.len(), expected.len());
    let check = |(part, (got, expected)): (usize, (&Array, &Array))| {
        got.check(expected, slack).map_err(|why| format!("result {part}: {why}"))
    };
    got.iter().zip(expected).enumerate().try_for_each(check)
}
