//! Corners of the CPU kernels that seeded calls are too small to reach, and the bits that every target must share.

use strew::{Activation, AttendOptions, Bounds, EdgeOp, Engine, GraphInput, LinearOptions, Tensor};

/// Multiples of 1/16 from -2 to 2, so that short sums of their products are exact.
fn values(count: usize, seed: u32) -> Vec<f32> {
    (0..count as u32).map(|i| ((i + seed).wrapping_mul(2_654_435_761) >> 26) as f32 / 16.0 - 2.0).collect()
}

fn read(tensor: strew::Result<Tensor>) -> Vec<f32> {
    pollster::block_on(tensor.unwrap().read()).unwrap()
}

tests! {
    fn linear_takes_large_weights_a_slab_at_a_time() {
        let engine = Engine::cpu();
        for [rows, inputs, outputs] in [[6, 4099, 75], [1, 2048, 64], [5, 3, 44_003], [3, 0, 9]] {
            let (x, weight, bias) = (values(rows * inputs, 1), values(outputs * inputs, 7), values(outputs, 3));
            let expected = (0..rows * outputs).map(|slot| {
                let pairs = x[slot / outputs * inputs..][..inputs].iter().zip(&weight[slot % outputs * inputs..]);
                let sum = pairs.fold(bias[slot % outputs], |sum, (value, weight)| sum + value * weight);
                if sum < 0.0 { sum / 2.0 } else { sum }
            });
            let matrix = |values: &[f32], rows| engine.tensor(values, &[rows, inputs]).unwrap();
            let (x, weight) = (matrix(&x, rows), matrix(&weight, outputs));
            let options = LinearOptions::default().bias(&bias).activation(Activation::LeakyRelu(0.5));
            assert!(read(engine.linear(&x, &weight, options)).into_iter().eq(expected), "{rows} {inputs} {outputs}");
        }
    }

    /// The rows are long and many, so the edges are visited by destination once the graph has been sorted.
    fn edge_dots_are_the_same_before_and_after_a_graph_is_sorted() {
        let (engine, nodes, edges) = (Engine::cpu(), 17_000, 3001);
        let ends = |step: i32| (0..edges).map(|edge| if edge % 97 == step { -1 } else { edge * step % 700 * 24 }).collect::<Vec<_>>();
        let (src, dst, x) = (ends(11), ends(3), values(nodes * 64, 0));
        let dot = |slot: usize| {
            let half = |node: i32| &x[node as usize * 64 + slot % 2 * 32..][..32];
            let (from, to) = (src[slot / 2], dst[slot / 2]);
            if from < 0 || to < 0 { 0.0 } else { half(from).iter().zip(half(to)).map(|(a, b)| a * b).sum::<f32>() }
        };
        let expected: Vec<_> = (0..2 * edges as usize).map(dot).collect();
        let source = GraphInput::new(&src, &dst, nodes).bounds(Bounds::Skip);
        let (graph, x) = (engine.upload_graph(source).unwrap(), engine.tensor(&x, &[nodes, 2, 32]).unwrap());
        assert_eq!(read(engine.edge_apply(&graph, &x, &x, EdgeOp::Dot)), expected);
        engine.aggregate(&graph, &x, Default::default()).unwrap();
        assert_eq!(read(engine.edge_apply(&graph, &x, &x, EdgeOp::Dot)), expected);
    }

    fn short_rows_of_every_length_are_sorted_stably() {
        let engine = Engine::cpu();
        for (rows, length) in (1..=34).map(|length| (1 + length % 9, length)) {
            let x: Vec<_> = values(rows * length, 5).into_iter().map(f32::round).collect();
            let expected = x.chunks(length).flat_map(|row| {
                let mut places: Vec<_> = (0..length as i32).collect();
                places.sort_by_key(|&place| row[place as usize] as i32);
                places
            });
            let sorted = engine.sort(engine.tensor(&x, &[rows, length]).unwrap(), Default::default()).unwrap();
            assert!(pollster::block_on(sorted.arg.read::<i32>()).unwrap().into_iter().eq(expected), "{length}");
        }
    }

    /// Other tests check the values. This one runs natively and on wasm, and holds both to one checksum.
    fn float32_results_have_the_same_bits_on_every_target() {
        let engine = Engine::cpu();
        let ends = |step: u32| (0..500).map(|edge| edge * step % 50).collect::<Vec<u32>>();
        let graph = engine.graph(&ends(7), &ends(12), 50).unwrap();
        let x = engine.tensor(&values(50 * 3 * 21, 0), &[50, 3, 21]).unwrap();
        let x = engine.activate(&x, Activation::Tanh).unwrap();
        let scores = engine.edge_apply(&graph, &x, &x, EdgeOp::Dot).unwrap();
        let options = AttendOptions::default().edge(&scores).negative_slope(0.2).activation(Activation::Sigmoid);
        let results = [read(engine.attend(&graph, &x, options)), read(engine.edge_softmax(&graph, &scores))].concat();
        let checksum = results.iter().fold(0u32, |sum, value| sum.wrapping_mul(31).wrapping_add(value.to_bits()));
        assert_eq!(checksum, 440_448_754);
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn threads_share_an_unsorted_scatter() {
    use strew::{Reduce, ScatterOptions};

    let (elements, groups) = (200_003, 1001);
    // The last group stays empty.
    let index: Vec<u32> = (0..elements as u32).map(|element| element * 7919 % 1000).collect();
    let mut x = values(4 * elements, 0);
    // Zeros of both signs tie, and the first must win.
    x.iter_mut().step_by(4).for_each(|value| *value *= 0.0);
    let base = values(4 * groups, 5);
    let results = |engine: Engine| {
        let x = engine.tensor(&x, &[elements, 4]).unwrap();
        let base = engine.tensor(&base, &[groups, 4]).unwrap();
        [Reduce::Sum, Reduce::Mean, Reduce::Min, Reduce::Max].map(|reduce| {
            let options = || ScatterOptions::default().reduce(reduce);
            [options().size(groups).fill(9.0), options().base(&base)].map(|options| {
                read(engine.scatter(&x, &index, options)).into_iter().map(f32::to_bits).collect::<Vec<_>>()
            })
        })
    };
    assert!(results(Engine::cpu_with_threads(3)) == results(Engine::cpu_with_threads(1)));
}
