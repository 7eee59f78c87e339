//! Replaces the steps that can run together with one region.

use super::place::Places;
use super::rows::{Made, Sheet};
use crate::ir::{Primitive, Program, SharedRegion, Step};
use crate::kernel::RowResult;
use std::rc::Rc;

/// A region takes the place of its last step. An earlier step may read its results, so the steps need ordering after this.
pub fn regions(program: &mut Program) {
    let (places, count) = (Places::of(program), program.steps.len());
    // For each cluster, the steps whose results are stored.
    let mut stored = vec![Vec::new(); count];
    for at in (0..count).filter(|&at| places.0[at].as_ref().is_some_and(|place| place.is_stored)) {
        stored[places.cluster(at)].push(at);
    }
    let (mut steps, mut latest_region) = (Vec::new(), vec![usize::MAX; count]);
    for (at, step) in program.steps.iter().enumerate() {
        if places.0[at].is_none() {
            steps.push(step.clone());
        } else if places.get(at).is_stored && stored[places.cluster(at)].last() == Some(&at) {
            let ends = &stored[places.cluster(at)];
            ends.iter().for_each(|&end| latest_region[end] = at);
            let mut members = Vec::new();
            ends.iter().for_each(|&end| collect(&places, end, at, &mut latest_region, &mut members));
            steps.push(if members.len() == 1 { step.clone() } else { region(program, &places, &members) });
        }
    }
    program.steps = steps;
}

/// Adds a step to the members of a region, after those that it needs and that are not stored.
fn collect(places: &Places, at: usize, region: usize, latest_region: &mut [usize], members: &mut Vec<usize>) {
    for &feeder in &places.get(at).feeders {
        if !places.get(feeder).is_stored && std::mem::replace(&mut latest_region[feeder], region) != region {
            collect(places, feeder, region, latest_region, members);
        }
    }
    members.push(at);
}

fn region(program: &Program, places: &Places, members: &[usize]) -> Step {
    let (mut sheet, mut results, mut ops) = (Sheet::new(places.get(members[0]).rows), Vec::new(), Vec::new());
    for &at in members {
        let step = &program.steps[at];
        let made = sheet.translate(program, step).expect("it has been placed");
        if places.get(at).is_stored {
            results.extend(&step.results);
            sheet.region.results.push(match made {
                Made::Term(term) => RowResult::Rows(term),
                Made::Result(result) => result,
            });
        }
        for op in &step.ops {
            ops.extend((!ops.contains(op)).then_some(op));
        }
    }
    Step { primitive: Primitive::Fused(SharedRegion(Rc::new(sheet.region))), operands: sheet.inputs, results, ops }
}
