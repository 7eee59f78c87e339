// Defines `after_sum`, which adds the optional binding `bias` to a result and then applies the activation.
#import activation

fn after_sum(sum: F, column: u32) -> U {
  var result = sum;
#if bias
  result += bias[column];
#endif
  return activate(bitcast<U>(result));
}
