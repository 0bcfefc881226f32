//! Unicode normalization forms, and lone surrogates.

use super::{code_point_at, code_points, receiver, widened};
use icu_normalizer::properties::{CanonicalCombiningClassMap, CanonicalComposition};
use icu_normalizer::{ComposingNormalizer, DecomposingNormalizer};
use std::collections::BTreeMap;
use windlass_vm::{Args, Completion, Result, StringBuilder, Units, Value, Vm};

/// ICU cannot be interrupted, so of a longer text it is given one character at a time.
const MAX_AT_ONCE: usize = 1 << 12;

/// Splits the text at its first lone surrogate, which goes to neither part.
fn split_at_lone_surrogate<'a>(vm: &mut Vm, units: Units<'a>) -> Result<(Units<'a>, Option<(u16, Units<'a>)>)> {
    let mut index = 0;
    while matches!(units, Units::Utf16(_))
        && let Some(skipped) = units.slice(index..).position(vm, |unit| (0xD800..=0xDFFF).contains(&unit))?
    {
        index += skipped;
        if code_point_at(units, index).is_some_and(|found| found.1 == 1) {
            return Ok((units.slice(..index), Some((units.at(index), units.slice(index + 1..)))));
        }
        index += 2;
        vm.poll()?;
    }
    Ok((units, None))
}

/// Has `text` append each well-formed stretch, and appends what `lone` makes of each lone surrogate.
fn rewrite(
    vm: &mut Vm,
    mut units: Units,
    text: impl Fn(&mut Vm, &mut StringBuilder, Units) -> Result<()>,
    lone: fn(u16) -> u16,
) -> Completion {
    let mut out = StringBuilder::new();
    loop {
        let (stretch, rest) = split_at_lone_surrogate(vm, units)?;
        text(vm, &mut out, stretch)?;
        let Some((surrogate, rest)) = rest else { return Ok(out.finish(vm)?.into()) };
        out.push_unit(vm, lone(surrogate))?;
        units = rest;
        vm.poll()?;
    }
}

pub fn is_well_formed(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let units = receiver(vm, this, "isWellFormed")?.units(vm)?;
    Ok(split_at_lone_surrogate(vm, units)?.1.is_none().into())
}

pub fn to_well_formed(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let units = receiver(vm, this, "toWellFormed")?.units(vm)?;
    rewrite(vm, units, |vm, out, stretch| out.push_units(vm, stretch), |_| 0xFFFD)
}

pub fn normalize(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let string = receiver(vm, this, "normalize")?;
    let form = args.get(0).defined().map_or(Ok(Units::Latin1(b"NFC")), |form| form.to_string(vm)?.units(vm))?;
    // Each form, with the first unit that it could change.
    let forms = [("NFC", 0x300), ("NFD", 0xC0), ("NFKC", 0xA0), ("NFKD", 0xA0)];
    let Some((form, first_affected)) = forms.into_iter().find(|known| form == known.0) else {
        return Err(vm.range_error("The normalization form should be one of NFC, NFD, NFKC, NFKD."));
    };
    let units = string.units(vm)?;
    if units.position(vm, |unit| unit >= first_affected)?.is_none() {
        return Ok(string.into());
    }
    let (composes, is_compatible) = (form.ends_with('C'), form.contains('K'));
    let decomposer = if is_compatible { DecomposingNormalizer::new_nfkd() } else { DecomposingNormalizer::new_nfd() };
    let composer = if is_compatible { ComposingNormalizer::new_nfkc() } else { ComposingNormalizer::new_nfc() };
    let normalize = |vm: &mut Vm, out: &mut StringBuilder, stretch: Units| {
        if stretch.len() <= MAX_AT_ONCE {
            let wide = widened(vm, stretch)?;
            let normal = if composes { composer.normalize_utf16(wide) } else { decomposer.normalize_utf16(wide) };
            return out.push_units(vm, &*normal);
        }
        let mut cluster = Cluster { composes, ..Cluster::default() };
        for c in code_points(stretch).filter_map(char::from_u32) {
            match c.is_ascii() {
                true => cluster.add(vm, out, c)?,
                false => decomposer.normalize_iter(std::iter::once(c)).try_for_each(|c| cluster.add(vm, out, c))?,
            }
            vm.poll()?;
        }
        cluster.end(vm, out, None)
    };
    rewrite(vm, units, normalize, |surrogate| surrogate)
}

/// A starter and the marks that follow it, decomposed. They are ordered as they come, so no step takes long however
/// many there are.
#[derive(Default)]
struct Cluster {
    composes: bool,
    starter: Option<char>,
    /// The marks of each combining class.
    marks: BTreeMap<u8, StringBuilder>,
}

impl Cluster {
    fn add(&mut self, vm: &mut Vm, out: &mut StringBuilder, c: char) -> Result<()> {
        match CanonicalCombiningClassMap::new().get_u8(c) {
            0 => self.end(vm, out, Some(c)),
            class => self.marks.entry(class).or_default().push_code_point(vm, c.into()),
        }
    }

    /// Joins a character to the starter, if the two compose.
    fn absorb(&mut self, c: Option<char>) -> bool {
        let pair = self.starter.zip(c).filter(|_| self.composes);
        let composite = pair.and_then(|(starter, c)| CanonicalComposition::new().compose(starter, c));
        composite.inspect(|&composite| self.starter = Some(composite)).is_some()
    }

    /// Writes the cluster out and begins the next, unless the next starter joins this one.
    fn end(&mut self, vm: &mut Vm, out: &mut StringBuilder, next: Option<char>) -> Result<()> {
        let (classes, mut left) = (std::mem::take(&mut self.marks), Vec::new());
        for marks in classes.values() {
            // A mark that stays blocks the rest of its class.
            let absorbed = code_points(marks.units()).take_while(|&mark| self.absorb(char::from_u32(mark)));
            let length: usize = absorbed.map(|mark| 1 + usize::from(mark > 0xFFFF)).sum();
            left.extend(Some(marks.units().slice(length..)).filter(|rest| !rest.is_empty()));
        }
        if left.is_empty() && self.absorb(next) {
            return Ok(());
        }
        std::mem::replace(&mut self.starter, next).map_or(Ok(()), |starter| out.push_code_point(vm, starter.into()))?;
        left.into_iter().try_for_each(|marks| out.push_units(vm, marks))
    }
}
