//! `localeCompare`, in the order of the Unicode Collation Algorithm. It takes a locale, and the options `numeric` and
//! `sensitivity`.

use super::{code_points, receiver, widened};
use icu_collator::options::{AlternateHandling, CaseLevel, CollatorOptions, Strength};
use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{CollationKeySink, Collator, CollatorBorrowed, CollatorPreferences};
use icu_locale_core::Locale;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use std::cmp::Ordering;
use windlass_vm::{Args, Charge, Completion, Result, StringBuilder, Throw, Units, Value, Vm, key};

/// ICU cannot be interrupted while it compares, so longer strings are compared by their sort keys, which it hands over
/// as it makes them. It hands over nothing within a run of characters that have no primary weight.
const MAX_COMPARED: usize = 1 << 12;
const LONGEST_SILENT_RUN: usize = 1 << 16;
/// What follows a text can change this much of the end of its key's first level. A number takes the most.
const UNSETTLED_BYTES: usize = 256;
const LEVEL_SEPARATOR: u16 = 1;
/// ICU may hold an eight-byte element for each unit.
const BYTES_PER_UNIT: usize = 8;
const LONGEST_MARK_RUN: usize = 30;
const GRAPHEME_JOINER: u16 = 0x34F;
const LONGEST_LOCALE: usize = 256;

/// The root order of the ASCII characters that are not ignored. A capital letter ranks with its small one.
const ASCII_ORDER: &[u8] = b"\t\n\x0B\x0C\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz";

/// Each character's place in [`ASCII_ORDER`] from one on, or zero.
static RANKS: [u8; 128] = {
    let (mut ranks, mut index) = ([0; 128], 0);
    while index < ASCII_ORDER.len() {
        ranks[ASCII_ORDER[index] as usize] = index as u8 + 1;
        ranks[ASCII_ORDER[index].to_ascii_uppercase() as usize] = index as u8 + 1;
        index += 1;
    }
    ranks
};

#[derive(Clone, Copy, Default, PartialEq)]
struct Settings {
    preferences: CollatorPreferences,
    strength: Option<Strength>,
    case_level: Option<CaseLevel>,
}

/// A sort asks for the same collator again and again.
#[derive(Default)]
struct LastCollator(Option<(Settings, CollatorBorrowed<'static>)>);

pub fn locale_compare(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let (left, right) = (receiver(vm, this, "localeCompare")?, args.get(0).to_string(vm)?);
    let settings = settings(vm, args.get(1), args.get(2))?;
    let (left, right) = (left.units(vm)?, right.units(vm)?);
    let quick = if settings == Settings::default() { compare_ascii(vm, left, right)? } else { None };
    Ok((quick.map_or_else(|| collate(vm, settings, left, right), Ok)? as i32).into())
}

/// Gives the root order, if ASCII characters decide it.
fn compare_ascii(vm: &mut Vm, left: Units, right: Units) -> Result<Option<Ordering>> {
    let rank = |unit: u16| RANKS.get(usize::from(unit)).copied().filter(|&rank| rank != 0);
    let mut by_case = Ordering::Equal;
    for index in 0..left.len().max(right.len()) {
        let (a, b) = (left.get(index), right.get(index));
        let (Some(a_rank), Some(b_rank)) = (a.map_or(Some(0), rank), b.map_or(Some(0), rank)) else { return Ok(None) };
        if a_rank != b_rank {
            return Ok(Some(a_rank.cmp(&b_rank)));
        }
        by_case = by_case.then(b.cmp(&a));
        vm.poll()?;
    }
    Ok(Some(by_case))
}

fn collate(vm: &mut Vm, settings: Settings, left: Units, right: Units) -> Result<Ordering> {
    let last = vm.extension::<LastCollator>().0.take().filter(|last| last.0 == settings);
    let (_, collator) = last.unwrap_or_else(|| {
        let mut options = CollatorOptions::default();
        (options.strength, options.case_level) = (settings.strength, settings.case_level);
        let collator = Collator::try_new(settings.preferences, options);
        (settings, collator.expect("any locale falls back to the compiled root"))
    });
    let order = if left.len().max(right.len()) > MAX_COMPARED {
        compare_keys(vm, &collator, left, right)?
    } else {
        collator.compare_utf16(stream_safe(vm, left)?, stream_safe(vm, right)?)
    };
    vm.extension::<LastCollator>().0 = Some((settings, collator));
    Ok(order)
}

/// Makes the keys of ever longer beginnings of both strings, until their first level decides or they are whole.
fn compare_keys(vm: &mut Vm, collator: &CollatorBorrowed, left: Units, right: Units) -> Result<Ordering> {
    let mut length = MAX_COMPARED / 8;
    loop {
        let mut key = |units: Units| sort_key(vm, collator, units.slice(..length.min(units.len())));
        let keys = (key(left)?, key(right)?);
        if length >= left.len().max(right.len()) {
            return keys.0.units().compare(vm, keys.1.units());
        }
        let first_level =
            |key: Units| key.split_while(vm, |byte| byte != LEVEL_SEPARATOR).map(|(level, _)| level.len());
        let settled = first_level(keys.0.units())?.min(first_level(keys.1.units())?).saturating_sub(UNSETTLED_BYTES);
        match keys.0.units().slice(..settled).compare(vm, keys.1.units().slice(..settled))? {
            Ordering::Equal => length *= 8,
            order => return Ok(order),
        }
    }
}

/// The bytes of a sort key, as Latin-1.
fn sort_key(vm: &mut Vm, collator: &CollatorBorrowed, units: Units) -> Result<StringBuilder> {
    struct Sink<'a>(&'a mut Vm, StringBuilder);

    impl CollationKeySink for Sink<'_> {
        type Error = Throw;
        type State = ();
        type Output = ();

        fn write(&mut self, (): &mut (), bytes: &[u8]) -> Result<()> {
            self.0.check_termination().and_then(|()| self.1.push_units(self.0, bytes))
        }

        fn finish(&mut self, (): ()) -> Result<()> {
            Ok(())
        }
    }

    check_silent_runs(vm, collator, units)?;
    let _elements = Charge::new(vm, BYTES_PER_UNIT * units.len())?;
    let (units, mut sink) = (stream_safe(vm, units)?, Sink(vm, StringBuilder::new()));
    collator.write_sort_key_utf16_to(units, &mut sink).map(|()| sink.1)
}

fn check_silent_runs(vm: &mut Vm, collator: &CollatorBorrowed, units: Units) -> Result<()> {
    use GeneralCategoryGroup as Group;
    let (options, mut run) = (collator.resolved_options(), 0);
    let mut silent = Group::Mark.union(Group::Control).union(Group::Format).union(Group::ModifierLetter);
    if options.numeric == CollationNumericOrdering::True {
        silent = silent.union(Group::DecimalNumber);
    }
    if options.alternate_handling == AlternateHandling::Shifted {
        silent = silent.union(Group::Punctuation).union(Group::Separator).union(Group::Symbol);
    }
    for code_point in code_points(units).take_while(|_| units.len() > LONGEST_SILENT_RUN) {
        run = if silent.contains(CodePointMapData::<GeneralCategory>::new().get32(code_point)) { run + 1 } else { 0 };
        if run > LONGEST_SILENT_RUN {
            return Err(vm.range_error("Too many marks, digits or ignored characters in a row to collate"));
        }
        vm.check_termination()?;
    }
    Ok(())
}

/// ICU takes quadratic time over a run of combining marks. Long runs are broken up by an ignorable character, as in
/// Unicode's Stream-Safe Text Format.
fn stream_safe<'a>(vm: &mut Vm, mut units: Units<'a>) -> Result<&'a [u16]> {
    if matches!(units, Units::Utf16(wide) if wide.len() > LONGEST_MARK_RUN) {
        let (mut out, mut marks) = (StringBuilder::new(), 0);
        for code_point in code_points(units) {
            let is_mark =
                GeneralCategoryGroup::Mark.contains(CodePointMapData::<GeneralCategory>::new().get32(code_point));
            marks = if is_mark { marks + 1 } else { 0 };
            if marks > LONGEST_MARK_RUN {
                out.push_unit(vm, GRAPHEME_JOINER)?;
                marks = 1;
            }
            out.push_code_point(vm, code_point)?;
            vm.check_termination()?;
        }
        units = out.finish(vm)?.units(vm)?;
    }
    widened(vm, units)
}

fn settings(vm: &mut Vm, locales: Value, options: Value) -> Result<Settings> {
    let mut settings = Settings::default();
    let locale = locales.as_object().map_or(Ok(locales), |list| list.get(vm, 0u32))?;
    if let Some(tag) = locale.as_string() {
        let tag = tag.units(vm)?;
        let locale = (tag.len() <= LONGEST_LOCALE).then(|| Locale::try_from_str(&tag.to_string()).ok()).flatten();
        settings.preferences = locale.ok_or_else(|| vm.range_error("Incorrect locale information provided"))?.into();
    }
    let Some(options) = options.as_object() else { return Ok(settings) };
    if let Some(numeric) = options.get(vm, key!("numeric"))?.defined() {
        let ordering =
            if numeric.is_truthy() { CollationNumericOrdering::True } else { CollationNumericOrdering::False };
        settings.preferences.numeric_ordering = Some(ordering);
    }
    if let Some(sensitivity) = options.get(vm, key!("sensitivity"))?.defined() {
        (settings.strength, settings.case_level) = match sensitivity.to_string(vm)?.units(vm)? {
            name if name == "base" => (Some(Strength::Primary), None),
            name if name == "accent" => (Some(Strength::Secondary), None),
            name if name == "case" => (Some(Strength::Primary), Some(CaseLevel::On)),
            name if name == "variant" => (None, None),
            _ => return Err(vm.range_error("The sensitivity should be one of base, accent, case, variant.")),
        };
    }
    Ok(settings)
}
