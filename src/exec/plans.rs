//! Remembers the plans of the latest programs, since a frame or a training step records the same one every time.

use crate::ir::Program;
use crate::passes;
use std::cell::RefCell;
use std::rc::Rc;

const MOST_PLANS: usize = 32;
/// In all the remembered programs together.
const MOST_STEPS: usize = 16 << 10;

/// Programs with their plans, latest first.
#[derive(Default)]
pub(super) struct Plans(RefCell<Vec<(Program, Rc<Program>)>>);

impl Plans {
    pub fn of(&self, program: Program) -> Rc<Program> {
        if program.steps.len() <= 1 {
            return Rc::new(program);
        }
        let mut known = self.0.borrow_mut();
        let entry = match known.iter().position(|(other, _)| *other == program) {
            Some(at) => known.remove(at),
            None => {
                let mut plan = program.clone();
                passes::plan(&mut plan);
                (program, Rc::new(plan))
            }
        };
        let (plan, mut steps) = (entry.1.clone(), 0);
        known.insert(0, entry);
        known.truncate(MOST_PLANS);
        known.retain(|(program, _)| {
            steps += program.steps.len();
            steps <= MOST_STEPS
        });
        plan
    }
}
