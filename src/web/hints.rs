//! What an error suggests for a call that was written as in torch or NumPy. Each hint is the end of a message.

use super::value::Value;
use crate::ops::options::Key;

/// What other libraries call an option, and its key and name here.
const SYNONYMS: &[(&[&str], Key, &str)] = &[
    (&["dim", "dims", "axes"], Key::axis, "axis"),
    (&["dim", "dims", "axis", "perm"], Key::axes, "axes"),
    (&["keepdim", "keepdims", "keepDim"], Key::keep_dims, "keepDims"),
    (&["dim_size", "dimSize", "minlength"], Key::size, "size"),
    (&["include_self"], Key::include_self, "includeSelf"),
    (&["ddof", "unbiased"], Key::correction, "correction"),
];

/// For an option that an op with the options `keys` does not have.
pub fn for_unknown(option: &str, keys: &[Key]) -> String {
    let meant = SYNONYMS.iter().find(|(others, key, _)| others.contains(&option) && keys.contains(key));
    meant.map_or(String::new(), |(.., name)| format!("; strew calls it \"{name}\""))
}

/// For the value `given` in the place of the options of `call`.
pub fn for_misplaced(call: &str, given: &Value, keys: &[Key]) -> String {
    let axis = given.integer().unwrap_or(1);
    match call {
        "min" | "max" => format!(
            "; write {{axis: {axis}}} to reduce along an axis, or call {call}imum to compare each element with a value"
        ),
        _ if keys.contains(&Key::axis) => format!("; an axis is given as {{axis: {axis}}}"),
        _ if keys.contains(&Key::axes) => "; the order of the axes is given as {axes: [1, 0]}".into(),
        _ => String::new(),
    }
}
