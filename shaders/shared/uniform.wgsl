// Defines `uniform_at`: the random float at a position, as `Sequence::Uniform` in src/kernel/dense.rs has it.
#import lanes

fn stir(word: U) -> U {
  let first = (word ^ (word >> U(16u))) * 0x85ebca6bu;
  let second = (first ^ (first >> U(13u))) * 0xc2b2ae35u;
  return second ^ (second >> U(16u));
}

fn uniform_at(position: U, first_key: u32, second_key: u32) -> U {
  return bitcast<U>(F(stir(stir(position + first_key) ^ U(second_key)) >> U(8u)) * 0x1p-24f);
}
