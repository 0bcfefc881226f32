//! Global variables. An instruction's slot keeps the variable's binding, which holds the hole whenever the slow path is
//! needed: before initialization, and after the variable was deleted, reconfigured or shadowed.

use crate::object::Place;
use crate::{Attributes, CellType, Completion, Feedback, Key, Object, Result, Value, Vm};
use windlass_bytecode::{ConstantId, Slot};

/// Finds a top-level `let`, `const` or class, or else an own property of the global object.
fn find(vm: &mut Vm, key: Key) -> Result<Option<(Object, usize, Attributes)>> {
    for holder in vm.roots.global_lexicals.map(Object::assume).into_iter().chain([vm.global()]) {
        if let Some((place @ Place::Entry(entry), attributes)) = holder.find(vm, key) {
            if holder.read(vm, place).is_hole() {
                return Err(vm.reference_error(format_args!("Cannot access '{key}' before initialization")));
            }
            return Ok(Some((holder, entry, attributes)));
        }
    }
    Ok(None)
}

/// `GetGlobal`
pub fn load_global(vm: &mut Vm, feedback: Feedback, slot: Slot, name: ConstantId, for_typeof: bool) -> Completion {
    let key = Key::intern(vm, feedback.body().text(name));
    if let Some((holder, entry, _)) = find(vm, key)?.filter(|found| !found.2.is_accessor()) {
        let binding = holder.bind(vm, entry);
        feedback.set(vm, slot, binding);
        return Ok(binding.get());
    }
    feedback.set(vm, slot, dead_binding());
    let global = vm.global();
    if for_typeof || global.has_property(vm, key)? { global.get(vm, key) } else { Err(vm.not_defined(key)) }
}

/// `SetGlobal`
pub fn store_global(vm: &mut Vm, feedback: Feedback, slot: Slot, name: ConstantId, value: Value) -> Result<()> {
    let (key, global) = (Key::intern(vm, feedback.body().text(name)), vm.global());
    let strict = feedback.info().function().strict;
    feedback.set(vm, slot, dead_binding());
    match find(vm, key)? {
        Some((holder, entry, attributes)) if attributes.is_writable() => {
            let binding = holder.bind(vm, entry);
            feedback.set(vm, slot, binding);
            binding.set(vm, value);
            Ok(())
        }
        Some((holder, ..)) if holder != global => Err(vm.type_error("Assignment to constant variable.")),
        None if strict && !global.has_property(vm, key)? => Err(vm.not_defined(key)),
        _ if strict => global.set(vm, key, value),
        _ => global.set_for(vm, key, value, global.into()).map(drop),
    }
}

/// Marks a slot as having run without giving it a variable.
fn dead_binding() -> crate::Binding {
    #[repr(C, align(8))]
    struct Dead(windlass_gc::Header, Value);
    static DEAD: Dead = Dead(windlass_gc::Header::immortal(0, crate::Kind::Binding as u8, 2), Value::HOLE);
    crate::Binding::wrap(crate::Cell::of_static(&DEAD))
}

impl Vm {
    /// The object that has a global variable as its property: the global object, unless that is shadowed.
    pub fn holder_of_global(&mut self, key: Key) -> Result<Object> {
        Ok(find(self, key)?.map_or_else(|| self.global(), |(holder, ..)| holder))
    }

    #[cold]
    pub fn not_defined(&mut self, name: Key) -> crate::Throw {
        self.reference_error(format_args!("{name} is not defined"))
    }
}
