//! Time values, which count milliseconds since 1970, and their fields in the proleptic Gregorian calendar.

use windlass_vm::math;

pub const MINUTE: i64 = 60_000;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
/// The calendar repeats after 400 years, weekdays included.
pub const CYCLE_DAYS: i64 = 146_097;
pub const MAX_TIME: i64 = 100_000_000 * DAY;

/// Counting from a March this many cycles before year 0 keeps everything positive, and the leap day last.
const CYCLES_BEFORE: i64 = 25_000;
const DAYS_BEFORE_1970: i64 = CYCLES_BEFORE * CYCLE_DAYS + 719_468;

pub const YEAR: usize = 0;
pub const MONTH: usize = 1;
pub const DATE: usize = 2;
pub const HOURS: usize = 3;
pub const MINUTES: usize = 4;
pub const SECONDS: usize = 5;
pub const MILLISECONDS: usize = 6;

/// The fields of a time, in the order of the constants above. January is month 0.
#[inline]
pub fn split(time: i64) -> [i64; 7] {
    let since = (time + DAYS_BEFORE_1970 * DAY) as u64;
    let (days, clock) = (since / DAY as u64, (since % DAY as u64) as i64);
    let (centuries, day_of_century) = ((4 * days + 3) / CYCLE_DAYS as u64, (4 * days + 3) % CYCLE_DAYS as u64 / 4);
    let (years, day_of_year) = ((4 * day_of_century + 3) / 1461, (4 * day_of_century + 3) % 1461 / 4);
    let (months, date) = ((5 * day_of_year + 2) / 153, (5 * day_of_year + 2) % 153 / 5 + 1);
    let year = (100 * centuries + years + u64::from(months >= 10)) as i64 - 400 * CYCLES_BEFORE;
    [year, (months as i64 + 2) % 12, date as i64, clock / HOUR, clock / MINUTE % 60, clock / 1000 % 60, clock % 1000]
}

/// Sunday is 0.
#[inline]
pub fn weekday(time: i64) -> i64 {
    (time.div_euclid(DAY) + 4).rem_euclid(7)
}

/// `MakeDate` of `MakeDay` and `MakeTime`, for fields in any range.
#[inline]
pub fn join(fields: [f64; 7]) -> f64 {
    let whole = |field: usize| math::trunc(fields[field]);
    let months = whole(YEAR) * 12.0 + whole(MONTH) + (4800 * CYCLES_BEFORE - 2) as f64;
    if !(0.0..(9600 * CYCLES_BEFORE) as f64).contains(&months) {
        return f64::NAN;
    }
    let (years, months) = (months as u32 / 12, months as u32 % 12);
    let days = i64::from(years) * 365 + i64::from(years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5);
    let clock =
        whole(HOURS) * HOUR as f64 + whole(MINUTES) * MINUTE as f64 + whole(SECONDS) * 1000.0 + whole(MILLISECONDS);
    ((days - DAYS_BEFORE_1970) as f64 + whole(DATE) - 1.0) * DAY as f64 + clock
}

/// `TimeClip`, which gives `None` for NaN.
#[inline]
pub fn clip(time: f64) -> Option<i64> {
    (time.abs() <= MAX_TIME as f64).then_some(time as i64)
}
