//! The tensors and graphs that JavaScript holds handles on, by slot number.

use super::output::Output;
use super::owner::Owner;
use crate::block::{keep_headroom, out_of_memory};
use crate::error::Result;
use crate::exec::{Graph, Tensor};
use crate::shape::MAX_RANK;
use js_sys::{Array, Object};
use std::cell::RefCell;
use wasm_bindgen::prelude::*;

pub enum Held {
    Tensor(Tensor),
    Graph(Graph),
}

#[derive(Default)]
pub struct Handles {
    slots: Vec<Option<Held>>,
    free: Vec<usize>,
    pub tensors: usize,
}

impl Handles {
    pub fn get(&self, slot: usize) -> Option<&Held> {
        self.slots.get(slot)?.as_ref()
    }

    /// Makes room for an op's results beforehand, because Rust aborts if the table cannot grow later.
    pub fn reserve(&mut self) -> Result<()> {
        const SPARE: usize = 64;
        if self.free.len() + self.slots.capacity() - self.slots.len() >= SPARE {
            return Ok(());
        }
        let bytes = self.slots.len() * size_of::<Held>();
        self.slots.try_reserve(SPARE).map_err(|_| out_of_memory(bytes))?;
        self.free.try_reserve_exact(self.slots.capacity() - self.free.len()).map_err(|_| out_of_memory(bytes))?;
        keep_headroom(bytes)
    }

    fn insert(&mut self, value: Held) -> usize {
        self.tensors += usize::from(matches!(value, Held::Tensor(_)));
        let slot = self.free.pop().unwrap_or(self.slots.len());
        match self.slots.get_mut(slot) {
            Some(place) => *place = Some(value),
            None => self.slots.push(Some(value)),
        }
        slot
    }

    pub fn remove(&mut self, slot: usize) {
        if let Some(value) = self.slots.get_mut(slot).and_then(Option::take) {
            self.tensors -= usize::from(matches!(value, Held::Tensor(_)));
            self.free.push(slot);
        }
    }

    /// The result for JavaScript, with a new handle for each tensor and graph.
    ///
    /// The table is never borrowed while JavaScript runs, since an exception would leave it borrowed for good.
    pub fn wrap(table: &RefCell<Self>, owner: &Owner, output: Output) -> JsValue {
        let insert = |value| table.borrow_mut().insert(value);
        match output {
            Output::Tensor(tensor) => {
                let (dtype, rank, mut dims) = (tensor.dtype as usize, tensor.shape.len(), [0; MAX_RANK]);
                dims.iter_mut().zip(tensor.shape()).for_each(|(slot, &dim)| *slot = dim);
                let [a, b, c, d, e, f, g, h] = dims;
                owner.tensor(insert(Held::Tensor(tensor)), dtype, rank, a, b, c, d, e, f, g, h)
            }
            Output::Graph(graph) => {
                let (sources, destinations, edges) = (graph.num_src(), graph.num_dst(), graph.num_edges());
                let is_bipartite = graph.is_bipartite();
                owner.graph(insert(Held::Graph(graph)), sources, destinations, edges, is_bipartite)
            }
            Output::Later(_) => unreachable!("it is never part of another"),
            Output::Absent => JsValue::UNDEFINED,
            Output::List(items) => {
                let list = Array::new();
                items.into_iter().for_each(|item| _ = list.push(&Self::wrap(table, owner, item)));
                list.into()
            }
            Output::Record(fields) => {
                let list = Array::new();
                fields
                    .into_iter()
                    .for_each(|(key, item)| _ = list.push(&Array::of2(&key.into(), &Self::wrap(table, owner, item))));
                Object::from_entries(&list).map_or_else(|thrown| thrown, JsValue::from)
            }
        }
    }
}
