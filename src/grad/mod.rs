//! Gradients: a walk back along the tape, which applies each primitive's rule.

mod dense;
mod edges;
mod groups;
mod order;
mod pointwise;
mod rules;
mod step;

use crate::dtype::DType::Float32;
use crate::error;
use crate::error::Result;
use crate::exec::term::{Sheet, cleared};
use crate::exec::{Arg, Call, Custom, Entry, Id, Tensor};
use crate::number::Element;
use crate::pointwise::Binary;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;
use step::Step;

/// For each value, the sum of what has come back to it so far.
#[derive(Default)]
struct Sums(FxHashMap<Id, Tensor>);

impl Sums {
    fn add(&mut self, id: Id, g: Tensor) -> Result<()> {
        let sum = match self.0.remove(&id) {
            Some(before) => {
                let parts = [cleared(&before)?.into(), cleared(&g)?.with_shape(before.shape).into()];
                let mut sum = g.engine().formula(Binary::Add, Float32, &parts)?;
                sum.padding = before.padding.as_ref().and(g.padding.clone());
                sum
            }
            None => g,
        };
        self.0.insert(id, sum);
        Ok(())
    }

    /// In the shape of `x`.
    fn take(&mut self, x: &Tensor) -> Option<Tensor> {
        self.0.remove(&x.id).map(|g| g.with_shape(x.shape))
    }
}

/// The gradient of `value` by each of `sources`, or `None` where it does not depend on one. The tape has, from `start`
/// on, all that was done with them.
pub fn gradients(value: &Tensor, sources: &[Tensor], start: usize) -> Result<Vec<Option<Tensor>>> {
    let (engine, mut sums) = (value.engine(), Sums::default());
    let (entries, ids) = (engine.tape().since(start), FxHashSet::from_iter(sources.iter().map(|source| source.id)));
    engine.tape().backward(|| {
        sums.add(value.id, engine.filled(value.shape, Float32, Element::of(1.0, Float32))?)?;
        walk_back(&entries, start, &|id| ids.contains(&id), &mut sums)?;
        sources.iter().map(|source| sums.take(source).as_ref().map(cleared).transpose()).collect()
    })
}

/// The position of the first source that has not been used since `start`, though another tensor of its label has.
pub fn outdated(value: &Tensor, sources: &[Tensor], start: usize) -> Option<usize> {
    let entries = value.engine().tape().since(start);
    let labelled =
        entries.iter().flat_map(|entry| entry.inputs()).chain([value]).filter_map(|x| Some((x.id, x.label.as_ref()?)));
    let (ids, labels): (FxHashSet<_>, FxHashSet<_>) = labelled.unzip();
    sources.iter().position(|source| {
        !ids.contains(&source.id) && source.label.as_ref().is_some_and(|label| labels.contains(label))
    })
}

/// Leaves in `sums` only the gradients of the sources, which are among the values that `entries` do not make.
/// `start` is the place of the first entry on the tape.
fn walk_back(entries: &[Rc<Entry>], start: usize, is_source: &dyn Fn(Id) -> bool, sums: &mut Sums) -> Result<()> {
    // For each value that the entries make, whether it depends on a source.
    let mut depends = FxHashMap::default();
    for entry in entries {
        let found = entry.inputs().any(|x| depends.get(&x.id).copied().unwrap_or_else(|| is_source(x.id)));
        depends.insert(entry.result().id, found);
    }
    let is_followed = |id: Id| depends.get(&id).copied().unwrap_or_else(|| is_source(id));

    for (place, entry) in entries.iter().enumerate().rev() {
        let Some(g) = sums.take(entry.result()).filter(|_| is_followed(entry.result().id)) else { continue };
        match &**entry {
            Entry::Call(call, results) => through_call(call, results, g, &is_followed, sums)?,
            Entry::Link { from, .. } => sums.add(from.id, g)?,
            Entry::Custom(Custom { start: first, inputs, value, rule, .. }) => {
                // What the function used without taking it as an input gets its ordinary gradient.
                let is_captured = |id: Id| is_followed(id) && inputs.iter().all(|input| input.id != id);
                let mut captured = Sums::default();
                captured.add(value.id, g.clone())?;
                walk_back(&entries[first - start..place], *first, &is_captured, &mut captured)?;
                captured.0.into_iter().try_for_each(|(id, g)| sums.add(id, g))?;
                if inputs.iter().any(|input| is_followed(input.id)) {
                    let grads = inputs.iter().zip(rule(cleared(&g)?)?).filter(|(input, _)| is_followed(input.id));
                    grads.into_iter().try_for_each(|(input, g)| sums.add(input.id, g))?;
                }
            }
        }
    }
    sums.0.retain(|&id, _| is_source(id));
    Ok(())
}

fn through_call(
    call: &Call,
    results: &[Tensor],
    g: Tensor,
    is_followed: &dyn Fn(Id) -> bool,
    sums: &mut Sums,
) -> Result<()> {
    let followed = |(at, arg): (usize, &Arg)| arg.array().filter(|x| is_followed(x.id)).map(|x| (at, x.clone()));
    let followed: Vec<_> = call.args.iter().enumerate().filter_map(followed).collect();
    let mut values = followed.iter().map(|(_, x)| x).chain(results);
    let other = values.find(|x| x.dtype.is_float() && x.dtype != Float32);
    if other.is_some() || call.op.ends_with("Backward") {
        let what = other.map_or(call.op.into(), |other| format!("{} values (in {})", other.dtype, call.op));
        return Err(error!(BadArgument, "the result depends on an input through {what}, which has no gradient"));
    }
    let sheet = &Sheet::for_gradient(g.engine());
    let step = Step::new(sheet, &call.args, results, g);
    followed
        .into_iter()
        .try_for_each(|(at, x)| sums.add(x.id, sheet.finish(rules::gradient(&call.primitive, &step, at))?))
}
