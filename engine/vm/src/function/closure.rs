//! A closure is a function literal's [`FunctionInfo`] and a scope.

use crate::cell::{Kind, cell_type};
use crate::intrinsics::CommonShape;
use crate::object::PLAIN;
use crate::shape::ShapeFlags;
use crate::{
    Attributes, Class, Completion, FunctionInfo, Intrinsic, Key, Object, Property, Result, Shape, Value, Vm, key,
};
use windlass_bytecode::{Body, CoroutineKind, FunctionKind, Instruction, Register};

cell_type!(Closure);

pub static CLOSURE: Class = Class::new("Function", 3).of_kind(Kind::Closure);

impl Closure {
    pub const INFO: usize = 2;
    pub const SCOPE: usize = 3;
    /// The word with the root shape of the objects that `new` makes, or `undefined` until that is asked for.
    pub const INSTANCES: usize = 4;
    pub const WORDS: usize = 5;

    #[inline]
    pub fn new(vm: &mut Vm, info: FunctionInfo, scope: Value) -> Closure {
        info.count_closure(vm);
        let shape = Closure::fresh_shape(vm, info);
        let cell = vm.alloc(Kind::Closure, shape.id(), Closure::WORDS);
        cell.init(Object::STORAGE, Object::empty_storage());
        cell.init(Closure::INFO, info);
        cell.init(Closure::SCOPE, scope);
        cell.init(Closure::INSTANCES, Value::UNDEFINED);
        Closure(cell)
    }

    /// The shape of a new closure of the function.
    #[inline]
    pub fn fresh_shape(vm: &mut Vm, info: FunctionInfo) -> Shape {
        vm.common_shape(match info.function().coroutine {
            None => CommonShape::Function,
            Some(CoroutineKind::Generator) => CommonShape::GeneratorFunction,
            Some(CoroutineKind::Async) => CommonShape::AsyncFunction,
            Some(CoroutineKind::AsyncGenerator) => CommonShape::AsyncGeneratorFunction,
        })
    }

    #[inline(always)]
    pub fn object(self) -> Object {
        Object(self.0)
    }

    #[inline(always)]
    pub fn info(self) -> FunctionInfo {
        self.0.load(Closure::INFO)
    }

    #[inline(always)]
    pub fn scope(self) -> Value {
        self.0.get(Closure::SCOPE)
    }

    #[inline(always)]
    pub fn call(self, vm: &mut Vm, this: Value, arguments: &[Value]) -> Completion {
        let activation = vm.activation;
        // SAFETY: the entry belongs to this closure's function, and the arguments outlive the call.
        let result = unsafe { self.info().entry()(vm, self, this, arguments.len(), arguments.as_ptr()) };
        vm.activation = activation;
        result
    }

    /// The object that the `prototype` property starts with. A class defines its own.
    pub(super) fn default_prototype(self, vm: &mut Vm) -> Option<Object> {
        let function = self.info().function();
        let parent = match (function.coroutine, function.kind) {
            (Some(CoroutineKind::Generator), _) => Intrinsic::GeneratorPrototype,
            (Some(CoroutineKind::AsyncGenerator), _) => Intrinsic::AsyncGeneratorPrototype,
            (None, FunctionKind::Normal) => {
                let prototype = Object::plain(vm);
                prototype.add_field(vm, key!("constructor"), Property::data(self, Attributes::HIDDEN));
                return Some(prototype);
            }
            _ => return None,
        };
        Some(Object::builtin(vm, &PLAIN, parent, &[]))
    }

    #[inline(always)]
    pub fn known_instance_shape(self) -> Option<Shape> {
        self.0.get(Closure::INSTANCES).as_cell().map(Shape)
    }

    /// The root shape of what `new` makes, if this is a constructor whose `prototype` is an object. It stays so for as
    /// long as the watch of the name `prototype` is valid. Runs no script.
    #[inline]
    pub fn instance_shape(self, vm: &mut Vm) -> Option<Shape> {
        if !self.info().is_constructor() {
            return None;
        }
        self.known_instance_shape().or_else(|| {
            let property = self.object().ordinary_get_own_property(vm, key!("prototype"))?;
            let prototype = property.value.as_object()?;
            let shape = Shape::root(vm, Some(prototype), &PLAIN, 0, ShapeFlags::CONSTRUCTED);
            self.0.set(vm, Closure::INSTANCES, shape);
            Some(shape)
        })
    }

    /// The shape of the generators that this function makes, which it remembers as a constructor does its instances'.
    #[inline(never)]
    pub(crate) fn generator_shape(self, vm: &mut Vm, class: &'static Class, default: Intrinsic) -> Result<Shape> {
        let own = self.object().get(vm, key!("prototype"))?.as_object();
        let prototype = own.unwrap_or_else(|| vm.intrinsic(default));
        let shape = Shape::root(vm, Some(prototype), class, 0, ShapeFlags::empty());
        if own.is_some() {
            self.0.set(vm, Closure::INSTANCES, shape);
        }
        Ok(shape)
    }

    /// Does the caller's part of `new`, and gives the `this` to call this constructor with. No script may run between
    /// this and the call.
    #[inline]
    pub fn begin_construct(self, vm: &mut Vm, new_target: Object) -> Result<Value> {
        let info = self.info();
        let wants_new_target = info.feedback(vm)?.body().uses_new_target;
        let this = if info.function().kind == FunctionKind::DerivedConstructor {
            Value::HOLE
        } else if let Some(shape) = Value::from(new_target).cast::<Closure>().and_then(|it| it.instance_shape(vm)) {
            if !shape.is_settled() {
                shape.expect_fields(assigned_fields(info.feedback(vm)?.body()));
                shape.count_trial();
            }
            Object::with_shape(vm, shape).into()
        } else {
            let prototype = new_target.prototype_for_new(vm, Intrinsic::ObjectPrototype)?;
            Object::new(vm, &PLAIN, Some(prototype), &[]).into()
        };
        if wants_new_target {
            vm.new_target = new_target.into();
        }
        Ok(this)
    }
}

/// How many names a constructor stores to on `this`.
#[cold]
fn assigned_fields(body: &Body) -> usize {
    let names = body.instructions().filter_map(|(_, instruction)| match instruction {
        Instruction::SetNamed { object: Register::THIS, name, .. } => Some(name),
        _ => None,
    });
    names.collect::<hashbrown::HashSet<_>>().len()
}

impl Object {
    /// Follows a change to a property that may be a constructor's `prototype`.
    #[inline]
    pub(crate) fn note_prototype_property(self, vm: &mut Vm, key: Key) {
        if self.kind() == Kind::Closure && key == key!("prototype") && Closure(self.0).known_instance_shape().is_some()
        {
            self.0.set_bits(Closure::INSTANCES, Value::UNDEFINED.bits());
            vm.expire_name(key);
        }
    }
}
