//! Builds the result of `replace` and `replaceAll`, whatever found the matches.

use std::ops::Range;
use windlass_vm::regexp::Pattern;
use windlass_vm::{Completion, JsString, List, Object, Result, StringBuilder, Units, Value, Vm};

const DOLLAR: u16 = b'$' as u16;

/// Where the groups of a match are.
#[derive(Clone, Copy)]
pub enum Groups<'a> {
    /// With the latest search, which was for this pattern.
    Searched(Pattern),
    /// In a list of strings or `undefined` that starts with the whole match, and in an object by name.
    Listed { texts: &'a [Value], named: Value },
}

#[derive(Clone, Copy)]
enum Replacer<'a> {
    Function(Object),
    /// A string without `$`.
    Literal(Units<'a>),
    Template(Units<'a>),
}

pub struct Replacement<'a> {
    subject: JsString,
    units: Units<'a>,
    replacer: Replacer<'a>,
    out: StringBuilder,
    /// How much of the subject is dealt with, or `None` before the first match.
    done: Option<usize>,
    /// The arguments of a function, kept for their storage.
    arguments: List,
}

impl<'a> Replacement<'a> {
    #[inline]
    pub fn new(vm: &mut Vm, subject: JsString, replacer: Value) -> Result<Replacement<'a>> {
        let replacer = match replacer.as_callable() {
            Some(function) => Replacer::Function(function),
            None => {
                let text = replacer.to_string(vm)?.units(vm)?;
                text.position(vm, |unit| unit == DOLLAR)?.map_or(Replacer::Literal(text), |_| Replacer::Template(text))
            }
        };
        let units = subject.units(vm)?;
        Ok(Replacement { subject, units, replacer, out: StringBuilder::new(), done: None, arguments: List::new() })
    }

    /// Replaces a match. One that starts within the previous match is evaluated and dropped.
    #[inline]
    pub fn add(&mut self, vm: &mut Vm, range: Range<usize>, groups: Groups) -> Result<()> {
        if self.done.is_none() {
            self.out.reserve(vm, self.units.len().min(1 << 12))?;
        }
        let (done, kept) = (self.done.unwrap_or(0), self.out.len());
        self.out.push_units(vm, self.units.slice(done.min(range.start)..range.start))?;
        let range = range.start..range.end.min(self.units.len());
        match self.replacer {
            // Expanding is what refuses `null` for the named groups.
            Replacer::Literal(text) if !matches!(groups, Groups::Listed { named: Value::NULL, .. }) => {
                self.out.push_units(vm, text)?
            }
            Replacer::Literal(text) | Replacer::Template(text) => self.expand(vm, text, range.clone(), groups)?,
            Replacer::Function(function) => {
                let text = self.call(vm, function, range.start, groups)?.to_string(vm)?;
                self.out.push(vm, text)?;
            }
        }
        if range.start < done {
            self.out.truncate(kept);
        } else {
            self.done = Some(range.end);
        }
        Ok(())
    }

    #[inline]
    pub fn finish(mut self, vm: &mut Vm) -> Completion {
        let Some(done) = self.done else { return Ok(self.subject.into()) };
        self.out.push_units(vm, self.units.slice(done..))?;
        Ok(self.out.finish(vm)?.into())
    }

    fn call(&mut self, vm: &mut Vm, function: Object, start: usize, groups: Groups) -> Completion {
        let arguments = &mut self.arguments;
        arguments.truncate(0);
        let named = match groups {
            Groups::Searched(pattern) => {
                for index in 0..pattern.group_count(vm)? {
                    let text = vm.group_text(self.subject, index)?;
                    arguments.push(vm, text)?;
                }
                pattern.groups_object(vm, arguments)?
            }
            Groups::Listed { texts, named } => {
                vm.check_argument_count(texts.len() + 3)?;
                arguments.extend(vm, texts)?;
                named
            }
        };
        arguments.extend(vm, &[start.into(), self.subject.into(), named][..2 + usize::from(!named.is_undefined())])?;
        function.call(vm, Value::UNDEFINED, arguments)
    }

    /// `GetSubstitution`
    fn expand(&mut self, vm: &mut Vm, mut template: Units, range: Range<usize>, mut groups: Groups) -> Result<()> {
        let (count, mut has_names) = match &mut groups {
            Groups::Searched(pattern) => (pattern.group_count(vm)?, pattern.has_names()),
            Groups::Listed { texts, named } if named.is_undefined() => (texts.len(), false),
            Groups::Listed { texts, named } => {
                *named = named.to_object(vm)?.into();
                (texts.len(), true)
            }
        };
        while let Some(dollar) = template.position(vm, |unit| unit == DOLLAR)? {
            self.out.push_units(vm, template.slice(..dollar))?;
            let rest = template.slice(dollar + 1..);
            let (part, length) = match rest.get(0).and_then(|unit| u8::try_from(unit).ok()) {
                Some(b'$') => (rest.slice(..1), 1),
                Some(b'&') => (self.group(vm, groups, 0)?, 1),
                Some(b'`') => (self.units.slice(..range.start), 1),
                Some(b'\'') => (self.units.slice(range.end..), 1),
                Some(b'<') if has_names && let Some(end) = rest.position(vm, |unit| unit == b'>'.into())? => {
                    (self.named_group(vm, groups, rest.slice(1..end))?, end + 1)
                }
                _ if let Some((index, digits)) = group_number(rest, count) => (self.group(vm, groups, index)?, digits),
                other => {
                    // Once a name is left open, all later ones are.
                    has_names &= other != Some(b'<');
                    (template.slice(dollar..=dollar), 0)
                }
            };
            self.out.push_units(vm, part)?;
            template = rest.slice(length..);
            vm.poll()?;
        }
        self.out.push_units(vm, template)
    }

    fn group(&self, vm: &mut Vm, groups: Groups, index: usize) -> Result<Units<'a>> {
        match groups {
            Groups::Searched(_) => Ok(self.units.slice(vm.group(index).unwrap_or_default())),
            Groups::Listed { texts, .. } => texts[index].as_string().unwrap_or(JsString::empty()).units(vm),
        }
    }

    fn named_group(&self, vm: &mut Vm, groups: Groups, name: Units) -> Result<Units<'a>> {
        let nothing = Ok(self.units.slice(..0));
        match groups {
            Groups::Searched(pattern) => {
                pattern.group_named(vm, name)?.map_or(nothing, |index| self.group(vm, groups, index))
            }
            Groups::Listed { named, .. } => {
                let key = JsString::from_units(vm, name)?.to_key(vm)?;
                named.get(vm, key)?.defined().map_or(nothing, |text| text.to_string(vm)?.units(vm))
            }
        }
    }
}

/// The group that the one or two digits at the start of `text` name, and how many digits that takes.
fn group_number(text: Units, count: usize) -> Option<(usize, usize)> {
    let digit =
        |index| text.get(index).filter(|unit| (0x30..=0x39).contains(unit)).map(|unit| usize::from(unit - 0x30));
    let first = digit(0)?;
    let two_digits = digit(1).map(|second| (10 * first + second, 2)).filter(|found| found.0 < count);
    two_digits.or(Some((first, 1))).filter(|found| (1..count).contains(&found.0))
}
