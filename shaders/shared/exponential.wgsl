// The exponential of how far a score is below the largest of its group, for softmax and logsumexp.
#import dtype

// Whether the score counts: it is above -Infinity, and neither it nor the largest is NaN or +Infinity.
fn has_gap(score: U, largest: U) -> B { return is_finite(score) & is_finite(largest); }

// `score - largest` where `has_gap`, else 0. No arithmetic meets a special value.
fn gap(score: U, largest: U) -> F {
  let counts = has_gap(score, largest);
  return difference(float(select(ZERO, score, counts)), float(select(ZERO, largest, counts)));
}

// Below -104 the exponential is 0 in float32.
fn exp_gap(score: U, largest: U) -> F {
  let distance = gap(score, largest);
  return select(F(0.0), exp(max(distance, F(-104.0))), has_gap(score, largest) & (distance > F(-104.0)));
}
