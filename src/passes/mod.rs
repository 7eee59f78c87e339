//! Rewrites of a program into one that gives the same outputs with less work. Each is a pure function.

mod domains;
mod expand;
mod fuse;
mod hoist;
mod join;
mod order;
mod place;
mod rewrite;
mod rows;
mod simplify;
#[cfg(test)]
mod tests;

use crate::ir::Program;
use rewrite::rewrite;

/// All the passes, in order. A value keeps its number and its meaning, though the plan may no longer make it.
pub fn plan(program: &mut Program) {
    simplify::prune(program);
    rewrite(
        program,
        &[simplify::constants, expand::softmax, expand::spread, expand::on_base, hoist::to_nodes, hoist::past_sums],
    );
    simplify::prune(program);
    rewrite(program, &[join::aggregate, join::dots]);
    simplify::prune(program);
    join::epilogues(program);
    fuse::regions(program);
    order::by_need(program);
}
