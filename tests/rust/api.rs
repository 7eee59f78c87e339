//! What only a Rust caller can do, or do wrong.

use pollster::block_on;
use strew::*;

#[track_caller]
fn fails<T: std::fmt::Debug>(outcome: Result<T>, code: ErrorCode, message: &str) {
    let error = outcome.unwrap_err();
    assert_eq!((error.code(), error.to_string()), (code, message.into()));
}

tests! {
    fn handles_of_another_engine_are_refused() {
        let (engine, other) = (Engine::cpu(), Engine::cpu());
        let (x, graph) = (other.upload(&[1f32]).unwrap(), other.graph(&[0], &[0], 1).unwrap());
        let refused = |outcome: Result<Tensor>, what: &str| {
            fails(outcome, ErrorCode::BadArgument, &format!("{what} is a handle of another engine"));
        };
        refused(engine.gather(&x, &[0], Default::default()), "gather: x");
        refused(engine.scatter(&[1f32], &[0], ScatterOptions::default().base(&x)), "scatter: base");
        refused(engine.aggregate(&graph, &[1f32], Default::default()), "aggregate: graph");
        assert!(other.clone().aggregate(&graph, &x, Default::default()).is_ok());
    }

    fn the_largest_numbers_are_errors() {
        let (engine, most) = (Engine::cpu(), usize::MAX);
        let outcomes = [
            engine.tensor(&[1f32], &[most, most]),
            engine.tensor(&[1f32], &[1; 9]),
            engine.upload(&[1f32]).unwrap().reshape(&[most, 2]),
            engine.scatter(&[1f32], &[0], ScatterOptions::default().size(most)),
            engine.scatter_nd(&[1f32], &[0], Reduce::Sum, ScatterNdOptions::default().shape(&[most])),
            engine.scatter_softmax(&[1f32], &[0], ScatterSoftmaxOptions::default().size(most)),
            engine.segment_expand(&[1f32], &[0, 1], SegmentExpandOptions::default().size(most)),
            engine.arg_backward(&[1f32], &[0], most, Default::default()),
            engine.graph(&[0], &[0], (most, 1)).and_then(|graph| graph.in_degree()),
        ];
        for (at, outcome) in outcomes.into_iter().enumerate() {
            assert_eq!(outcome.unwrap_err().code(), ErrorCode::TooLarge, "call {at}");
        }
        let outcomes = [
            engine.gather(&[1f32], &[0], GatherOptions::default().axis(i64::MIN)),
            engine.gather_nd(&[1f32], &[0], GatherNdOptions::default().batch_dims(most)),
            engine.activate(&[1f32], Activation::LeakyRelu(f32::NAN)),
            engine.gather(Input::none(), &[0], Default::default()),
        ];
        for (at, outcome) in outcomes.into_iter().enumerate() {
            assert_eq!(outcome.unwrap_err().code(), ErrorCode::BadArgument, "call {at}");
        }
    }

    fn an_option_with_no_meaning_is_refused() {
        let outcome = Engine::cpu().scatter(&[1f32], &[0], ScatterOptions::default().base(&[0f32]).size(1));
        fails(outcome, ErrorCode::BadArgument, "scatter: option size is 1, but has no meaning with base");
    }

    fn a_read_converts_nothing() {
        let engine = Engine::cpu();
        let flags = engine.upload(Input::from(&[0u8, 7]).dtype(DType::Bool)).unwrap();
        assert_eq!(block_on(flags.read::<bool>()).unwrap(), [false, true]);
        assert_eq!(block_on(engine.upload(&[true, false]).unwrap().read::<u8>()).unwrap(), [1, 0]);
        let message = "read: the result is an array of int8, but dtype bool needs one of uint8";
        fails(block_on(flags.read::<i8>()), ErrorCode::BadArgument, message);
    }

    fn a_read_outlives_its_tensor_and_its_engine() {
        let reading = Engine::cpu().upload(&[1i64, 2]).unwrap().read::<i64>();
        assert_eq!(block_on(reading).unwrap(), [1, 2]);
    }

    fn a_graph_gives_its_parts_and_frees_them() {
        let engine = Engine::cpu();
        let read = |tensor: &Tensor| block_on(tensor.read::<i32>()).unwrap();
        let graph = engine.graph(&[0, 1, 1], &[1, 1, 0], 2).unwrap();
        assert_eq!(read(&graph.in_degree().unwrap()), [1, 2]);
        assert_eq!(read(&graph.reverse().unwrap().edges().unwrap().dst), [0, 1, 1]);
        let once = graph.with_self_loops().unwrap();
        let twice = once.graph.with_self_loops().unwrap();
        assert_eq!([read(&once.edge_map), read(&twice.edge_map)], [[0, 2, -1, 1], [0, 1, 2, 3]]);
        let outcome = engine.graph(&[0], &[0], (1, 1)).unwrap().with_self_loops();
        fails(outcome, ErrorCode::BadArgument, "withSelfLoops: the graph is bipartite");
        drop((graph, once, twice));
        assert_eq!(engine.memory().bytes, 0);
    }
}
