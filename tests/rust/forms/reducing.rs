//! Calls of the ops that reduce.

use super::{BINARY, BOUNDS, cells, disguise, graph, index, offsets};
use crate::args::{Arg, dims, number, object, text};
use crate::array::Array;
use crate::calls::Call;
use crate::model;
use crate::spec::{Form, Spec, Start, is_statistic};
use strew::DType;
use strew::Number;
use strew::Reduce;

type Options = Vec<(&'static str, Arg)>;

/// The reduction of each slot's numbered members: the options for it, the values and the winners.
fn answer(spec: &Spec, shape: &[usize], slots: &[Vec<(usize, Number)>]) -> (Options, Array, Vec<i64>) {
    let mut options = vec![("reduce", text(spec.reduce))];
    let mut background = Array::floats(spec.dtype, shape, vec![model::default_fill(spec.reduce); slots.len()]);
    match spec.start {
        Start::Fill => {
            let fill = spec.values(&[]).values[0];
            options.push(("fill", Arg::Number(fill)));
            background.values.fill(fill);
        }
        Start::Base | Start::BaseWithoutSelf => {
            background = spec.values(shape);
            options.extend([
                ("base", Array::into_arg(background.clone())),
                ("includeSelf", Arg::Flag(spec.start == Start::Base)),
            ]);
        }
        _ => {}
    }
    // These integers wrap. `totals.rs` has the exact totals.
    let is_total = matches!(spec.reduce, Reduce::Sum | Reduce::Prod | Reduce::Mean);
    if is_total && !spec.dtype.is_float() && matches!(spec.start, Start::Default | Start::Fill) {
        options.push(("dtype", text(spec.dtype)));
    }
    if spec.ignores_nan {
        options.push(("nan", text("ignore")));
    }
    let reduce = |(members, &base): (&Vec<_>, &Number)| {
        model::reduce(spec, (spec.start == Start::Base).then_some(base), members).unwrap_or((base, -1))
    };
    let (values, winners): (Vec<_>, _) = slots.iter().zip(&background.values).map(reduce).unzip();
    (options, Array::new(spec.dtype, shape, values), winners)
}

fn slack(spec: &Spec) -> [f64; 2] {
    match spec.reduce {
        reduce if is_statistic(reduce) => [spec.slack(32 + spec.elements / 8); 2],
        Reduce::Mean => [0.0, spec.slack(3)],
        // The sign of a sum of zeros is the GPU's own affair.
        Reduce::Sum => [0.0, f64::MIN_POSITIVE],
        _ => [0.0; 2],
    }
}

pub fn scatter(spec: &Spec) -> Call {
    let Spec { outer, elements, groups, width, .. } = *spec;
    let bounds = if spec.form == Form::Segment { "error" } else { BOUNDS[spec.variant % 3] };
    let (mut keys, shape) = (spec.keys(), [outer, elements, width]);
    let sorted = (spec.form == Form::Segment).then(|| offsets(spec, &mut keys));
    let mut entries: Vec<_> = keys.iter().map(|&key| (key, disguise(spec, key, bounds))).collect();
    if spec.form == Form::Elements {
        let key = |[o, e, k]: [usize; 3]| keys[(e + 7 * k + o) % elements];
        entries = cells(shape).map(key).map(|key| (key, disguise(spec, key, bounds))).collect();
    }

    // The element form may be given more of src than it uses.
    let extra = usize::from(spec.form == Form::Elements && spec.variant % 2 == 1);
    let mut src = spec.values(&[outer, elements + extra, width + extra]);
    let mut slots = vec![Vec::new(); outer * groups * width];
    for (i, [o, e, k]) in cells(shape).enumerate() {
        if let (key, (_, false)) = entries[if spec.form == Form::Elements { i } else { e }] {
            slots[(o * groups + key) * width + k]
                .push((e, src.values[(o * (elements + extra) + e) * (width + extra) + k]));
        }
    }

    let result = [outer, groups, width];
    let (mut options, values, winners) = answer(spec, &result, &slots);
    let (given, has_winners) = (entries.iter().map(|(_, (entry, _))| *entry), spec.start == Start::Winners);
    let (op, index) = match spec.form {
        Form::Segment => (if has_winners { "segmentArg" } else { "segmentReduce" }, sorted.unwrap()),
        Form::Scatter => (if has_winners { "scatterArg" } else { "scatter" }, index(spec, &[elements], given)),
        Form::Elements => ("scatterElements", index(spec, &shape, given)),
        _ => {
            src.shape.remove(0);
            ("scatterND", index(spec, &[elements, 2], given.flat_map(|entry| [0, entry])))
        }
    };
    let has_base = matches!(spec.start, Start::Base | Start::BaseWithoutSelf);
    options.extend((spec.form != Form::Nd).then(|| ("axis", number(1))));
    if spec.form != Form::Segment {
        options.push(("bounds", text(bounds)));
        options.extend(
            (!has_base)
                .then(|| if spec.form == Form::Nd { ("shape", dims(&result)) } else { ("size", number(groups)) }),
        );
    }
    let expected =
        [values].into_iter().chain(has_winners.then(|| Array::integers(DType::Int32, &result, winners))).collect();
    Call { op, args: vec![Array::into_arg(src), index, object(options)], expected, slack: slack(spec) }
}

/// `variant / 4` is the operands: nodes alone, edges alone, or both with one weight, one for each head, or all columns.
pub fn aggregate(spec: &Spec) -> Call {
    let Spec { elements, groups, dtype, .. } = *spec;
    let (kind, combine) = (spec.variant / 4, BINARY[spec.variant % 4]);
    let heads = if spec.width.is_multiple_of(2) { 2 } else { 1 };
    let (width, depth, sources) = (spec.width, spec.width / heads, 1 + spec.below(groups + 1));
    let edge_row = [vec![], vec![heads, depth], vec![], vec![heads, 1], vec![heads, depth]][kind].clone();
    let (dst, src): (_, Vec<_>) = (spec.keys(), (0..elements).map(|_| spec.below(sources)).collect());

    // A heterogeneous graph is the same edges cut in three, with a second source type in the middle.
    let is_hetero = spec.form == Form::Hetero;
    let cuts = if is_hetero { vec![0, elements / 3, elements / 2, elements] } else { vec![0, elements] };
    let nodes = [spec.values(&[sources, heads, depth]), spec.values(&[sources, heads, depth])];
    let (mut slots, mut relations) = (vec![Vec::new(); groups * width], Vec::new());
    for (relation, ends) in cuts.windows(2).enumerate() {
        let shape = [&[ends[1] - ends[0]], &edge_row[..]].concat();
        let edge = if kind == 1 { spec.values(&shape) } else { spec.factors(&shape) };
        let has_edge = kind == 1 || kind > 1 && relation != 1;
        let edge_width = edge_row.iter().product::<usize>();
        for [_, e, k] in cells([1, shape[0], width]) {
            let (x, w) = (
                nodes[relation % 2].at(src[ends[0] + e] * width + k),
                edge.at(e * edge_width + k / (width / edge_width)),
            );
            let message = if kind == 1 {
                w
            } else if has_edge {
                model::binary(combine, x, w, dtype)
            } else {
                x
            };
            slots[dst[ends[0] + e] * width + k].push((ends[0] + e, Number::Float(message)));
        }
        let graph = graph(spec, &src[ends[0]..ends[1]], &dst[ends[0]..ends[1]], sources);
        relations.push((graph, has_edge.then_some(("edge", Array::into_arg(edge)))));
    }

    let result = [groups, heads, depth];
    let (mut options, values, winners) = answer(spec, &result, &slots);
    options.extend((kind > 1).then(|| ("combine", text(combine))));
    let has_winners = spec.start == Start::Winners;
    let relation_of = |edge: usize| cuts.partition_point(|&cut| cut <= edge) - 1;
    let origins: [&dyn Fn(usize) -> usize; 3] =
        [&|edge| edge - cuts[relation_of(edge)], &|edge| src[edge], &relation_of];
    let traced = |origin: &dyn Fn(usize) -> usize| {
        Array::integers(
            DType::Int32,
            &result,
            winners.iter().map(|&edge| if edge < 0 { -1 } else { origin(edge as usize) as i64 }),
        )
    };
    let expected = [values]
        .into_iter()
        .chain(origins.into_iter().take(if has_winners { 2 + usize::from(is_hetero) } else { 0 }).map(traced))
        .collect();

    let [a, b] = nodes.map(Array::into_arg);
    let (op, first, x) = if is_hetero {
        let relation = |(number, (graph, edge)): (usize, (Arg, Option<_>))| {
            object(
                [("graph", graph), ("srcType", text(["a", "b"][number % 2])), ("dstType", text("d"))]
                    .into_iter()
                    .chain(edge),
            )
        };
        let list = Arg::List(relations.into_iter().enumerate().map(relation).collect());
        (if has_winners { "aggregateHeteroArg" } else { "aggregateHetero" }, list, object(vec![("a", a), ("b", b)]))
    } else {
        let (graph, edge) = relations.remove(0);
        options.extend(edge);
        (if has_winners { "aggregateArg" } else { "aggregate" }, graph, a)
    };
    // A GPU's division is not exact, nor is the sign of its zeros.
    let slack = if kind > 1 { [0.0, spec.slack(3)] } else { slack(spec) };
    Call { op, args: vec![first, if kind == 1 { Arg::Absent } else { x }, object(options)], expected, slack }
}
