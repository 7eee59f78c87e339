//! The crate is compiled for size, so hot code says for itself what is inlined and unrolled.

/// Marks each function `#[inline(always)]`.
macro_rules! inline {
    ($($function:item)+) => { $(#[inline(always)] $function)+ };
}

/// `for $k in 0..$count`, written out, for a constant count of at most 8.
macro_rules! unroll {
    ($k:ident < $count:expr => $body:expr) => { unroll!(@each $k, $count, $body, 0 1 2 3 4 5 6 7) };
    (@each $k:ident, $count:expr, $body:expr, $($n:literal)+) => {$(
        let $k: usize = $n;
        if $k < $count {
            $body;
        }
    )+};
}

/// Calls `$step::<V, ...>(column, ...)` across `$width` columns: with `V` a vector while one fits, then a scalar.
macro_rules! each_column {
    ($width:expr, $step:ident::<$vector:ty | $scalar:ty $(, $generic:ty)*>($($argument:expr),*)) => {{
        let mut column = 0;
        while column + <$vector>::LANES <= $width {
            $step::<$vector $(, $generic)*>(column, $($argument),*);
            column += <$vector>::LANES;
        }
        while column < $width {
            $step::<$scalar $(, $generic)*>(column, $($argument),*);
            column += 1;
        }
    }};
}
