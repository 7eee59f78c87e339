//! Gradients of the reductions and of softmax. The groups come from an index, or are the whole axis.

use super::step::Step;
use crate::dtype::DType::Float32;
use crate::exec::term::Term;
use crate::ir::{Primitive, Reducing};
use crate::reduce::Reduce;

/// float32 `[1, groups, 1]`: the number of members of each group. `length` is that of the axis.
pub fn sizes(index: Term, length: usize) -> Term {
    match index.index() {
        Some(groups) => index.sheet.apply(Primitive::Tally, &[index]).view(&[1, groups.count(), 1]).cast(Float32),
        None => index.sheet.zeros(&[1, 1, 1]) + length as f64,
    }
}

/// The gradient of the members, or of the base. It only has to broadcast to their shape.
pub fn reduce<'a>(step: &Step<'a>, how: &Reducing, of_base: bool) -> Term<'a> {
    let (&Step { sheet, g, .. }, [x, index, base], y) = (step, step.given(), step.results[0]);
    let (length, has_self) = (x.shape()[1], how.include_self);
    let (spread, count) = (|values: Term<'a>| values.spread(index, 0.0), || sizes(index, length));
    let to_winners =
        |g, winners: Term<'a>| winners.spread(index, -1.0).eq(sheet.positions(length)).choose(spread(g), 0.0);

    match how.reduce {
        Reduce::Min | Reduce::Max => {
            let find = || {
                let of_members = Reducing { winners: true, include_self: false, ..*how };
                sheet.apply_for(1, Primitive::Reduce(of_members), &[x, index, sheet.absent(), sheet.absent()])
            };
            let winners = step.results.get(1).copied().unwrap_or_else(find);
            let base_wins = match has_self {
                true if how.ignore_nan => winners.lt(0.0).or(base.eq(y)),
                true => winners.lt(0.0).or(base.eq(y)).or(base.is_nan()),
                false if of_base => winners.lt(0.0),
                false => return to_winners(g, winners),
            };
            if of_base { base_wins.choose(g, 0.0) } else { to_winners(base_wins.choose(0.0, g), winners) }
        }
        // A base that is no member is only what an empty group keeps.
        reduce if of_base && (!has_self || reduce == Reduce::Replace) => count().eq(0.0).choose(g, 0.0),
        Reduce::Replace => to_winners(g, sheet.positions(length).fold(index, Reduce::Max, -1.0)),
        Reduce::Sum | Reduce::Mean => {
            let share = match (how.reduce, index.is_absent()) {
                (Reduce::Sum, _) => g,
                (_, true) => g / length as f64,
                (_, false) => g / if has_self { count() + 1.0 } else { count().max(1.0) },
            };
            if of_base { share } else { spread(share) }
        }
        Reduce::Prod => product(g, x, index, has_self.then_some(base), of_base),
        Reduce::Var | Reduce::Std => {
            let freedom = (count() - how.correction.0).max(0.0);
            let factor = g.over_or_zero(if how.reduce == Reduce::Std { freedom * y } else { freedom * 0.5 });
            // Far from zero, the rounding of a mean is large beside the spread. The second round takes it out.
            let centred = |x: Term<'a>| x - spread(x.fold(index, Reduce::Mean, 0.0));
            spread(factor).times_or_zero(centred(centred(x)))
        }
        Reduce::Logsumexp => {
            // Not `exp(x - y)`: far from zero, `y` has lost the digits that tell the members' shares.
            let top = x.detach().fold(index, Reduce::Max, 0.0);
            let parts = (x - spread(top.eq(f64::NEG_INFINITY).choose(0.0, top))).exp();
            spread(g.over_or_zero(parts.sum(index))).times_or_zero(parts)
        }
    }
}

/// Each member gets the product of the others. Zeros are kept apart, so that none is divided by.
fn product<'a>(g: Term<'a>, x: Term<'a>, index: Term<'a>, base: Option<Term<'a>>, of_base: bool) -> Term<'a> {
    // For each value: itself unless it is 0, whether it is 0, and itself if it is 0, which second derivatives need.
    let parts = |v: Term<'a>| [v.eq(0.0).choose(1.0, v), v.eq(0.0).cast(Float32), v.eq(0.0).choose(v, 0.0)];
    let [rest, zeros, zero] = parts(x);
    let mut all = [rest.fold(index, Reduce::Prod, 1.0) * g, zeros.sum(index), zero.sum(index)];
    if let Some([rest, zeros, zero]) = base.map(parts) {
        all = [all[0] * rest, all[1] + zeros, all[2] + zero];
    }
    let (own, all) = match base {
        Some(base) if of_base => (parts(base), all),
        _ => ([rest, zeros, zero], all.map(|total| total.spread(index, -1.0))),
    };
    let (share, other_zeros) = (all[0] / own[0], all[1] - own[1]);
    other_zeros.eq(0.0).choose(share, other_zeros.eq(1.0).choose((all[2] - own[2]).times_or_zero(share), 0.0))
}

/// `y` is the softmax, or with `log` its logarithm.
pub fn softmax<'a>(g: Term<'a>, y: Term<'a>, index: Term<'a>, log: bool) -> Term<'a> {
    let total = |values: Term<'a>| values.sum(index).spread(index, 0.0);
    if !log {
        return y * (g - total(g * y));
    }
    let shares = y.exp();
    // A group of only minus infinity has no shares at all.
    total(shares).eq(0.0).choose(0.0, g - shares * total(g))
}
