//! The runtime's local time zone: the one that the host names, or else the system's. It is looked up on first use.

use super::calendar::{CYCLE_DAYS, DAY, MAX_TIME, clip};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use std::ops::Range;
use windlass_vm::{Result, Vm};

pub struct Zone {
    rules: TimeZone,
    /// Times that are known to have one offset, and that offset. A script tends to ask about times close together.
    known: (Range<i64>, i64),
}

/// An instant within the years that the rules cover, at which they say what they would at `time`.
fn instant(time: i64) -> Timestamp {
    const CYCLE: i64 = CYCLE_DAYS * DAY;
    let covered = if time.abs() < 19 * CYCLE { time } else { time % CYCLE + time.signum() * 18 * CYCLE };
    Timestamp::from_second(covered.div_euclid(1000)).expect("it is within 7,600 years of 1970")
}

impl Zone {
    #[inline]
    pub fn of(vm: &mut Vm) -> Result<&mut Zone> {
        if vm.extension::<Option<Zone>>().is_none() {
            Zone::load(vm)?;
        }
        Ok(vm.extension::<Option<Zone>>().as_mut().expect("it is loaded"))
    }

    #[cold]
    fn load(vm: &mut Vm) -> Result<()> {
        let rules = match vm.hooks.time_zone.clone() {
            Some(name) => {
                TimeZone::get(&name).map_err(|_| vm.range_error(format_args!("Invalid time zone: {name}")))?
            }
            None => TimeZone::try_system().unwrap_or(TimeZone::UTC),
        };
        *vm.extension() = Some(Zone { rules, known: (0..0, 0) });
        Ok(())
    }

    /// How far local time is ahead of UTC at a time.
    #[inline]
    pub fn offset(&mut self, time: i64) -> i64 {
        if !self.known.0.contains(&time) {
            self.look_up(time);
        }
        self.known.1
    }

    fn look_up(&mut self, time: i64) {
        let offset = i64::from(self.rules.to_offset(instant(time)).seconds()) * 1000;
        // No zone has ever changed its offset and changed it back within so short a time.
        let Range { start, end } = self.known.0;
        let extends = offset == self.known.1 && start < end && (start - 2 * DAY..end + 2 * DAY).contains(&time);
        self.known = (if extends { start.min(time)..end.max(time + 1) } else { time..time + 1 }, offset);
    }

    /// `TimeClip(UTC(local))`. A local time that is skipped or repeated takes the offset from before the change.
    pub fn resolve(&mut self, local: f64) -> Option<i64> {
        let local = (local.abs() <= (MAX_TIME + DAY) as f64).then_some(local as i64)?;
        let before = self.offset(local - DAY);
        let after = self.offset(local - before);
        let offset = if after == before || self.offset(local - after) != after { before } else { after };
        clip((local - offset) as f64)
    }

    /// What the zone is called at a time.
    pub fn name(&self, time: i64) -> String {
        match self.rules.to_offset_info(instant(time)).abbreviation() {
            "UTC" => "Coordinated Universal Time".into(),
            digits if digits.starts_with(['+', '-']) => format!("GMT{digits}"),
            letters => letters.into(),
        }
    }
}
