// `$` holds 8- or 16-bit elements, read one at a time.
fn read_$(i: u32) -> Value {
  let each = 32u / $_BITS;
  return widen(U(($[i / each] >> (i % each * $_BITS)) & ((1u << $_BITS) - 1u)), $_KIND, $_BITS);
}
