//! Chooses how a fold is done, from plain facts about it. The choice changes its speed, and never its result.

use crate::cpu::long_sums::BLOCK;
use crate::cpu::messages::batch_rows;
use crate::cpu::touch::LINE;

/// The bytes in a vector.
const VECTOR: usize = 16;
/// About how many bytes of rows a task reads: few enough to stay in the second-level cache between passes.
const TASK_BYTES: usize = 64 << 10;
/// With a schedule a task costs the same at every width, so that the one that is kept with the groups serves them all.
const SCHEDULED_TASK: usize = 4096;
/// The most that a task costs.
const LONG_TASK: usize = 16_384;
/// The bytes in a row that the register kernel would need many passes for.
const WIDE_ROW: usize = 2048;
/// The most threads that share one unsorted slice. Each reads every key or fills a copy, so more would gain little.
const MOST_PARTS: usize = 8;
/// The members in a block of any fold but a float32 sum. It is cut only so that threads can share it.
pub const HUGE_GROUP: usize = 1 << 16;

/// Where the members of the groups lie.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Layout {
    /// Anywhere: a key names each element's group.
    #[default]
    Keys,
    /// As `Keys`, but some elements are in no group.
    KeysWithSkips,
    /// Side by side, between offsets.
    Segments,
    /// In one group, which may be folded in any fixed order.
    WholeAxis,
}

#[derive(Clone, Copy, Default)]
pub struct Facts {
    pub layout: Layout,
    pub elements: usize,
    pub groups: usize,
    pub outer: usize,
    /// Of a row of the result. It is not 0.
    pub row_bytes: usize,
    pub threads: usize,
    /// Whether each element names the row that it reads, as an edge does.
    pub has_sources: bool,
    /// Whether no fold has run on these groups yet. Groups that are used twice are likely to be used often.
    pub is_first_use: bool,
    /// Whether to do without the working arrays that are only there for speed.
    pub is_frugal: bool,
    /// Whether scattered rows of `x` are too far away to be in a cache.
    pub is_far: bool,
    pub suits_registers: bool,
    /// Whether it is a whole axis that `whole` folds.
    pub folds_wide: bool,
    pub divides: bool,
    pub has_winners: bool,
    /// Whether it is a min or max of plain rows, whose parts may be folded apart.
    pub is_plain_extreme: bool,
    /// Whether it is a float32 sum, which is taken in the blocks of `long_sums`.
    pub is_float32_sum: bool,
    /// Whether it is another fold that rounds, and a group has over `HUGE_GROUP` members.
    pub rounds_huge_group: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    /// Streams the elements into the output with no sort. Each of `parts` threads takes a range of the groups.
    Direct {
        parts: usize,
    },
    /// The same, but each thread takes a range of the elements, and folds it into a copy of the output.
    DirectInCopies {
        parts: usize,
    },
    Sorted(Plan),
}

/// How sorted groups are folded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plan {
    /// Whether the register kernel is used, and not the streaming one.
    pub uses_registers: bool,
    /// Whether groups are visited in order of length.
    pub is_scheduled: bool,
    /// The members plus the groups in a task.
    pub cost: usize,
    /// A group with more members is cut into blocks of this many. With `None`, none is.
    pub block: Option<usize>,
}

pub fn choose(facts: &Facts) -> Strategy {
    if !is_direct(facts) {
        return Strategy::Sorted(plan(facts));
    }
    // Parts repay reading the keys again only if folding a row costs more than reading a key.
    let is_parted = facts.outer == 1 && !facts.has_sources && facts.row_bytes >= VECTOR;
    let parts = if is_parted { facts.threads.min(MOST_PARTS) } else { 1 };
    let may_copy = facts.is_plain_extreme && facts.layout == Layout::Keys && !facts.is_frugal;
    if parts > 1 && may_copy && facts.groups <= facts.elements / (2 * parts) {
        Strategy::DirectInCopies { parts }
    } else {
        Strategy::Direct { parts }
    }
}

/// Folding unsorted elements saves the sort, but writes to scattered rows of the output. That is faster for narrow rows,
/// and for wider ones only the first time.
fn is_direct(facts: &Facts) -> bool {
    let Facts { layout, row_bytes, has_sources, is_first_use, .. } = *facts;
    let is_faster = match has_sources {
        true => is_first_use && row_bytes < VECTOR,
        false => row_bytes < LINE || is_first_use && (row_bytes == LINE || facts.threads == 1),
    };
    // A padding edge has no source row to read. Only sorted groups can be cut into blocks of `HUGE_GROUP`.
    let is_possible =
        (layout == Layout::Keys || layout == Layout::KeysWithSkips && !has_sources) && !facts.rounds_huge_group;
    is_possible && (is_faster || facts.is_frugal)
}

fn plan(facts: &Facts) -> Plan {
    let Facts { layout, row_bytes, .. } = *facts;
    let is_in_order = matches!(layout, Layout::Segments | Layout::WholeAxis);
    // The streaming kernel is the quicker for very wide rows that lie in order, and for a whole axis of narrow ones.
    let streams = is_in_order && row_bytes >= WIDE_ROW || facts.folds_wide;
    let uses_registers = facts.suits_registers && !facts.has_winners && !facts.is_frugal && !streams;
    // Visiting groups in order of length saves a mispredicted branch on each. That shows only where rows are narrower
    // than a vector and side by side; elsewhere memory sets the pace.
    let is_scheduled = uses_registers && is_in_order && row_bytes < VECTOR && !facts.is_first_use && facts.groups > 1;
    // Rows that are read once, by one thread, need not be cut to fit a cache.
    let is_read_once = facts.threads == 1 && !facts.is_far && row_bytes <= LINE && uses_registers && !facts.divides;
    let cost = if layout == Layout::WholeAxis {
        (TASK_BYTES / row_bytes).clamp(64, LONG_TASK)
    } else if is_scheduled {
        SCHEDULED_TASK
    } else if is_read_once {
        LONG_TASK
    } else {
        (TASK_BYTES / row_bytes).clamp(16, LONG_TASK)
    };
    let block = match (layout == Layout::WholeAxis, facts.is_float32_sum) {
        // A batch of a wide fold adds at most 31 values to the result, so eight of them add no more than a block does.
        (true, true) if facts.folds_wide => cost.min(8 * batch_rows(row_bytes)),
        (true, true) => cost.min(BLOCK),
        (true, false) => cost,
        // A schedule serves every fold, so with one they all cut the same groups.
        (false, is_sum) => {
            if is_sum || is_scheduled {
                BLOCK
            } else {
                HUGE_GROUP
            }
        }
    };
    // The exact min and max number their winners, and cannot combine blocks.
    Plan { uses_registers, is_scheduled, cost, block: (!facts.has_winners).then_some(block) }
}

#[cfg(test)]
mod tests {
    use super::Strategy::*;
    use super::*;

    /// A float32 scatter of a million rows into a thousand groups that have been used before, on one thread.
    fn sum(row_bytes: usize) -> Facts {
        let sizes = Facts { elements: 1 << 20, groups: 1000, outer: 1, row_bytes, threads: 1, ..Facts::default() };
        Facts { suits_registers: true, is_float32_sum: true, ..sizes }
    }

    fn max(row_bytes: usize) -> Facts {
        Facts { is_float32_sum: false, is_plain_extreme: true, ..sum(row_bytes) }
    }

    fn sorted(facts: Facts) -> Plan {
        let Sorted(plan) = choose(&facts) else { panic!("it is not sorted") };
        plan
    }

    #[test]
    fn wide_rows_are_sorted_once_their_groups_are_used_again() {
        assert_eq!(choose(&sum(4)), Direct { parts: 1 });
        assert_eq!(choose(&Facts { is_first_use: true, ..sum(256) }), Direct { parts: 1 });
        assert!(sorted(sum(256)).uses_registers);
        assert_eq!(choose(&Facts { is_frugal: true, ..sum(256) }), Direct { parts: 1 });
    }

    #[test]
    fn only_an_extreme_into_few_groups_is_folded_in_copies() {
        assert_eq!(choose(&Facts { threads: 4, ..max(16) }), DirectInCopies { parts: 4 });
        assert_eq!(choose(&Facts { threads: 4, groups: 1 << 19, ..max(16) }), Direct { parts: 4 });
        assert_eq!(choose(&Facts { threads: 4, layout: Layout::KeysWithSkips, ..max(16) }), Direct { parts: 4 });
        assert_eq!(choose(&Facts { threads: 64, ..sum(16) }), Direct { parts: MOST_PARTS });
    }

    #[test]
    fn padding_and_huge_products_are_sorted_even_when_memory_is_short() {
        let frugal = Facts { is_frugal: true, ..sum(4) };
        assert!(!sorted(Facts { layout: Layout::KeysWithSkips, has_sources: true, ..frugal }).uses_registers);
        assert_eq!(sorted(Facts { is_float32_sum: false, rounds_huge_group: true, ..frugal }).block, Some(HUGE_GROUP));
    }

    #[test]
    fn folds_that_share_a_schedule_share_their_tasks() {
        let plans = [sum(4), max(12)].map(|facts| sorted(Facts { layout: Layout::Segments, ..facts }));
        assert!(plans[0].is_scheduled && plans[0] == plans[1]);
    }

    #[test]
    fn the_blocks_of_a_sum_depend_on_its_shape_alone() {
        for (layout, row_bytes) in [(Layout::Segments, 4), (Layout::Segments, 4096), (Layout::WholeAxis, 64)] {
            let plain = Facts { layout, ..sum(row_bytes) };
            let other = Facts { threads: 8, is_first_use: true, is_frugal: true, is_far: true, ..plain };
            assert_eq!([sorted(plain).block, sorted(other).block], [Some(BLOCK); 2]);
        }
        assert_eq!(sorted(Facts { has_winners: true, ..max(256) }).block, None);
    }
}
