//! Decides which steps can run together, and which of their results are stored.
//!
//! Steps that pass rows straight to each other are in one *cluster*, and have one *level*. A step that needs another's
//! whole result is at a higher level. If a higher level reads a value row by row, that value is either stored, or worked
//! out again there. Wide per-edge values are worked out again, so that no array of edges × features is made.

use super::domains::{Edges, NARROW};
use super::rows::{Made, Sheet};
use crate::ir::{Primitive, Program, Step};
use crate::kernel::{RowOp, RowResult};

/// The most values in a row, and in a matrix, such that a few rows and the matrix stay in a cache.
const WIDEST: usize = 4096;
const LARGEST_MATRIX: usize = 1 << 16;
/// The most weight in a cluster. A step weighs 1. A computed array that it reads weighs far more, since all those of a
/// region must exist at once.
const HEAVIEST: usize = 200;
const ARRAY_WEIGHT: usize = 32;
/// The most work that is done again to spare an array, in passes over its widest term.
const MOST_REWORK: usize = 64;

/// What is known of a step that can be part of a region.
pub struct Place {
    pub rows: usize,
    /// The steps whose results it reads row by row, and which could be in its region.
    pub feeders: Vec<usize>,
    /// Whether it reduces the rows.
    pub is_end: bool,
    pub is_stored: bool,
    /// Another step of its cluster, or itself. See [`Places::cluster`].
    link: usize,
    weight: usize,
    /// The lowest and the highest level that reads it row by row.
    readers: Option<[usize; 2]>,
    width: usize,
    /// Whether it is made from whole arrays alone, as a gather is.
    is_source: bool,
    work: Work,
}

/// What it takes to work out a row, from arrays that are stored.
#[derive(Clone, Copy, Default)]
struct Work {
    /// About the number of values that are written.
    cost: usize,
    widest: usize,
    has_product: bool,
    /// The computed arrays that are read row by row, and the width of the widest.
    arrays: usize,
    widest_array: usize,
}

impl Work {
    fn include(&mut self, other: Self) {
        (self.cost, self.arrays) = (self.cost.saturating_add(other.cost), self.arrays.saturating_add(other.arrays));
        (self.widest, self.widest_array) = (self.widest.max(other.widest), self.widest_array.max(other.widest_array));
        self.has_product |= other.has_product;
    }

    fn of_array(width: usize) -> Self {
        Self { arrays: 1, widest_array: width, ..Self::default() }
    }
}

/// By step.
pub struct Places(pub Vec<Option<Place>>);

impl Places {
    pub fn of(program: &Program) -> Self {
        let (edges, makers, mut places, mut levels) =
            (Edges::of(program), program.makers(), Self(Vec::new()), Vec::new());
        for step in &program.steps {
            let level = places.add(program, step, &edges, &makers, &levels);
            levels.push(level);
        }
        program.outputs.iter().filter_map(|&output| makers[output]).for_each(|at| places.store(at));
        (0..levels.len()).for_each(|at| places.decide(at, levels[at], &edges));
        places
    }

    /// One step of this step's cluster, the same for all.
    pub fn cluster(&self, mut at: usize) -> usize {
        while self.get(at).link != at {
            at = self.get(at).link;
        }
        at
    }

    pub fn get(&self, at: usize) -> &Place {
        self.0[at].as_ref().expect("a step of a region")
    }

    fn get_mut(&mut self, at: usize) -> &mut Place {
        self.0[at].as_mut().expect("a step of a region")
    }

    fn store(&mut self, at: usize) {
        self.0[at].iter_mut().for_each(|place| place.is_stored = true);
    }

    /// The rows of a step's result, if it has a term.
    fn rows(&self, at: usize) -> Option<usize> {
        self.0[at].as_ref().filter(|place| !place.is_end).map(|place| place.rows)
    }

    /// Places the next step, and gives its level.
    fn add(
        &mut self,
        program: &Program,
        step: &Step,
        edges: &Edges,
        makers: &[Option<usize>],
        levels: &[usize],
    ) -> usize {
        // The rows that its operands come in are tried first, and of those the edges.
        let given = step.values().filter_map(|value| self.rows(makers[value]?));
        let mut choices = Vec::from_iter(given);
        if let Some(at) = choices.iter().position(|&rows| edges.are(rows)) {
            choices.swap(0, at);
        }
        let (inherited, shape) = (choices.len(), program.types[step.results[0]].shape);
        choices.extend((1..=shape.len()).map(|axes| shape[..axes].iter().product()).filter(|&rows: &usize| rows > 1));
        choices.push(1);
        let found = choices.iter().enumerate().find_map(|(choice, &rows)| {
            describe(program, step, rows, edges).filter(|(place, _)| choice < inherited || !place.is_end)
        });

        let (at, mut level, (mut place, sheet)) = (self.0.len(), 0, found.unzip());
        for (value, maker) in step.values().filter_map(|value| Some((value, makers[value]?))) {
            let is_by_row = sheet.as_ref().is_some_and(|sheet| !sheet.whole.contains(&value));
            match place.as_mut().filter(|_| is_by_row) {
                Some(place) if self.rows(maker) == Some(place.rows) => {
                    place.feeders.extend((!place.feeders.contains(&maker)).then_some(maker));
                    level = level.max(levels[maker]);
                }
                reader => {
                    if let Some(place) = reader {
                        let width = program.types[value].shape.count() / place.rows;
                        place.work.include(Work::of_array(width));
                        place.weight += if edges.are(place.rows) && width <= 2 * NARROW { 1 } else { ARRAY_WEIGHT };
                    }
                    self.store(maker);
                    level = level.max(levels[maker] + 1);
                }
            }
        }
        if let Some(place) = &mut place {
            let mut clusters = Vec::new();
            for cluster in place.feeders.iter().filter(|&&at| levels[at] == level).map(|&at| self.cluster(at)) {
                clusters.extend((!clusters.contains(&cluster)).then_some(cluster));
            }
            let weight = place.weight + clusters.iter().map(|&cluster| self.get(cluster).weight).sum::<usize>();
            if weight > HEAVIEST && !clusters.is_empty() {
                level += 1;
            } else {
                clusters.into_iter().for_each(|cluster| self.get_mut(cluster).link = at);
                place.weight = weight;
            }
            place.link = at;
            for &feeder in &place.feeders {
                let [low, high] = self.get_mut(feeder).readers.get_or_insert([level; 2]);
                (*low, *high) = (level.min(*low), level.max(*high));
            }
        }
        self.0.push(place);
        level
    }

    /// Stores a value that a higher level reads, unless it is better worked out there. Earlier ones have been decided.
    fn decide(&mut self, at: usize, level: usize, edges: &Edges) {
        let Some(place) = &self.0[at] else { return };
        let mut work = place.work;
        for feeder in place.feeders.iter().map(|&feeder| self.get(feeder)) {
            work.include(if feeder.is_stored { Work::of_array(feeder.width) } else { feeder.work });
        }
        let can_wait = place.readers.is_none_or(|[low, high]| {
            let is_cheap = work.cost <= MOST_REWORK * work.widest;
            let is_narrow = place.width <= NARROW || place.width <= 2 * NARROW && place.width < work.widest;
            // If the edges have a wide array anyway, one more is better than doing products twice.
            let spares_edges =
                edges.are(place.rows) && !is_narrow && !(work.has_product && work.widest_array >= place.width);
            // It is then still done once, and keeps no more arrays alive than it would itself.
            let only_moves = low == high && work.arrays <= 1 && work.widest <= place.width;
            high == level || place.is_source || is_cheap && (spares_edges || only_moves)
        });
        let place = self.get_mut(at);
        (place.work, place.is_stored) = (work, place.is_stored || !can_wait);
    }
}

/// `None` if the step does not work on these rows, or its own kernel does better.
fn describe(program: &Program, step: &Step, rows: usize, edges: &Edges) -> Option<(Place, Sheet)> {
    let is_dense =
        matches!(step.primitive, Primitive::Product { .. } | Primitive::LayerNorm { .. } | Primitive::Softmax { .. });
    (!is_dense || edges.are(rows)).then_some(())?;
    let mut sheet = Sheet::new(rows);
    let (made, terms, mut work) = (sheet.translate(program, step)?, &sheet.region.terms, Work::default());
    for term in terms {
        let matrix = if let RowOp::Product { depth, columns, .. } = term.op { Some([depth, columns]) } else { None };
        (term.width <= WIDEST && matrix.is_none_or(|[depth, columns]| depth * columns <= LARGEST_MATRIX))
            .then_some(())?;
        let cost = term.width * matrix.map_or(1, |[depth, _]| depth.div_ceil(16));
        work.include(Work { cost, widest: term.width, has_product: matrix.is_some(), ..Work::default() });
    }
    let (width, is_end) = match made {
        Made::Term(term) => (terms[term].width, false),
        // Narrow rows are small to store, and their own kernel needs no sort.
        Made::Result(RowResult::Groups { term, .. }) if terms[term].width <= NARROW => return None,
        Made::Result(RowResult::Outer([a, b])) if terms[a].width * terms[b].width > LARGEST_MATRIX => return None,
        Made::Result(_) => (0, true),
    };
    let (feeders, is_source) = (Vec::new(), sheet.by_row.is_empty());
    let place =
        Place { rows, feeders, is_end, is_stored: is_end, link: 0, weight: 1, readers: None, width, is_source, work };
    Some((place, sheet))
}
