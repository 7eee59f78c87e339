//! Tells the arrays that have a row for each edge from all others, by their number of rows.

use crate::ir::Program;
use rustc_hash::FxHashMap;

/// Rows of up to this many values take little room beside the edges' own ends.
pub const NARROW: usize = 4;

/// For the length of each index that has more elements than groups: 1, or 0 if it is also a number of such groups.
/// Those are a graph's nodes, which a batch divides among its graphs.
pub struct Edges(FxHashMap<usize, usize>);

impl Edges {
    pub fn of(program: &Program) -> Self {
        let sizes = program.types.iter().filter_map(|kind| Some((kind.shape.count(), kind.groups?)));
        let mut lengths = FxHashMap::default();
        for (elements, groups) in sizes.filter(|(elements, groups)| elements > groups) {
            lengths.insert(elements, lengths.get(&elements).copied().unwrap_or(1));
            lengths.insert(groups, 0);
        }
        Self(lengths)
    }

    /// Whether this many rows are one for each edge.
    pub fn are(&self, rows: usize) -> bool {
        self.0.get(&rows) == Some(&1)
    }
}
