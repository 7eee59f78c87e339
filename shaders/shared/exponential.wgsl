// Whether the exponential of `score - largest` counts: the score is above -Infinity, and neither is NaN or +Infinity.
fn has_gap(score: U, largest: U) -> B { return is_finite(score) & is_finite(largest); }

// `score - largest` where `has_gap`. No arithmetic meets a special value.
fn gap(score: U, largest: U) -> F {
  let counts = has_gap(score, largest);
  return float(select(ZERO, score, counts)) - float(select(ZERO, largest, counts));
}

fn exp_gap(score: U, largest: U) -> F {
  let distance = gap(score, largest);
  return select(F(0.0), exp(max(distance, F(-104.0))), has_gap(score, largest) & (distance > F(-104.0)));
}
