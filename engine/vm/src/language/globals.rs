//! Global declarations. A `var` or a function is a property of the global object. A `let`, `const` or class is a
//! property of an object that no script sees, which is asked first; it holds the hole until it is initialized, and a
//! constant is not writable.

use super::constant_of;
use crate::object::{Growth, PLAIN};
use crate::{Attributes, CellType, Completion, Descriptor, Key, Object, Property, Result, Throw, Value, Vm};
use windlass_bytecode::{Constant, Declared, GlobalCode};

fn lexicals(vm: &mut Vm) -> Object {
    vm.roots.global_lexicals.map(Object::assume).unwrap_or_else(|| {
        let lexicals = Object::new_unique(vm, &PLAIN, None);
        vm.roots.global_lexicals = Some(lexicals.into());
        lexicals
    })
}

fn find_lexical(vm: &mut Vm, key: Key) -> Option<Property> {
    Object::assume(vm.roots.global_lexicals?).ordinary_get_own_property(vm, key)
}

fn already_declared(vm: &mut Vm, key: Key) -> Throw {
    vm.syntax_error(format_args!("Identifier '{key}' has already been declared"))
}

pub(super) fn declare_globals(vm: &mut Vm, function: Value, constant: Value) -> Completion {
    let Constant::Declarations { names, code } = constant_of(vm, function, constant)?.0 else {
        unreachable!("the constant lists declarations")
    };
    let global = vm.global();
    // Nothing is declared unless all can be, and clashes of names are reported first.
    for check in [check_name, check_property] {
        for (name, kind) in names {
            let key = Key::intern(vm, name);
            check(vm, global, key, *kind, *code)?;
            vm.poll()?;
        }
    }
    let is_function = |kind: Declared| kind == Declared::Function;
    for (name, kind) in names.iter().filter(|it| is_function(it.1)).chain(names.iter().filter(|it| !is_function(it.1)))
    {
        let key = Key::intern(vm, name);
        declare(vm, global, key, *kind, *code)?;
        vm.poll()?;
    }
    Ok(Value::UNDEFINED)
}

fn check_name(vm: &mut Vm, global: Object, key: Key, kind: Declared, code: GlobalCode) -> Result<()> {
    let is_lexical = find_lexical(vm, key).is_some();
    let clashes = match kind {
        Declared::BlockFunction => false,
        Declared::Var | Declared::Function => is_lexical,
        Declared::Let | Declared::Const => {
            is_lexical && code != GlobalCode::Repl || global.find(vm, key).is_some_and(|(_, it)| !it.is_configurable())
        }
    };
    if clashes { Err(already_declared(vm, key)) } else { Ok(()) }
}

/// CanDeclareGlobalVar and CanDeclareGlobalFunction.
fn check_property(vm: &mut Vm, global: Object, key: Key, kind: Declared, _: GlobalCode) -> Result<()> {
    let is_possible = match (kind, global.find(vm, key)) {
        (Declared::Var | Declared::Function, None) => global.ordinary_is_extensible(vm),
        (Declared::Function, Some((_, it))) => it.is_configurable() || it.is_writable() && it.is_enumerable(),
        _ => true,
    };
    if is_possible { Ok(()) } else { Err(global.failed_definition(vm, key)) }
}

fn declare(vm: &mut Vm, global: Object, key: Key, kind: Declared, code: GlobalCode) -> Result<()> {
    let mut attributes = Attributes::DEFAULT;
    attributes.set(Attributes::CONFIGURABLE, code != GlobalCode::Script);
    let variable = Descriptor::data(Value::UNDEFINED, attributes);
    match (kind, global.find(vm, key)) {
        (Declared::BlockFunction, _) if find_lexical(vm, key).is_some() => Ok(()),
        (Declared::Var | Declared::BlockFunction, None) => global.define_own_property(vm, key, variable).map(drop),
        (Declared::Function, found) if found.is_none_or(|(_, it)| it.is_configurable()) => {
            global.define(vm, key, variable)
        }
        (Declared::Var | Declared::BlockFunction | Declared::Function, _) => Ok(()),
        (Declared::Let | Declared::Const, _) => {
            // Caches that lead to what the new variable hides or replaces must look again.
            if let Some((_, entry)) = global.find_entry(vm, key) {
                global.release(vm, key, entry);
            }
            vm.expire_name(key);
            let lexicals = lexicals(vm);
            lexicals.ordinary_delete(vm, key)?;
            let attributes = if kind == Declared::Let { Attributes::HIDDEN } else { Attributes::CONFIGURABLE };
            lexicals.add(vm, key, Property::data(Value::HOLE, attributes), Growth::Named)
        }
    }
}

pub(super) fn initialize_global(vm: &mut Vm, name: Value, value: Value) -> Completion {
    let (key, lexicals) = (name.to_key(vm)?, lexicals(vm));
    let (place, _) = lexicals.find(vm, key).expect("the variable has been declared");
    lexicals.overwrite(vm, key, place, value);
    Ok(value)
}

pub(super) fn set_block_function(vm: &mut Vm, name: Value, value: Value) -> Completion {
    let (key, global) = (name.to_key(vm)?, vm.global());
    if find_lexical(vm, key).is_none() {
        global.set_for(vm, key, value, global.into())?;
    }
    Ok(value)
}

pub(super) fn delete_global(vm: &mut Vm, name: Value) -> Completion {
    let (key, global) = (name.to_key(vm)?, vm.global());
    Ok((find_lexical(vm, key).is_none() && global.delete(vm, key)?).into())
}

pub(super) fn set_global_strictly(vm: &mut Vm, name: Value, value: Value) -> Completion {
    let (key, global) = (name.to_key(vm)?, vm.global());
    match find_lexical(vm, key) {
        None => super::set_binding(vm, global.into(), name, value, Value::TRUE),
        Some(it) if it.value.is_hole() => {
            Err(vm.reference_error(format_args!("Cannot access '{key}' before initialization")))
        }
        Some(it) if it.attributes.is_writable() => initialize_global(vm, name, value),
        Some(_) => Err(vm.type_error("Assignment to constant variable.")),
    }
}
