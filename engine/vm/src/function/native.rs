//! Functions written in Rust. Each points at a static description, and can carry two values of its own.

use crate::cell::{Kind, cell_type};
use crate::intrinsics::CommonShape;
use crate::{Class, Completion, Intrinsic, JsString, Name, Object, Result, Shape, Value, Vm};

pub type CallFn = fn(&mut Vm, Value, Args) -> Completion;
/// Gets `new.target` where a call gets `this`, and must give an object.
pub type ConstructFn = fn(&mut Vm, Object, Args) -> Completion;

pub struct Arguments<'a> {
    pub values: &'a [Value],
    pub callee: Object,
}

/// A reference, because a function that copies what its caller has just written word by word stalls the processor.
pub type Args<'a> = &'a Arguments<'a>;

impl<'a> Arguments<'a> {
    /// The argument, or `undefined`.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Value {
        self.values.get(index).copied().unwrap_or(Value::UNDEFINED)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.values.len()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    /// The arguments from `start` on.
    #[inline]
    pub fn rest(&self, start: usize) -> &'a [Value] {
        self.values.get(start..).unwrap_or_default()
    }

    /// An argument that must be callable.
    #[inline]
    pub fn callback(&self, vm: &mut Vm, index: usize) -> Result<Object> {
        self.get(index).to_callable(vm)
    }

    /// One of the two values that the callee was made with.
    #[inline]
    pub fn captured(&self, index: usize) -> Value {
        self.callee.internal(NativeFunction::CAPTURED + index)
    }

    pub fn set_captured(&self, vm: &mut Vm, index: usize, value: impl Into<Value>) {
        self.callee.set_internal(vm, NativeFunction::CAPTURED + index, value);
    }
}

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Native {
    pub call: CallFn,
    pub construct: Option<ConstructFn>,
    /// For the `next` of a built-in iterator, the same step without a result object.
    pub step: Option<crate::iterate::StepFn>,
    pub name: Name,
    /// `"get "` or `"set "` for an accessor.
    pub prefix: &'static str,
    pub length: u8,
}

impl Native {
    pub const fn new(name: &str, length: u8, call: CallFn) -> Native {
        Native { call, construct: None, step: None, name: Name::of(name), prefix: "", length }
    }

    /// A constructor that cannot be called without `new`.
    pub const fn class(name: &str, length: u8, construct: ConstructFn) -> Native {
        fn call(vm: &mut Vm, _: Value, args: Args) -> Completion {
            let name = NativeFunction(args.callee.0).native().name.as_str();
            Err(vm.type_error(format_args!("Constructor {name} requires 'new'")))
        }
        Native::new(name, length, call).constructor(construct)
    }

    pub const fn constructor(self, construct: ConstructFn) -> Native {
        Native { construct: Some(construct), ..self }
    }
}

cell_type!(NativeFunction: kind => kind == Kind::Native);

pub static NATIVE: Class = Class::new("Function", 4).of_kind(Kind::Native);

impl NativeFunction {
    /// The internal slot with the raw address of the [`Native`].
    const DESCRIPTION: usize = 0;
    /// The internal slot with the number of the built-in object that the function is, or was made for.
    const OWNER: usize = 1;
    const CAPTURED: usize = 2;

    /// Makes a function that captures up to two values.
    pub fn create(vm: &mut Vm, native: &'static Native, captured: &[Value]) -> Object {
        let shape = vm.common_shape(CommonShape::Native);
        let function = NativeFunction::with_shape(vm, shape, native, None);
        captured
            .iter()
            .zip(NativeFunction::CAPTURED..)
            .for_each(|(&value, slot)| function.set_internal(vm, slot, value));
        function
    }

    pub(crate) fn with_shape(vm: &mut Vm, shape: Shape, native: &'static Native, owner: Option<Intrinsic>) -> Object {
        let owner = owner.map_or(Value::UNDEFINED, |owner| (owner as u8).into());
        Object::with_internals(vm, shape, &[Value::raw(std::ptr::from_ref(native) as u64), owner])
    }

    #[inline(always)]
    pub fn native(self) -> &'static Native {
        // SAFETY: the slot was filled from such a reference.
        unsafe { &*(self.0.get(Object::FIRST_INTERNAL + NativeFunction::DESCRIPTION).as_raw() as *const Native) }
    }

    /// Which standard function this is: the built-in object that it is or was first a property of, and its name there.
    #[inline]
    pub fn origin(self) -> Option<(Intrinsic, Name)> {
        let owner = Object(self.0).internal(NativeFunction::OWNER).as_int32()?;
        Some((Intrinsic::ALL[owner as usize], self.native().name))
    }

    pub fn length_and_name(self, vm: &mut Vm) -> (u32, Value) {
        let Native { name, prefix, length, .. } = *self.native();
        let name = match (prefix, name.as_str().strip_prefix("@@")) {
            ("", None) => name.string(),
            (_, None) => JsString::short(vm, format!("{prefix}{}", name.as_str()).as_bytes()),
            (_, Some(symbol)) => JsString::short(vm, format!("{prefix}[Symbol.{symbol}]").as_bytes()),
        };
        (length.into(), name.into())
    }
}
