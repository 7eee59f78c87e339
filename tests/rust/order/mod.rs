//! Sorts, counts, scans and neighbours: seeded calls against plain models, at sizes either side of every boundary.

mod counting;
mod draw;
mod neighbors;
mod sorting;

use crate::calls::{Call, check_all};
use crate::spec::runner;
use draw::Draw;
use strew::Engine;

type Form = fn(&Draw) -> Call;

const SORTING: [Form; 4] = [sorting::along, sorting::group_by, sorting::top_of_groups, sorting::quantiles];
const COUNTING: [Form; 5] = [counting::unique, counting::nonzero, counting::bincount, counting::scan, counting::scan];
const NEIGHBORS: [Form; 1] = [neighbors::nearest];

/// Makes `cases` calls of at most about `budget` elements. Each engine must agree with the model, and with the first.
fn agree(engines: &[Engine], is_gpu: bool, forms: &[Form], cases: u32, budget: usize) {
    for seed in 0..runner(cases).config().cases as usize {
        let call = forms[seed % forms.len()](&Draw::new(seed as u64, budget, is_gpu));
        let results: Vec<_> = engines.iter().map(|engine| call.run(engine)).collect();
        check_all(&results[0], &call.expected, call.slack[usize::from(is_gpu)])
            .and(results.iter().try_for_each(|result| check_all(result, &results[0], 0.0)))
            .unwrap_or_else(|why| panic!("{} with seed {seed}: {why}", call.op));
    }
    for engine in engines {
        pollster::block_on(engine.sync()).unwrap();
        assert_eq!(engine.memory().bytes, 0);
    }
}

tests! {
    fn sorts_agree_with_the_model() {
        agree(&[Engine::cpu()], false, &SORTING, 120, 70_000);
    }

    fn counts_and_scans_agree_with_the_model() {
        agree(&[Engine::cpu()], false, &COUNTING, 150, 70_000);
    }

    fn neighbors_agree_with_the_model() {
        agree(&[Engine::cpu()], false, &NEIGHBORS, 100, 1100);
    }
}

/// One call of each form, for a GPU.
#[cfg(target_arch = "wasm32")]
pub fn one_of_each() -> impl Iterator<Item = Call> {
    let forms = [&SORTING[..], &COUNTING, &NEIGHBORS].concat();
    forms.into_iter().zip(0..).map(|(form, seed)| form(&Draw::new(seed, 1100, true)))
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn threads_change_no_bit() {
    let engines = [1, 3].map(Engine::cpu_with_threads);
    agree(&engines, false, &[&SORTING[..], &COUNTING].concat(), 27, 270_000);
    agree(&engines, false, &NEIGHBORS, 8, 4200);
}

#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
#[test]
fn results_on_a_gpu_agree_with_the_model() {
    let engines = [crate::on_a_gpu::open().0];
    agree(&engines, true, &[&SORTING[..], &COUNTING].concat(), 45, 70_000);
    agree(&engines, true, &NEIGHBORS, 20, 1100);
}

/// From the centre of a ring, every box is as near as the nearest point. That is more loop rounds than lavapipe allows.
#[cfg(all(feature = "gpu", not(target_arch = "wasm32")))]
#[test]
fn a_search_that_is_cut_short_on_a_gpu_is_an_error() {
    use strew::{ErrorCode, Input, NearestOptions};

    let angles = (0..100_000).map(|at| at as f32 * std::f32::consts::TAU / 1e5);
    let ring: Vec<f32> = angles.flat_map(|angle| [angle.cos(), angle.sin()]).collect();
    let centres = [0f32; 130];
    let on = |engine: Engine| {
        let options = NearestOptions::default().queries(Input::from(&centres).shape(&[65, 2]));
        let found = engine.nearest(Input::from(&ring).shape(&[100_000, 2]), 1, options).unwrap();
        pollster::block_on(found.index.read::<i32>())
    };
    match on(crate::on_a_gpu::open().0) {
        Ok(index) => assert_eq!(index, on(Engine::cpu()).unwrap()),
        Err(error) => assert_eq!(error.code(), ErrorCode::TooLarge),
    }
}
