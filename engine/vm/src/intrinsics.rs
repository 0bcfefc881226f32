//! The built-in objects by name, and how they are made from the library's static tables.
//!
//! An object is made when it is first touched. Its table then holds a marker for each member, and reading a property
//! replaces the marker by the real thing. A fresh runtime has made nothing.

use crate::array::ARRAY;
use crate::function::{CLOSURE, CallFn, NATIVE};
use crate::object::PLAIN;
use crate::shape::ShapeFlags;
use crate::watch::Record;
use crate::{
    Accessor, Array, Attributes, CellType, Class, Completion, Key, Name, Native, NativeFunction, Object, Shape, Value,
    Vm, key,
};

macro_rules! intrinsics {
    ($($name:ident)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        #[repr(u8)]
        pub enum Intrinsic { $($name),* }

        impl Intrinsic {
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$name),*];
        }
    };
}

intrinsics! {
    Global Eval ParseFloat ParseInt ThrowTypeError
    Object ObjectPrototype Function FunctionPrototype Boolean BooleanPrototype Symbol SymbolPrototype Reflect Proxy
    Array ArrayPrototype ArrayValues ArrayToString ArrayIteratorPrototype
    Error ErrorPrototype EvalError EvalErrorPrototype RangeError RangeErrorPrototype
    ReferenceError ReferenceErrorPrototype SyntaxError SyntaxErrorPrototype TypeError TypeErrorPrototype
    UriError UriErrorPrototype AggregateError AggregateErrorPrototype SuppressedError SuppressedErrorPrototype
    StackGetter StackSetter CallSitePrototype
    Iterator IteratorPrototype IteratorHelperPrototype WrapForValidIteratorPrototype
    AsyncIteratorPrototype AsyncFromSyncIteratorPrototype
    GeneratorFunction GeneratorFunctionPrototype GeneratorPrototype AsyncFunction AsyncFunctionPrototype
    AsyncGeneratorFunction AsyncGeneratorFunctionPrototype AsyncGeneratorPrototype Promise PromisePrototype
    DisposableStack DisposableStackPrototype AsyncDisposableStack AsyncDisposableStackPrototype
    Map MapPrototype MapIteratorPrototype Set SetPrototype SetIteratorPrototype
    WeakMap WeakMapPrototype WeakSet WeakSetPrototype WeakRef WeakRefPrototype
    FinalizationRegistry FinalizationRegistryPrototype
    String StringPrototype StringIteratorPrototype RegExp RegExpPrototype RegExpStringIteratorPrototype
    Number NumberPrototype BigInt BigIntPrototype Math Date DatePrototype Json
    ArrayBuffer ArrayBufferPrototype DataView DataViewPrototype TypedArray TypedArrayPrototype
    Int8Array Int8ArrayPrototype Uint8Array Uint8ArrayPrototype Uint8ClampedArray Uint8ClampedArrayPrototype
    Int16Array Int16ArrayPrototype Uint16Array Uint16ArrayPrototype Int32Array Int32ArrayPrototype
    Uint32Array Uint32ArrayPrototype Float16Array Float16ArrayPrototype Float32Array Float32ArrayPrototype
    Float64Array Float64ArrayPrototype BigInt64Array BigInt64ArrayPrototype BigUint64Array BigUint64ArrayPrototype
}

/// The standard library, which another crate supplies.
pub struct Library {
    pub spec: fn(Intrinsic) -> &'static Spec,
}

/// How to make one built-in object.
pub struct Spec {
    pub shell: Shell,
    pub prototype: Option<Intrinsic>,
    pub members: &'static [Member],
}

pub enum Shell {
    Object,
    Array,
    /// Gets its `length` and `name`, unless members have those keys.
    Function(Native),
    /// An object of a class, with the value of its first internal slot.
    Instance(&'static Class, fn() -> Value),
}

impl Spec {
    /// An object that inherits from `Object.prototype`.
    pub const fn object(members: &'static [Member]) -> Spec {
        Spec { shell: Shell::Object, prototype: Some(Intrinsic::ObjectPrototype), members }
    }

    /// A function that inherits from `Function.prototype`.
    pub const fn function(native: Native, members: &'static [Member]) -> Spec {
        Spec { shell: Shell::Function(native), prototype: Some(Intrinsic::FunctionPrototype), members }
    }

    pub const fn inheriting(self, prototype: Intrinsic) -> Spec {
        Spec { prototype: Some(prototype), ..self }
    }
}

#[derive(Clone, Copy)]
pub struct Member {
    pub name: Name,
    pub attributes: Attributes,
    pub definition: Definition,
}

#[derive(Clone, Copy)]
pub enum Definition {
    Method(Native),
    Accessor(Native, Option<Native>),
    Intrinsic(Intrinsic),
    /// The same value as an earlier member of this object was given.
    Alias(Name),
    Number(f64),
    /// A built-in string or symbol.
    Name(Name),
    /// Must not fail or run a script.
    Computed(fn(&mut Vm) -> Value),
}

impl Member {
    /// A writable, configurable, non-enumerable property.
    pub const fn new(name: &str, definition: Definition) -> Member {
        Member { name: Name::of(name), attributes: Attributes::HIDDEN, definition }
    }

    pub const fn with(self, attributes: Attributes) -> Member {
        Member { attributes, ..self }
    }

    pub const fn method(name: &str, length: u8, call: CallFn) -> Member {
        Member::new(name, Definition::Method(Native::new(name, length, call)))
    }

    pub const fn accessor(name: &str, get: CallFn, set: Option<CallFn>) -> Member {
        let setter = match set {
            Some(set) => Some(Native { prefix: "set ", ..Native::new(name, 1, set) }),
            None => None,
        };
        let getter = Native { prefix: "get ", ..Native::new(name, 0, get) };
        Member::new(name, Definition::Accessor(getter, setter))
            .with(Attributes::CONFIGURABLE.union(Attributes::ACCESSOR))
    }

    pub const fn getter(name: &str, get: CallFn) -> Member {
        Member::accessor(name, get, None)
    }

    pub const fn intrinsic(name: &str, intrinsic: Intrinsic) -> Member {
        Member::new(name, Definition::Intrinsic(intrinsic))
    }

    pub const fn alias(name: &str, of: &str) -> Member {
        Member::new(name, Definition::Alias(Name::of(of)))
    }

    /// A constructor's fixed `prototype`.
    pub const fn prototype(prototype: Intrinsic) -> Member {
        Member::intrinsic("prototype", prototype).with(Attributes::empty())
    }

    pub const fn constant(name: &str, value: f64) -> Member {
        Member::new(name, Definition::Number(value)).with(Attributes::empty())
    }

    pub const fn tag(tag: &str) -> Member {
        Member::new("@@toStringTag", Definition::Name(Name::of(tag))).with(Attributes::CONFIGURABLE)
    }

    /// The `Symbol.species` getter.
    pub const fn species() -> Member {
        Member::getter("@@species", |_, this, _| Ok(this))
    }
}

/// Shapes that are needed too often to be looked up.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum CommonShape {
    /// `{}`
    Plain,
    Array,
    Native,
    Bound,
    Function,
    GeneratorFunction,
    AsyncFunction,
    AsyncGeneratorFunction,
    /// `{ value, done }`
    IteratorResult,
    /// The coroutine of an async function.
    AsyncCall,
    Promise,
    Map,
    Set,
    ArrayIterator,
    StringIterator,
    MapIterator,
    SetIterator,
    RegExp,
    /// An array with `index`, `input` and `groups` inline.
    MatchResult,
    /// `length`, `callee` and `Symbol.iterator`, of a sloppy and a strict function.
    SloppyArguments,
    MappedArguments,
    StrictArguments,
}

impl CommonShape {
    pub const COUNT: usize = CommonShape::StrictArguments as usize + 1;
}

/// The low byte of a value that stands for a member not yet made. The object and the member's index follow.
const UNMADE: u64 = 0x32;

impl Value {
    #[inline(always)]
    pub(crate) fn is_unmade(self) -> bool {
        self.bits() & (Value::NUMBER_TAG | 0xff) == UNMADE
    }
}

impl Vm {
    #[inline(always)]
    pub fn intrinsic(&mut self, intrinsic: Intrinsic) -> Object {
        self.roots.intrinsics[intrinsic as usize].map_or_else(|| self.make_intrinsic(intrinsic), Object::assume)
    }

    /// Whether a value is a built-in object, without making that object.
    #[inline]
    pub fn is_intrinsic(&self, value: impl Into<Value>, intrinsic: Intrinsic) -> bool {
        self.roots.intrinsics[intrinsic as usize] == Some(value.into())
    }

    #[inline]
    pub fn global(&mut self) -> Object {
        self.intrinsic(Intrinsic::Global)
    }

    /// Calls a method or a getter of the library's table, whatever a script has put in its place.
    pub fn call_standard(&mut self, owner: Intrinsic, key: Key, this: Value, arguments: &[Value]) -> Completion {
        let member = (self.library.spec)(owner).members.iter().find(|member| member.name.key() == key);
        let Some(Definition::Method(native) | Definition::Accessor(native, _)) = member.map(|it| &it.definition) else {
            panic!("{owner:?} has no function {key}")
        };
        NativeFunction::create(self, native, &[]).call(self, this, arguments)
    }

    #[cold]
    fn make_intrinsic(&mut self, intrinsic: Intrinsic) -> Object {
        let spec = (self.library.spec)(intrinsic);
        let prototype = spec.prototype.map(|prototype| self.intrinsic(prototype));
        let class = match spec.shell {
            Shell::Object => &PLAIN,
            Shell::Array => &ARRAY,
            Shell::Function(_) => &NATIVE,
            Shell::Instance(class, _) => class,
        };
        let shape = Shape::unique(self, prototype, class, ShapeFlags::empty());
        shape.set_intrinsic(intrinsic);
        let object = match &spec.shell {
            Shell::Object => Object::with_shape(self, shape),
            Shell::Array => Array::adopt(Object::with_shape(self, shape)).object(),
            Shell::Function(native) => NativeFunction::with_shape(self, shape, native, Some(intrinsic)),
            Shell::Instance(_, primitive) => Object::with_internals(self, shape, &[primitive()]),
        };
        let function = Value::from(object).cast::<NativeFunction>();
        let table = object.move_to_table(self, spec.members.len() + if function.is_some() { 2 } else { 0 }, shape);
        let append = |vm: &mut Vm, key: Key, value, attributes: Attributes| {
            table.append(vm, vm.hash_word(key.word().bits()), key.word(), value, attributes.bits());
        };
        if let Some((length, name)) = function.map(|function| function.length_and_name(self)) {
            for (key, value) in [(key!("length"), length.into()), (key!("name"), name)] {
                if spec.members.iter().all(|member| member.name.key() != key) {
                    append(self, key, value, Attributes::CONFIGURABLE);
                }
            }
        }
        for (index, member) in spec.members.iter().enumerate() {
            // SAFETY: the marker is an immediate, and `Object::read` replaces it before anything else sees it.
            let marker = unsafe { Value::from_bits((index as u64) << 16 | (intrinsic as u64) << 8 | UNMADE) };
            append(self, member.name.key(), marker, member.attributes);
            if member.attributes.is_enumerable() {
                shape.add_flags(ShapeFlags::ENUMERATES);
            }
        }
        for member in spec.members {
            // A script could replace the original before it reads the alias.
            if let Definition::Alias(original) = member.definition {
                let value = object.ordinary_get_own_property(self, original.key()).expect("the original exists").value;
                let (_, entry) = object.find_entry(self, member.name.key()).expect("it was just added");
                table.set_value(self, entry, value);
            }
        }
        if intrinsic == Intrinsic::ThrowTypeError {
            shape.add_flags(ShapeFlags::NOT_EXTENSIBLE);
        }
        self.roots.intrinsics[intrinsic as usize] = Some(object.into());
        object
    }

    #[cold]
    pub(crate) fn make_member(&mut self, marker: Value) -> Value {
        let owner = Intrinsic::ALL[usize::from((marker.bits() >> 8) as u8)];
        let function = |vm: &mut Vm, native| {
            let shape = vm.common_shape(CommonShape::Native);
            Value::from(NativeFunction::with_shape(vm, shape, native, Some(owner)))
        };
        match &(self.library.spec)(owner).members[(marker.bits() >> 16) as usize].definition {
            Definition::Method(native) => function(self, native),
            Definition::Accessor(get, set) => {
                let (get, set) =
                    (function(self, get), set.as_ref().map_or(Value::UNDEFINED, |set| function(self, set)));
                Accessor::new(self, get, set).into()
            }
            Definition::Intrinsic(intrinsic) => self.intrinsic(*intrinsic).into(),
            Definition::Alias(_) => unreachable!("an alias is made with its object"),
            Definition::Number(number) => (*number).into(),
            Definition::Name(name) => name.key().word(),
            Definition::Computed(compute) => compute(self),
        }
    }

    #[inline(always)]
    pub fn common_shape(&mut self, which: CommonShape) -> Shape {
        self.roots.shapes[which as usize].map_or_else(|| self.make_common_shape(which), Shape::assume)
    }

    #[inline(always)]
    pub fn has_common_shape(&self, object: Object, which: CommonShape) -> bool {
        self.roots.shapes[which as usize].is_some_and(|shape| Shape::assume(shape).id() == object.shape_id())
    }

    #[cold]
    fn make_common_shape(&mut self, which: CommonShape) -> Shape {
        use Intrinsic::*;
        let arguments = |callee| {
            vec![
                (key!("length"), Attributes::HIDDEN),
                (key!("callee"), callee),
                (key!("@@iterator"), Attributes::HIDDEN),
            ]
        };
        let (prototype, class, fields) = match which {
            CommonShape::Plain => (ObjectPrototype, &PLAIN, vec![]),
            CommonShape::Array => (ArrayPrototype, &ARRAY, vec![]),
            CommonShape::Native => (FunctionPrototype, &NATIVE, vec![]),
            CommonShape::Bound => (FunctionPrototype, &crate::function::BOUND, vec![]),
            CommonShape::Function => (FunctionPrototype, &CLOSURE, vec![]),
            CommonShape::GeneratorFunction => (GeneratorFunctionPrototype, &CLOSURE, vec![]),
            CommonShape::AsyncFunction => (AsyncFunctionPrototype, &CLOSURE, vec![]),
            CommonShape::AsyncGeneratorFunction => (AsyncGeneratorFunctionPrototype, &CLOSURE, vec![]),
            CommonShape::IteratorResult => (
                ObjectPrototype,
                &PLAIN,
                vec![(key!("value"), Attributes::DEFAULT), (key!("done"), Attributes::DEFAULT)],
            ),
            CommonShape::AsyncCall => (ObjectPrototype, &crate::coroutine::ASYNC_FUNCTION, vec![]),
            CommonShape::Promise => (PromisePrototype, &crate::promise::PROMISE, vec![]),
            CommonShape::Map => (MapPrototype, &crate::collection::MAP, vec![]),
            CommonShape::Set => (SetPrototype, &crate::collection::SET, vec![]),
            CommonShape::ArrayIterator => (ArrayIteratorPrototype, &crate::iterators::ARRAY_ITERATOR, vec![]),
            CommonShape::StringIterator => (StringIteratorPrototype, &crate::iterators::STRING_ITERATOR, vec![]),
            CommonShape::MapIterator => (MapIteratorPrototype, &crate::iterators::MAP_ITERATOR, vec![]),
            CommonShape::SetIterator => (SetIteratorPrototype, &crate::iterators::SET_ITERATOR, vec![]),
            CommonShape::RegExp => {
                (RegExpPrototype, &crate::regexp::REGEXP, vec![(key!("lastIndex"), Attributes::WRITABLE)])
            }
            CommonShape::MatchResult => (
                ArrayPrototype,
                &ARRAY,
                [key!("index"), key!("input"), key!("groups")].map(|key| (key, Attributes::DEFAULT)).into(),
            ),
            CommonShape::SloppyArguments => {
                (ObjectPrototype, &crate::arguments::ARGUMENTS, arguments(Attributes::HIDDEN))
            }
            CommonShape::MappedArguments => {
                (ObjectPrototype, &crate::language::MAPPED_ARGUMENTS, arguments(Attributes::HIDDEN))
            }
            CommonShape::StrictArguments => {
                (ObjectPrototype, &crate::arguments::ARGUMENTS, arguments(Attributes::ACCESSOR))
            }
        };
        let prototype = self.intrinsic(prototype);
        let capacity = if which == CommonShape::Plain { Shape::EMPTY_LITERAL_CAPACITY } else { fields.len() };
        let flags = if class.kind >= crate::Kind::FIRST_CALLABLE { ShapeFlags::FRESH } else { ShapeFlags::empty() };
        let root = Shape::root(self, Some(prototype), class, capacity, flags);
        let shape = fields.into_iter().fold(root, |shape, (key, attributes)| shape.with(self, key, attributes));
        crate::regexp::record_fields(self, which, shape);
        if which == CommonShape::IteratorResult {
            shape.field(0).owner.widen(self, Record::all() - Record::OVERWRITTEN);
            shape.widen(self, Record::ODDBALL);
        }
        if class == &crate::arguments::ARGUMENTS {
            let records = [Record::INT32, Record::CELL, Record::CELL];
            shape.fields().zip(records).for_each(|(field, record)| field.owner.widen(self, record));
        }
        self.roots.shapes[which as usize] = Some(shape.into());
        shape
    }
}
