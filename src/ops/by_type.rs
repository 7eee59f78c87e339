//! Values keyed by node type, for the ops on heterogeneous graphs.

/// One value for each node type, in the order that they were added.
///
/// ```
/// use strew::{ByType, Input};
///
/// let nodes = ByType::<Input>::default().with("author", &[1f32, 2.]).with("paper", &[3f32]);
/// assert!(nodes.get("paper").is_some() && nodes.get("venue").is_none());
/// ```
#[derive(Clone, Debug)]
pub struct ByType<T>(pub(crate) Vec<(String, T)>);

impl<T> Default for ByType<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> ByType<T> {
    /// Sets the value of a type, in place of any that it had.
    #[must_use]
    pub fn with(mut self, node_type: &str, value: impl Into<T>) -> Self {
        self.remove(node_type);
        self.0.push((node_type.into(), value.into()));
        self
    }

    /// The value of a type.
    pub fn get(&self, node_type: &str) -> Option<&T> {
        self.iter().find(|(known, _)| *known == node_type).map(|(_, value)| value)
    }

    /// Takes out the value of a type.
    pub fn remove(&mut self, node_type: &str) -> Option<T> {
        self.0.iter().position(|(known, _)| known == node_type).map(|at| self.0.remove(at).1)
    }

    /// Each type with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> {
        self.0.iter().map(|(node_type, value)| (node_type.as_str(), value))
    }
}
