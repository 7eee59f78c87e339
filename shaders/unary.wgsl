fn compute(i: u32) -> Value { return of_bits(activate(read_x(i).low)); }
