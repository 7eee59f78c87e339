// Defines `read_$(i)`, which widens element `i` of the binding `$`. That is an `array<$_Unit>`.
#import dtype
#variant $_KIND: u32
#variant $_BITS: u32
// LANES, or 1 where one element serves every lane.
#variant $_LANES: u32

#if $_BITS == 64
alias $_Unit = vec2u;
fn read_$(i: u32) -> Value { return Value($[i].x, $[i].y); }
#else
#if $_BITS == 32
#if $_LANES == 4
alias $_Unit = vec4u;
#else
alias $_Unit = u32;
#endif
fn read_$(i: u32) -> Value { return widen(U($[i]), $_KIND, 32u); }
#else
#if $_LANES == 4
// Four 16-bit elements, or four bytes.
#if $_BITS == 16
alias $_Unit = vec2u;
fn read_$(i: u32) -> Value { return widen(($[i].xxyy >> U(0u, 16u, 0u, 16u)) & U(0xffffu), $_KIND, 16u); }
#else
alias $_Unit = u32;
fn read_$(i: u32) -> Value { return widen((U($[i]) >> U(0u, 8u, 16u, 24u)) & U(0xffu), $_KIND, 8u); }
#endif
#else
// One of the 8- or 16-bit elements of a word.
alias $_Unit = u32;
fn read_$(i: u32) -> Value {
  let each = 32u / $_BITS;
  return widen(U(($[i / each] >> (i % each * $_BITS)) & ((1u << $_BITS) - 1u)), $_KIND, $_BITS);
}
#endif
#endif
#endif
