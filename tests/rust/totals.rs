//! Integer totals and divisors through the Rust API. `tests/faults/scenarios/totals.mjs` has every dtype and boundary.

use pollster::block_on;
use strew::{DType, Engine, ErrorCode, Primitive, ReduceOptions, Result, ScanOptions, Tensor};

fn read<T: Primitive>(outcome: Result<Tensor>) -> std::result::Result<Vec<T>, ErrorCode> {
    outcome.and_then(|tensor| block_on(tensor.read())).map_err(|error| error.code())
}

pub fn check(engine: &Engine) {
    let (plain, overflow) = (ReduceOptions::default, Err(ErrorCode::Arithmetic));
    let large = engine.upload(&[2_000_000_000, 2_000_000_001]).unwrap();
    assert_eq!(read(engine.scatter(&[200u8, 100, 7], &[0, 0, 1], Default::default())), Ok(vec![300, 7]));
    assert_eq!(read(engine.reduce(&[true, false, true], plain())), Ok(vec![2]));
    assert_eq!(read(engine.upload(&[7i16, 8]).unwrap().mean(plain())), Ok(vec![7.5f32]));
    assert_eq!(read::<i32>(large.sum(plain())), overflow);
    assert_eq!(read(large.sum(plain().dtype(DType::Int64))), Ok(vec![4_000_000_001i64]));
    assert_eq!(read(large.prod(plain().dtype(DType::Int64))), Ok(vec![4_000_000_002_000_000_000i64]));
    assert_eq!(read(large.sum(plain().dtype(DType::Int32))), Ok(vec![-294_967_295]));
    assert_eq!(read(engine.scan(&large, ScanOptions::default())), overflow);
    assert_eq!(read(engine.scan(&large, ScanOptions::default().exclusive(true))), Ok(vec![0, 2_000_000_000]));
    assert_eq!(read(large.modulo(&[2, 0])), overflow);
    assert_eq!(read(large.modulo(&[2, 2])), Ok(vec![0, 1]));
    drop(large);
    assert_eq!(engine.memory().bytes, 0);
}

tests! {
    fn totals_are_exact_or_an_error() {
        check(&Engine::cpu());
    }
}
