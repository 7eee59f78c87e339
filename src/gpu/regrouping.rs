//! A test of every shader that subtracts floats. WGSL lets a compiler regroup arithmetic, so that (a - b) - c becomes
//! a - (b + c). Each difference must go straight into a fence, as `shaders/shared/dtype.wgsl` explains.

use super::runtime::SOURCES;
use super::{Driver, Gpu};
use crate::dtype::DType::Float32;
use crate::kernel::*;
use crate::reduce::Reduce;
use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{BinaryOperator, Expression, ScalarKind, Statement, front};

/// The bodies of these come from the table of functions, and their results are stored or fenced by their callers.
const FORMULAS: [&str; 2] = ["combine", "activate"];

/// The number of float subtractions in a shader, all of which must be fenced.
fn count_differences(source: &str) -> usize {
    let module = front::wgsl::parse_str(source).unwrap();
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
    let mut count = 0;
    for (handle, function) in module.functions.iter() {
        let name = function.name.as_deref().unwrap();
        for (difference, expression) in function.expressions.iter().filter(|_| !FORMULAS.contains(&name)) {
            let kind = info[handle][difference].ty.inner_with(&module.types).scalar_kind();
            if matches!(expression, Expression::Binary { op: BinaryOperator::Subtract, .. })
                && kind == Some(ScalarKind::Float)
            {
                let is_its_fence = |statement: &Statement| {
                    matches!(statement, Statement::Call { function, arguments, .. } if *arguments == [difference]
                        && module.functions[*function].name.as_deref().unwrap().starts_with("fenced"))
                };
                assert!(function.body.iter().any(is_its_fence), "{name} subtracts floats with no fence");
                count += 1;
            }
        }
    }
    count
}

#[test]
fn every_difference_of_floats_is_fenced() {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let gpu = Gpu::new(Driver::new(device, queue, 1 << 20, 1 << 20));
    let x = &gpu.upload(Source::Bytes(&[0; 400])).unwrap();
    // SAFETY: they are all zeros.
    let zeros = unsafe { Positions::new(x.clone(), 100, false) };
    let (groups, sources) = (&Groups::by_keys(zeros.clone()), &Sources::new(zeros));
    for reduce in Reduce::all().iter().filter(|reduce| reduce.gpu_fold().is_some()) {
        gpu.reduce(&Grouped::rows(x, Float32, (*reduce).into(), groups, 1)).unwrap();
    }
    gpu.softmax(&Softmax { dtype: Float32, groups, outer: 1, width: 1, x, log: true }).unwrap();
    let (scores, epilogue) = (Some(x), Epilogue::default());
    gpu.attend(&Attention {
        groups,
        sources,
        x,
        heads: 1,
        channels: 1,
        source_scores: scores,
        target_scores: scores,
        edge_scores: scores,
        negative_slope: 0.2,
        epilogue,
    })
    .unwrap();
    gpu.driver().flush();
    assert!(SOURCES.take().iter().map(|source| count_differences(source)).sum::<usize>() > 20);
}

#[test]
#[should_panic(expected = "no fence")]
fn a_bare_difference_is_found() {
    count_differences("fn log_softmax(score: f32, top: f32, sum: f32) -> f32 { return (score - top) - log(sum); }");
}
