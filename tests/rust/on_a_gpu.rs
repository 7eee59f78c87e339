//! The native GPU driver, on whatever adapter there is: with no GPU, Mesa's lavapipe. These fail if there is none.
//! Every test that needs an adapter has `on_a_gpu` in its path, which is how `npm test` leaves it to `test:full`.

use crate::calls::check_all;
use crate::conformance::check_every_case;
use crate::forms::build;
use crate::spec::{Form, OTHERS, REDUCING, runner, specs};
use pollster::block_on;
use proptest::strategy::{Strategy, ValueTree};
use strew::{DType, Engine, ErrorCode, Input, Layout, Reduce, Tensor};
use wgpu::BufferUsages;

/// With the default limits. An error that strew let through would panic, as no handler is set.
pub fn open() -> (Engine, wgpu::Device) {
    let flags = wgpu::InstanceFlags::empty();
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        flags,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let adapter = block_on(instance.request_adapter(&Default::default())).expect("an adapter");
    let (device, queue) = block_on(adapter.request_device(&Default::default())).unwrap();
    (Engine::gpu(device.clone(), queue), device)
}

fn values<T: strew::Primitive>(tensor: strew::Result<Tensor>) -> Vec<T> {
    block_on(tensor.unwrap().read()).unwrap()
}

#[test]
fn every_conformance_case_passes() {
    check_every_case(&open().0, true);
}

#[test]
fn totals_are_exact_or_an_error() {
    crate::totals::check(&open().0);
}

fn agree_with_the_cpu(forms: &[Form], cases: u32) {
    let (gpu, cpu, mut runner) = (open().0, Engine::cpu(), runner(cases));
    let strategy = specs(forms, 40_000, true)
        .prop_filter("float64", |spec| spec.dtype != DType::Float64 || spec.reduce == Reduce::Replace);
    for _ in 0..runner.config().cases {
        let spec = strategy.new_tree(&mut runner).unwrap().current();
        let call = build(&spec);
        check_all(&call.run(&gpu), &call.run(&cpu), call.slack[1]).unwrap_or_else(|why| panic!("{spec:?}: {why}"));
    }
    block_on(gpu.sync()).unwrap();
    assert_eq!(gpu.memory().bytes, 0);
}

#[test]
fn scatters_and_segments_agree_with_the_cpu() {
    agree_with_the_cpu(&REDUCING[..4], 200);
}

#[test]
fn aggregates_agree_with_the_cpu() {
    agree_with_the_cpu(&REDUCING[4..], 80);
}

#[test]
fn other_ops_agree_with_the_cpu() {
    agree_with_the_cpu(&OTHERS, 160);
}

#[test]
fn formulas_agree_with_the_model() {
    crate::formulas::agree_with_the_model(&open().0, 120, 1..60_000);
}

/// In a tree and in tiles. The coordinates are whole numbers, so both round alike.
#[test]
fn neighbour_graphs_and_samples_agree_with_the_cpu() {
    for (count, width, radius) in [(20_000, 3, 6.5), (700, 9, 90.0)] {
        let points: Vec<_> =
            (0..count * width).map(|i| ((i as u32).pow(2).wrapping_mul(0x9e37_79b1) >> 25) as f32).collect();
        let batch: Vec<_> = (0..count as i32).map(|i| i / 15_000).collect();
        let [on_gpu, on_cpu] = [open().0, Engine::cpu()].map(|engine| {
            let points = engine.tensor(&points, &[count, width]).unwrap();
            let options = strew::NeighborGraphOptions::default().radius(radius).batch(&batch);
            let edges = block_on(engine.neighbor_graph(&points, options)).unwrap().edges().unwrap();
            [Ok(edges.src), Ok(edges.dst), engine.farthest(&points, 300, Default::default())].map(values::<i32>)
        });
        assert!(on_cpu[0].len() > count && on_gpu == on_cpu, "{width} dimensions");
    }
}

/// Groups either side of every window and block, at offsets that fit none, and hubs that need two and three levels.
#[test]
fn long_groups_are_folded_whole_and_in_order() {
    let (gpu, cpu) = (open().0, Engine::cpu());
    for (width, hub) in [(1, 70_000), (3, 50_000), (16, 150_000), (68, 40_000), (13, 20_000)] {
        let lengths = [3, 32, 33, 0, 31, 65, hub, 511, 513, 1, 2049, 1024, hub / 2 + 1, 40];
        let mut offsets = vec![0u32];
        lengths.iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
        let rows = offsets[lengths.len()] as usize;
        let x: Vec<i32> = (0..rows * width).map(|at| (at as i32).wrapping_mul(0x2545_f491) >> 26).collect();
        let on = |engine: &Engine| {
            let x = engine.tensor(&x, &[rows, width]).unwrap();
            let sums = values::<i32>(engine.segment_reduce(&x, &offsets, Default::default()));
            // Many values are equal, so the winners show the order.
            let winners = engine.segment_arg(&x, &offsets, strew::Extreme::Max, Default::default());
            (sums, values::<i32>(winners.map(|winners| winners.arg)))
        };
        assert!(on(&gpu) == on(&cpu), "width {width}");
    }
}

/// Each shape of tile, with and without vectors, whole and in stretches. The terms are small integers, so sums are exact.
#[test]
fn linear_is_right_for_every_tile() {
    let (gpu, cpu) = (open().0, Engine::cpu());
    let small = |count: usize| -> Vec<f32> { (0..count).map(|at| (at * at % 7) as f32 - 3.0).collect() };
    let widths = [(5, 7), (16, 12), (33, 30), (20, 64), (17, 131), (16, 132)];
    let many_rows = widths.map(|(inputs, outputs)| [33_001, inputs, outputs]);
    for [rows, inputs, outputs] in
        many_rows.into_iter().chain([[130, 1433, 16], [70, 260, 68], [3, 40_001, 2], [5, 0, 4]])
    {
        let (x, weight, bias) = (small(rows * inputs), small(outputs * inputs), small(outputs));
        let on = |engine: &Engine| {
            let (x, weight) = (Input::from(&x).shape(&[rows, inputs]), Input::from(&weight).shape(&[outputs, inputs]));
            let options = strew::LinearOptions::default().bias(&bias).activation(strew::Activation::Relu);
            values::<f32>(engine.linear(x, weight, options))
        };
        assert!(on(&gpu) == on(&cpu), "{rows} × {inputs} × {outputs}");
    }
}

#[test]
fn rows_go_to_and_from_a_callers_buffer() {
    let (engine, device) = open();
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 32, usage, mapped_at_creation: false });
    let (x, layout) =
        (engine.tensor(&[1u32, 2, 3, 4], &[2, 2]).unwrap(), Layout::default().byte_offset(4).byte_stride(16));
    x.copy_to(&buffer, layout).unwrap();
    assert_eq!(
        values::<u32>(engine.from_buffer(&buffer, &[8], DType::Uint32, Layout::default())),
        [0, 1, 2, 0, 0, 3, 4, 0]
    );
    assert_eq!(values::<u32>(engine.from_buffer(&buffer, &[2, 2], DType::Uint32, layout)), [1, 2, 3, 4]);
    assert_eq!(x.copy_to(&buffer, Layout::default()).unwrap_err().code(), ErrorCode::BadArgument);
    assert_eq!(Engine::cpu().index(&[1]).unwrap().copy_to(&buffer, layout).unwrap_err().code(), ErrorCode::BadArgument);

    buffer.destroy();
    x.copy_to(&buffer, layout).unwrap();
    assert_eq!(block_on(engine.sync()).unwrap_err().code(), ErrorCode::BadArgument);
    assert_eq!(values::<u32>(Ok(x)), [1, 2, 3, 4]);
}

#[test]
fn a_read_outlives_its_engine_and_a_lost_device_is_an_error() {
    let (engine, device) = open();
    let other = Engine::gpu(device.clone(), device.queue());
    let reading = other.gather(&[1f32, 2.], &[1u32], Default::default()).unwrap().read::<f32>();
    drop(other);
    assert_eq!(block_on(reading).unwrap(), [2.]);

    let x = engine.index(&[1, 2]).unwrap();
    device.destroy();
    for _ in 0..2 {
        assert_eq!(block_on(x.read::<i32>()).unwrap_err().code(), ErrorCode::DeviceLost);
        assert_eq!(block_on(engine.sync()).unwrap_err().code(), ErrorCode::DeviceLost);
    }
}
