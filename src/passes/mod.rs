//! Rewrites of a program into one that gives the same outputs with less work. Each is a pure function.

mod join;
mod simplify;

use crate::ir::Program;

/// All the passes, in order. A value keeps its number and its meaning, though the plan may no longer make it.
pub fn plan(program: &mut Program) {
    simplify::share(program);
    simplify::prune(program);
    join::epilogues(program);
}
