//! The CPU back end against the scalar model.

use crate::calls::check_all;
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, runner, specs};
use proptest::test_runner::TestCaseError;
use strew::Engine;

fn agree_with_the_model(forms: &[Form], cases: u32) {
    let engine = Engine::cpu();
    let outcome = runner(cases).run(&specs(forms, 40_000, false), |spec| {
        let call = build(&spec);
        check_all(&call.run(&engine), &call.expected, call.slack[0]).map_err(TestCaseError::fail)
    });
    outcome.unwrap();
    assert_eq!(engine.memory().bytes, 0);
}

tests! {
    fn scatters_and_segments_agree_with_the_model() {
        agree_with_the_model(&REDUCING[..4], 1200);
    }

    fn aggregates_agree_with_the_model() {
        agree_with_the_model(&REDUCING[4..], 600);
    }

    fn other_ops_agree_with_the_model() {
        agree_with_the_model(&OTHERS, 600);
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn threads_change_no_bit() {
    use proptest::prelude::*;

    let [alone, two, four] = [1, 2, 4].map(Engine::cpu_with_threads);
    // Only large jobs are shared.
    let large = specs(&[&REDUCING[..], &OTHERS].concat(), 700_000, false)
        .prop_filter("large", |spec| spec.elements * spec.width * spec.outer > 400_000);
    let outcome = runner(60).run(&large, |spec| {
        let call = build(&spec);
        let expected = call.run(&alone);
        check_all(&expected, &call.expected, call.slack[0]).map_err(TestCaseError::fail)?;
        [&two, &four]
            .into_iter()
            .try_for_each(|engine| check_all(&call.run(engine), &expected, 0.0))
            .map_err(TestCaseError::fail)
    });
    outcome.unwrap();
}
