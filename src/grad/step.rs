//! What a rule is given.

use crate::exec::term::{Sheet, Term};
use crate::exec::{Arg, Tensor};

/// A primitive that has been applied, and the gradient that has come back to its float result.
pub struct Step<'a> {
    pub sheet: &'a Sheet,
    pub operands: Vec<Term<'a>>,
    pub results: Vec<Term<'a>>,
    pub g: Term<'a>,
}

impl<'a> Step<'a> {
    /// Of the arrays, only the gradient knows of padding, so that no other is cleared unasked.
    pub fn new(sheet: &'a Sheet, args: &[Arg], results: &[Tensor], mut g: Tensor) -> Self {
        g.padding = g.padding.take().or_else(|| results[0].padding.clone());
        let put = |mut arg: Arg| {
            if let Arg::Array(x) = &mut arg {
                x.padding = None;
            }
            sheet.put(arg)
        };
        let (operands, results) =
            (args.iter().cloned().map(put).collect(), results.iter().map(Arg::from).map(put).collect());
        Self { sheet, operands, results, g: sheet.put(g.into()) }
    }

    /// The first operands.
    pub fn given<const N: usize>(&self) -> [Term<'a>; N] {
        std::array::from_fn(|at| self.operands[at])
    }
}
