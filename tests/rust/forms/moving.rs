//! Calls of the ops that give a result for each element.

use super::{BINARY, BOUNDS, cells, disguise, graph, index, offsets, plain_index};
use crate::args::{Arg, number, object, text};
use crate::array::Array;
use crate::calls::Call;
use crate::model;
use crate::spec::{Form, Spec};
use strew::Number;

pub fn gather(spec: &Spec) -> Call {
    let Spec { outer, elements, groups, width, .. } = *spec;
    let (x, mut keys, shape) = (spec.values(&[outer, groups, width]), spec.keys(), [outer, elements, width]);
    let bounds = if spec.form == Form::Expand { "error" } else { BOUNDS[spec.variant % 3] };
    let op = if spec.form == Form::Expand {
        "segmentExpand"
    } else {
        ["gather", "gatherElements", "gatherND"][spec.variant / 3 % 3]
    };
    let sorted = (spec.form == Form::Expand).then(|| offsets(spec, &mut keys));
    let mut options = vec![if op == "gatherND" { ("batchDims", number(1)) } else { ("axis", number(1)) }];
    options.push(if sorted.is_some() { ("size", number(elements)) } else { ("bounds", text(bounds)) });
    let mut fill = Number::Integer(0);
    if bounds == "skip" && !spec.dtype.is_complex() {
        fill = spec.values(&[]).values[0];
        options.push(("fill", Arg::Number(fill)));
    }

    // An entry for each element, each row, or each row of each outer slice.
    let [by_outer, by_column] = [op == "gatherElements" || op == "gatherND", op == "gatherElements"];
    let spread = [if by_outer { outer } else { 1 }, elements, if by_column { width } else { 1 }];
    let entry = |[o, e, k]: [usize; 3]| keys[(e + o + 3 * k) % elements];
    let entries: Vec<_> = cells(spread).map(entry).map(|key| (key, disguise(spec, key, bounds))).collect();
    let picked = |[o, e, k]: [usize; 3]| match entries[(o % spread[0] * elements + e) * spread[2] + k % spread[2]] {
        (_, (_, true)) => fill,
        (key, _) => x.values[(o * groups + key) * width + k],
    };
    let expected = vec![Array::new(spec.dtype, &shape, cells(shape).map(picked))];
    let given = sorted.unwrap_or_else(|| {
        index(spec, if by_outer { &spread } else { &spread[1..2] }, entries.iter().map(|(_, (entry, _))| *entry))
    });
    Call { op, args: vec![Array::into_arg(x), given, object(options)], expected, slack: [0.0; 2] }
}

pub fn softmax(spec: &Spec) -> Call {
    let Spec { outer, elements, groups, width, .. } = *spec;
    let (log, is_segment, shape) = (spec.variant % 2 == 1, spec.variant % 4 < 2, [outer, elements, width]);
    let (mut x, mut keys) = (spec.values(&shape), spec.keys());
    x.values.iter_mut().filter(|_| spec.below(5) == 0).for_each(|score| *score = Number::Float(f64::NEG_INFINITY));
    let mut options = vec![("axis", number(1)), ("log", Arg::Flag(log))];
    options.extend((!is_segment).then(|| ("size", number(groups))));
    let (op, given) = if is_segment {
        ("segmentSoftmax", offsets(spec, &mut keys))
    } else {
        ("scatterSoftmax", plain_index(spec, &keys))
    };

    let slot = |[o, e, k]: [usize; 3]| (o * groups + keys[e]) * width + k;
    let mut slots = vec![Vec::new(); outer * groups * width];
    cells(shape).enumerate().for_each(|(i, cell)| slots[slot(cell)].push(x.at(i)));
    let totals: Vec<_> = slots.iter().map(|scores| model::logsumexp(scores)).collect();
    let logs = cells(shape)
        .enumerate()
        .map(|(i, cell)| if x.at(i).is_finite() { x.at(i) - totals[slot(cell)] } else { x.at(i) });
    let expected = vec![Array::floats(spec.dtype, &shape, logs.map(|y| if log { y } else { y.exp() }))];
    Call {
        op,
        args: vec![Array::into_arg(x), given, object(options)],
        expected,
        slack: [spec.slack(32 + elements / 8); 2],
    }
}

pub fn edge_apply(spec: &Spec) -> Call {
    let Spec { elements, groups, width, dtype, .. } = *spec;
    let (op, sources) = (*BINARY.get(spec.variant % 5).unwrap_or(&"dot"), 1 + spec.below(groups + 1));
    let (a, b) = (spec.values(&[sources, width]), spec.factors(&[groups, width]));
    let (dst, src): (_, Vec<_>) = (spec.keys(), (0..elements).map(|_| spec.below(sources)).collect());
    let pair = |op, e: usize, k: usize| model::binary(op, a.at(src[e] * width + k), b.at(dst[e] * width + k), dtype);
    let (expected, slack) = if op == "dot" {
        (
            Array::floats(dtype, &[elements], (0..elements).map(|e| (0..width).map(|k| pair("mul", e, k)).sum())),
            spec.slack(8 + 8 * width),
        )
    } else {
        (Array::floats(dtype, &[elements, width], cells([1, elements, width]).map(|[_, e, k]| pair(op, e, k))), 0.0)
    };
    let args =
        vec![graph(spec, &src, &dst, sources), Array::into_arg(a), Array::into_arg(b), object(vec![("op", text(op))])];
    Call { op: "edgeApply", args, expected: vec![expected], slack: [slack, spec.slack(3)] }
}
