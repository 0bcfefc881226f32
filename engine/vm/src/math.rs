//! The functions of `Math` on doubles. Every tier calls these very ones, so all tiers agree to the last bit.
//!
//! The common ones are the system's, which are the fastest. The rest are those of fdlibm, as in other engines: some
//! systems lack them or compute them poorly.

use crate::{Name, number};

pub type UnaryFn = extern "C" fn(f64) -> f64;
pub type BinaryFn = extern "C" fn(f64, f64) -> f64;

macro_rules! functions {
    ($(#[$doc:meta])* $find:ident: $type:ty { $($name:ident($($operand:ident),*) = $result:expr;)* }) => {
        $(
            #[inline]
            pub extern "C" fn $name($($operand: f64),*) -> f64 {
                $result
            }
        )*

        $(#[$doc])*
        pub fn $find(name: Name) -> Option<$type> {
            match name.as_str() {
                $(stringify!($name) => Some($name),)*
                _ => None,
            }
        }
    };
}

functions! {
    /// The function that a method of `Math` applies to its one argument.
    unary: UnaryFn {
        abs(x) = x.abs();
        acos(x) = libm::acos(x);
        acosh(x) = libm::acosh(x);
        asin(x) = libm::asin(x);
        asinh(x) = libm::asinh(x);
        atan(x) = libm::atan(x);
        atanh(x) = libm::atanh(x);
        cbrt(x) = libm::cbrt(x);
        ceil(x) = -floor(-x);
        clz32(x) = number::to_int32(x).leading_zeros().into();
        cos(x) = x.cos();
        cosh(x) = libm::cosh(x);
        exp(x) = x.exp();
        expm1(x) = libm::expm1(x);
        f16round(x) = number::from_half(number::to_half(x));
        floor(x) = { let whole = trunc(x); if whole > x { whole - 1.0 } else { whole } };
        fround(x) = (x as f32).into();
        log(x) = x.ln();
        log10(x) = x.log10();
        log1p(x) = libm::log1p(x);
        log2(x) = x.log2();
        // Adding a half first would round twice.
        round(x) = { let above = ceil(x); if above - 0.5 > x { above - 1.0 } else { above } };
        sign(x) = if x.abs() > 0.0 { x.signum() } else { x };
        sin(x) = x.sin();
        sinh(x) = libm::sinh(x);
        sqrt(x) = x.sqrt();
        tan(x) = libm::tan(x);
        tanh(x) = libm::tanh(x);
        // The baseline of x86-64 has no rounding instruction, so `f64::trunc` would be a call.
        trunc(x) = if x.abs() < (1u64 << 52) as f64 { (x as i64 as f64).copysign(x) } else { x };
    }
}

functions! {
    /// The function that a method of `Math` applies to two arguments.
    binary: BinaryFn {
        atan2(y, x) = libm::atan2(y, x);
        imul(x, y) = number::to_int32(x).wrapping_mul(number::to_int32(y)).into();
        max(x, y) = if x == y { f64::from_bits(x.to_bits() & y.to_bits()) } else if x > y || x.is_nan() { x } else { y };
        min(x, y) = -max(-x, -y);
        pow(x, y) = number::power(x, y);
    }
}

/// The generator behind `Math.random`, wyrand. It is quick and statistically sound, and of no use for secrets.
#[repr(C)]
pub struct Random {
    pub state: u64,
}

impl Random {
    pub const INCREMENT: u64 = 0x2d35_8dcc_aa6c_78a5;
    pub const MIXER: u64 = 0x8bb8_4b93_962e_acc9;

    pub fn new(seed: u64) -> Random {
        Random { state: seed }
    }

    /// The next number in `0..1`.
    #[inline]
    pub fn draw(&mut self) -> f64 {
        self.state = self.state.wrapping_add(Random::INCREMENT);
        let product = u128::from(self.state) * u128::from(self.state ^ Random::MIXER);
        ((product as u64 ^ (product >> 64) as u64) >> 11) as i64 as f64 / (1u64 << 53) as f64
    }
}
