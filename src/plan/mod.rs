//! Work on indices in wasm memory: checking them, turning them into u32 positions, and sorting them into groups.

mod clouds;
mod integers;
mod labels;
mod offsets;
mod positions;
mod sort;

#[cfg(feature = "gpu")]
pub use clouds::describe_fall;
pub use clouds::{check_rising, check_sorted, cloud_ranges, describe_unsorted};
pub use integers::Integers;
pub use labels::{Kept, Label, Labelling, label_edges};
pub use offsets::{OffsetRule, check_offsets};
pub use positions::{Axis, Bounds, Checked, Layout, Subject, resolve};
pub use sort::{count_groups, keys_of, label_members, last_members, longest_group, order_by_key};

/// The first bad entry of an index or of offsets.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub position: usize,
    pub value: i64,
}
