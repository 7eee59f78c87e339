//! Whether something has failed. A GPU tells of a failure late, so this starts as "not as far as is known".

use crate::error::Error;
use std::cell::OnceCell;
use std::rc::Rc;

/// The first failure of something. Clones share it.
#[derive(Clone, Default)]
pub struct Status(Rc<OnceCell<Error>>);

impl Status {
    pub fn error(&self) -> Option<&Error> {
        self.0.get()
    }

    pub fn fail(&self, error: &Error) {
        let _ = self.0.set(error.clone());
    }
}

/// Gives the first failure in `causes` to each of `effects`, and says whether there was one.
pub fn pass_on(causes: &[Status], effects: &[Status]) -> bool {
    let error = causes.iter().find_map(Status::error);
    error.inspect(|error| effects.iter().for_each(|status| status.fail(error))).is_some()
}
