//! Checked indices. A check is never put off, so that on the CPU a bad entry fails the call that passed it.

use super::padding::Padding;
use super::{Engine, Tensor};
use crate::dtype::DType;
use crate::error::Result;
use crate::ir::Type;
use crate::kernel::{Batch, Buffer, Groups, Lazy, Origin, Positions, Sources};
use crate::plan::{Bounds, Checked, Integers, Layout, OffsetRule, Subject};
use crate::shape::Shape;
use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

/// How many different uses of one index tensor are remembered.
const USES: usize = 4;

/// Puts each of some elements in a group, or skips it. A clone shares what has been worked out, such as the sort.
#[derive(Clone)]
pub(crate) struct Index {
    pub(super) grouping: Rc<Grouping>,
    /// Which of the elements are padding.
    pub padding: Option<Rc<Padding>>,
}

pub(super) struct Grouping {
    groups: Groups,
    sources: OnceCell<Sources>,
    sizes: Lazy<Buffer>,
    /// The id of groups that skip the same elements: its own, or those of the other end of its graph.
    pub(super) skips_like: Cell<usize>,
    /// The host's copy of the keys, until the back end has been shown it.
    unseen: Cell<Option<Checked>>,
}

impl Index {
    pub(super) fn new(groups: Groups, on_host: Option<Checked>) -> Self {
        let (sources, sizes) = Default::default();
        let skips_like = Cell::new(groups.id());
        Self {
            grouping: Rc::new(Grouping { groups, sources, sizes, skips_like, unseen: Cell::new(on_host) }),
            padding: None,
        }
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.grouping.groups.count()
    }

    /// Skipped ones included.
    pub fn elements(&self) -> usize {
        self.grouping.groups.elements()
    }

    /// Whether an element may be in no group.
    pub fn skips(&self) -> bool {
        self.grouping.groups.skipping_keys().is_some()
    }

    pub fn kind(&self) -> Type {
        let shape = Shape::new(&[self.elements()]).expect("the length of an array");
        let is_keys = matches!(self.grouping.groups.origin(), Origin::Keys(_));
        let skips = self.skips().then(|| self.grouping.skips_like.get());
        Type { shape, dtype: DType::Uint32, groups: Some(self.count()), is_keys, skips }
    }

    /// The int32 list that it was made of: the offsets of segments, or else each element's group. A skipped element has
    /// the number of groups.
    pub fn list(&self, engine: &Engine) -> Result<Tensor> {
        engine.hold_int32(self.buffer().clone())
    }

    pub(super) fn buffer(&self) -> &Buffer {
        self.grouping.groups.as_ref()
    }

    /// The keys of an index that was made of keys.
    pub(super) fn positions(&self) -> &Positions {
        self.grouping.groups.positions()
    }

    /// For a kernel that works group by group.
    pub(super) fn groups(&self, engine: &Engine) -> &Groups {
        if let Some(keys) = self.grouping.unseen.take() {
            engine.backend().study(&self.grouping.groups, keys.block().items());
        }
        &self.grouping.groups
    }

    /// Each element's group.
    pub(super) fn keys(&self, engine: &Engine) -> Result<Positions> {
        match self.grouping.groups.origin() {
            Origin::Keys(keys) => Ok(keys.clone()),
            Origin::Offsets(_) => engine.backend().keys(&self.grouping.groups),
        }
    }

    /// For a kernel that reads a row for each element.
    pub(super) fn sources(&self) -> &Sources {
        self.grouping.sources.get_or_init(|| Sources::new(self.positions().clone()))
    }

    /// The int32 size of each group.
    pub(super) fn sizes(&self, engine: &Engine) -> Result<Buffer> {
        self.grouping.sizes.get(|| engine.backend().tally(&self.keys(engine)?))
    }
}

#[derive(PartialEq)]
enum Use {
    Index(Layout),
    Offsets(OffsetRule),
}

/// What is remembered with a tensor that has served as an index.
#[derive(Default)]
pub(super) struct Learned {
    /// If the tensor lists one end of each edge of a graph, the graph's own index of that end.
    pub ends: OnceCell<Rc<Grouping>>,
    /// Latest first.
    uses: RefCell<Vec<(Use, Rc<Grouping>)>>,
}

impl Tensor {
    pub(crate) fn as_index(&self, layout: Layout, subject: &Subject) -> Result<Index> {
        let fits = |ends: &&Rc<Grouping>| {
            let keys = ends.groups.positions();
            layout.is_plain()
                && (layout.count(), layout.limit) == (keys.count(), keys.limit())
                && (!keys.skips() || layout.bounds.may_skip())
        };
        let grouping = match self.storage.learned.ends.get().filter(fits) {
            Some(ends) => ends.clone(),
            None => self.learn(Use::Index(layout), subject)?,
        };
        let padding = self.padding.clone().filter(|padding| padding.dims(grouping.groups.elements()).is_some());
        Ok(Index { grouping, padding })
    }

    /// As a plain index, in which an entry outside `0..limit` is skipped.
    pub(crate) fn as_skipping_index(&self, limit: usize) -> Result<Index> {
        self.as_index(Layout::plain(self.shape.count(), limit, Bounds::Skip), &"".into())
    }

    /// The segments that these offsets cut `total` elements into.
    pub(crate) fn as_offsets(&self, total: usize) -> Result<Index> {
        let rule = OffsetRule { count: self.shape.count(), total };
        Ok(Index { grouping: self.learn(Use::Offsets(rule), &"".into())?, padding: None })
    }

    /// For each entry, where the entries of `batch` that equal it start and end. It checks that neither falls. Errors
    /// call them `name` and `batch_name`.
    pub(crate) fn ranges_in(&self, name: &'static str, batch: &Self, batch_name: &'static str) -> Result<Self> {
        let all = Batch { numbers: batch.buffer()?, dtype: batch.dtype, name: batch_name };
        let asking = Batch { numbers: self.buffer()?, dtype: self.dtype, name };
        self.engine().hold_int32(self.engine().backend().clouds(all, asking)?)
    }

    fn learn(&self, purpose: Use, subject: &Subject) -> Result<Rc<Grouping>> {
        let (backend, values) = (self.engine().backend(), self.buffer()?);
        let mut uses = self.storage.learned.uses.borrow_mut();
        let known = uses.iter().position(|(known, _)| *known == purpose).map(|at| uses.remove(at).1);
        let grouping = match known.filter(|known| !known.groups.as_ref().has_failed()) {
            Some(known) => known,
            None => {
                let groups = match &purpose {
                    Use::Index(layout) => Groups::by_keys(backend.resolve(values, self.dtype, layout, subject)?),
                    Use::Offsets(rule) => backend.segments(values, self.dtype, *rule)?,
                };
                Index::new(groups, None).grouping
            }
        };
        uses.truncate(USES - 1);
        uses.insert(0, (purpose, grouping.clone()));
        Ok(grouping)
    }
}

impl Engine {
    /// An index that the host has checked.
    pub(crate) fn index_of(&self, checked: &Checked) -> Result<Index> {
        Ok(Index::new(Groups::by_keys(Positions::of(self.backend(), checked)?), None))
    }

    /// Checks offsets that are on the host.
    pub(crate) fn segments_of(&self, offsets: Integers, total: usize) -> Result<Index> {
        Ok(Index::new(Groups::of_host_offsets(self.backend(), offsets, total)?, None))
    }

    /// A list of int32 as positions, where an entry outside `0..limit` is skipped.
    pub(super) fn skipping(&self, list: &Buffer, limit: usize) -> Result<Positions> {
        self.backend().resolve(list, DType::Int32, &Layout::plain(list.size() / 4, limit, Bounds::Skip), &"".into())
    }
}
