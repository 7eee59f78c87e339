//! Puts each step after those that it needs, and otherwise keeps the order of the calls, which the caller chose.

use crate::ir::{Program, Step};

pub fn by_need(program: &mut Program) {
    let makers = program.makers();
    let mut left = Vec::from_iter(program.steps.drain(..).map(Some));
    let mut waiting = Vec::from_iter((0..left.len()).rev());
    while let Some(&at) = waiting.last() {
        let count = waiting.len();
        let needed = left[at].iter().flat_map(Step::values).filter_map(|value| makers[value]);
        waiting.extend(needed.filter(|&maker| left[maker].is_some()));
        // The first operand's step goes first.
        waiting[count..].reverse();
        if waiting.len() == count {
            program.steps.extend(left[at].take());
            waiting.pop();
        }
    }
}
