//! A number for each edge of a graph. The graphs that are derived from another are all made of such lists.

use crate::block::Block;
use crate::error::Result;

/// Which edges get a label. Padding never does. The values are masks, with one bit for loops and one for the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum Kept {
    All = 3,
    Loops = 2,
    AllButLoops = 1,
}

/// What an edge's label is, before `shift` is added.
#[derive(Clone, Copy, PartialEq)]
pub enum Label {
    Src,
    Dst,
    /// The edge's own number.
    Number,
    Zero,
}

/// An edge that is not kept gets -1.
#[derive(Clone, Copy)]
pub struct Labelling {
    pub kept: Kept,
    pub label: Label,
    pub shift: usize,
}

impl From<Label> for Labelling {
    fn from(label: Label) -> Self {
        Self { kept: Kept::All, label, shift: 0 }
    }
}

/// An edge is padding if either end is not below that side's number of `nodes`.
pub fn label_edges([src, dst]: [&[u32]; 2], nodes: [usize; 2], rule: Labelling) -> Result<Block> {
    let label = |(number, (&from, &to))| {
        let kind = if from == to { Kept::Loops } else { Kept::AllButLoops };
        let is_kept = ((from as usize) < nodes[0]) & ((to as usize) < nodes[1]) & (rule.kept as u8 & kind as u8 != 0);
        if is_kept { [from, to, number, 0][rule.label as usize] + rule.shift as u32 } else { u32::MAX }
    };
    Block::collect(src.len(), (0..).zip(src.iter().zip(dst)).map(label))
}
