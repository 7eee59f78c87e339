//! What a generated call is like, and the seeded values that fill it.

use crate::array::Array;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::cell::Cell;
use strew::DType;
use strew::Number::{Float, Integer};
use strew::Reduce;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Scatter,
    Segment,
    Elements,
    Nd,
    Aggregate,
    Hetero,
    Gather,
    Expand,
    Softmax,
    EdgeApply,
    Linear,
    Elementwise,
    Activate,
    Cast,
}

use Form::*;
pub const REDUCING: [Form; 6] = [Scatter, Segment, Elements, Nd, Aggregate, Hetero];
pub const OTHERS: [Form; 8] = [Gather, Expand, Softmax, EdgeApply, Linear, Elementwise, Activate, Cast];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Start {
    Default,
    Fill,
    Base,
    BaseWithoutSelf,
    Winners,
}

pub const STARTS: [Start; 5] = [Start::Default, Start::Fill, Start::Base, Start::BaseWithoutSelf, Start::Winners];
/// Each form reads `variant` in its own way, and needs no more than this many.
pub const VARIANTS: usize = 20;

#[derive(Clone, Debug)]
pub struct Spec {
    pub form: Form,
    pub dtype: DType,
    pub reduce: Reduce,
    pub start: Start,
    pub ignores_nan: bool,
    pub variant: usize,
    pub elements: usize,
    pub groups: usize,
    /// Of every 100 elements, how many go to one group.
    pub hub: usize,
    pub width: usize,
    pub outer: usize,
    /// Whether floats are so short that their sums are exact in any order.
    pub is_coarse: bool,
    pub seed: Cell<u64>,
}

/// Either side of each vector, batch, chunk, workgroup, tile and block boundary.
const EDGES: [usize; 11] = [4, 16, 64, 128, 256, 512, 4096, 16_384, 32_768, 65_536, 131_072];

/// At most about `budget` elements of input.
pub fn specs(forms: &[Form], budget: usize, is_coarse: bool) -> impl Strategy<Value = Spec> + use<> {
    let size = || {
        prop_oneof![0..12usize, 0..700usize, (select(&EDGES[..]), 0..3usize).prop_map(|(edge, past)| edge - 1 + past)]
    };
    let dtype = prop_oneof![Just(DType::Float32), select(DType::all())];
    let kind = (select(forms.to_vec()), dtype, select(Reduce::all()), select(&STARTS[..]), any::<bool>(), 0..VARIANTS);
    let width = prop_oneof![1..=70usize, 1..=70usize, select(&[0, 1, 1, 2, 4, 16, 32, 64, 260][..])];
    let sizes = (size(), size(), select(&[0, 0, 90, 100][..]), width, select(&[1, 1, 1, 2, 5][..]), any::<u64>());
    (kind, sizes).prop_map(
        move |((form, dtype, reduce, start, ignores_nan, variant), (elements, groups, hub, width, outer, seed))| {
            let room = (budget / elements.max(groups).max(1)).max(1);
            let (width, outer) = (width.min(room), outer.min((room / width.max(1)).max(1)));
            let seed = Cell::new(seed);
            Spec {
                form,
                dtype,
                reduce,
                start,
                ignores_nan,
                variant,
                elements,
                groups,
                hub,
                width,
                outer,
                is_coarse,
                seed,
            }
            .made_valid()
        },
    )
}

/// The same cases on every run. `STREW_CASES` multiplies their number, where there is an environment. wasm32 differs
/// only in its vectors and its word size, so it runs a third of them.
pub fn runner(cases: u32) -> TestRunner {
    let usual = if cfg!(target_arch = "wasm32") { 1.0 / 3.0 } else { 1.0 };
    let cases =
        (f64::from(cases) * std::env::var("STREW_CASES").map_or(usual, |factor| factor.parse().unwrap())) as u32;
    let config = Config { cases, failure_persistence: None, max_shrink_iters: 200, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// The next number of splitmix64.
pub fn splitmix(state: &Cell<u64>) -> u64 {
    state.set(state.get().wrapping_add(0x9e37_79b9_7f4a_7c15));
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    mix(mix(mix(state.get(), 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
}

fn has_winner(reduce: Reduce) -> bool {
    matches!(reduce, Reduce::Min | Reduce::Max)
}

pub fn is_statistic(reduce: Reduce) -> bool {
    matches!(reduce, Reduce::Var | Reduce::Std | Reduce::Logsumexp)
}

fn takes(reduce: Reduce, dtype: DType) -> bool {
    match reduce {
        Reduce::Replace => true,
        Reduce::Mean => dtype.is_integer() || dtype.is_float(),
        _ if is_statistic(reduce) => dtype.is_float(),
        _ => !dtype.is_complex(),
    }
}

impl Spec {
    /// Swaps what the contract forbids for something near that it allows.
    pub fn made_valid(mut self) -> Self {
        let is_graph = matches!(self.form, Aggregate | Hetero);
        match self.form {
            Linear | Elementwise | Activate => self.dtype = DType::Float32,
            Aggregate | Hetero | Softmax | EdgeApply if !self.dtype.is_float() => self.dtype = DType::Float32,
            Cast if self.dtype.is_complex() => self.dtype = DType::Float32,
            _ => {}
        }
        if is_graph {
            self.reduce = Reduce::all()[self.reduce as usize % 4];
        }
        if !takes(self.reduce, self.dtype) {
            self.reduce = if self.dtype.is_complex() { Reduce::Replace } else { Reduce::Sum };
        }
        if OTHERS.contains(&self.form) {
            self.reduce = if matches!(self.form, Gather | Expand) { Reduce::Replace } else { Reduce::Sum };
        }
        let is_allowed = match self.start {
            Start::Winners => has_winner(self.reduce) && !matches!(self.form, Elements | Nd),
            Start::Base | Start::BaseWithoutSelf => {
                matches!(self.form, Scatter | Elements | Nd) && !is_statistic(self.reduce)
            }
            _ => !self.dtype.is_complex(),
        };
        self.start = if is_allowed { self.start } else { Start::Default };
        self.ignores_nan &= has_winner(self.reduce);
        self.outer = if is_graph || matches!(self.form, Nd | EdgeApply) { 1 } else { self.outer };
        self.groups = self.groups.max(usize::from(self.elements > 0));
        self
    }

    pub fn bits(&self) -> u64 {
        splitmix(&self.seed)
    }

    pub fn below(&self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// Each element's group.
    pub fn keys(&self) -> Vec<usize> {
        (0..self.elements)
            .map(|_| if self.below(100) < self.hub { self.groups / 2 } else { self.below(self.groups) })
            .collect()
    }

    /// Floats that are never zero, so that they can divide.
    pub fn factors(&self, shape: &[usize]) -> Array {
        Array::floats(
            self.dtype,
            shape,
            (0..shape.iter().product()).map(|_| [-2.0, -1.0, 0.5, 1.0, 2.0][self.below(5)]),
        )
    }

    /// Values that tell a right reduction from a wrong one.
    pub fn values(&self, shape: &[usize]) -> Array {
        let is_graph = matches!(self.form, Aggregate | Hetero);
        // Arithmetic on special values is the GPU's own affair.
        let has_specials =
            has_winner(self.reduce) && self.below(2) == 0 && !(is_graph && self.is_coarse && self.variant >= 4);
        let value = |_| match self.reduce {
            _ if self.dtype == DType::Bool => {
                Integer(((self.below(4) == 0) != matches!(self.reduce, Reduce::Prod | Reduce::Min)).into())
            }
            Reduce::Prod if self.dtype.is_integer() => Integer(self.bits() as i64 | 1),
            Reduce::Min | Reduce::Max if self.dtype.is_integer() => {
                Integer((self.below(5) as i64 - 2) << (31 * self.below(3) % (8 * self.dtype.size())))
            }
            _ if self.dtype.is_integer() => Integer(self.bits() as i64),
            Reduce::Prod => {
                Float(if self.below(self.elements / 8 + 1) == 0 { [0.5, 2.0] } else { [-1.0, 1.0] }[self.below(2)])
            }
            _ if has_specials && self.below(8) == 0 => {
                Float([f64::NAN, f64::INFINITY, f64::NEG_INFINITY, -0.0, 0.0][self.below(5)])
            }
            _ if self.is_coarse || has_winner(self.reduce) => Float((self.below(16) as f64 - 7.5) / 2.0),
            _ => Float(self.below(1 << 30) as f64 / f64::from(1 << 27) - 4.0),
        };
        Array::new(self.dtype, shape, (0..shape.iter().product()).map(value))
    }

    /// The slack for a result that takes `steps` roundings in the accumulator, and one into the dtype.
    pub fn slack(&self, steps: usize) -> f64 {
        match self.dtype {
            DType::Float16 => 1e-3 + steps as f64 * 1.2e-7,
            DType::Bfloat16 => 8e-3 + steps as f64 * 1.2e-7,
            DType::Float64 => steps as f64 * 2.3e-16,
            _ => steps as f64 * 1.2e-7,
        }
    }
}
