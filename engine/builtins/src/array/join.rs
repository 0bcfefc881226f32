//! The methods that make a string of the items. As in every engine, an array met again within itself gives "".

use super::Sequence;
use windlass_vm::{Args, Completion, JsString, Result, Slots, StringBuilder, Value, Vm, key, name};

pub fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let object = this.to_object(vm)?;
    match object.get(vm, key!("join"))?.as_callable() {
        Some(join) => join.call(vm, object.into(), &[]),
        None => crate::object::to_string(vm, object.into()),
    }
}

impl Sequence {
    pub fn join(&self, vm: &mut Vm, args: Args) -> Completion {
        let separator = args.get(0).defined().map_or(Ok(name!(",")), |separator| separator.to_string(vm))?;

        let regular = self.as_regular(vm).filter(|_| vm.roots.joining.is_none());
        match regular.and_then(|array| JsString::join_few(vm, array.values(), separator)) {
            Some(joined) => joined.map(Value::from),
            None => self.join_by(vm, separator, |_, item| Ok(item)),
        }
    }

    pub fn localized(&self, vm: &mut Vm, args: Args) -> Completion {
        // The locales and the options are passed on, as with `Intl`.
        self.join_by(vm, name!(","), |vm, item| item.invoke(vm, key!("toLocaleString"), &[args.get(0), args.get(1)]))
    }

    fn join_by(&self, vm: &mut Vm, separator: JsString, convert: impl Fn(&mut Vm, Value) -> Completion) -> Completion {
        let outer = vm.roots.joining;
        let mut links = std::iter::successors(outer.and_then(Value::cast::<Slots>), |link| link.get(1).cast());
        if self.length == 0 || links.any(|link| link.get(0) == self.object.into()) {
            return Ok(JsString::empty().into());
        }
        vm.roots.joining = Some(Slots::of(vm, &[self.object.into(), outer.unwrap_or(Value::NULL)]).into());
        let joined = self.join_items(vm, separator, convert);
        vm.roots.joining = outer;
        joined.map(Value::from)
    }

    fn join_items(
        &self,
        vm: &mut Vm,
        separator: JsString,
        convert: impl Fn(&mut Vm, Value) -> Completion,
    ) -> Result<JsString> {
        let (separator, mut text) = (separator.units(vm)?, StringBuilder::new());
        let separators = (self.length as usize - 1).saturating_mul(separator.len());
        text.reserve(vm, separators.max(self.length.min(1 << 12) as usize * 8))?;
        for index in 0..self.length {
            if index > 0 && !separator.is_empty() {
                text.push_units(vm, separator)?;
            }
            let item = self.get(vm, index)?;
            if !item.is_nullish() {
                let item = convert(vm, item)?;
                match item.as_number() {
                    Some(number) => text.push_number(vm, number)?,
                    None => item.to_string(vm).and_then(|item| text.push(vm, item))?,
                }
            }
            vm.poll()?;
        }
        text.finish(vm)
    }
}
