//! Handles to objects and arrays. Each operation is the script's own: getters, setters and proxies run.

use crate::convert::{copy_text, locate, take};
use crate::entry::fail;
use crate::handle::handle_type;
use crate::vm::{self, CellType, Key, Vm};
use crate::{Context, Error, FromJs, Function, HostFunction, IntoArgs, IntoJs, JsString, Result, Symbol, Value};

handle_type! {
    /// Any object.
    ///
    /// ```
    /// # let mut rt = windlass::Runtime::new(&windlass::Engine::new());
    /// let point = windlass::Object::new(&mut rt)?;
    /// point.set(&mut rt, "x", 3)?;
    /// rt.set("point", &point)?;
    /// rt.eval::<()>("point.x *= 2")?;
    /// assert_eq!(point.get::<i32>(&mut rt, "x")?, 6);
    /// # Ok::<(), windlass::Error>(())
    /// ```
    Object(vm::Object): "an object", |_, value| value.as_object()
}

/// What can name a property: text, an index or a symbol.
pub trait IntoKey {
    #[doc(hidden)]
    fn into_key(self, vm: &mut Vm) -> vm::Result<Key>;
}

impl IntoKey for &str {
    fn into_key(self, vm: &mut Vm) -> vm::Result<Key> {
        Key::new(vm, self)
    }
}

macro_rules! keys_by_value {
    ($($type:ty),*) => {$(
        impl IntoKey for $type {
            fn into_key(self, vm: &mut Vm) -> vm::Result<Key> {
                self.into_raw(vm)?.to_key(vm)
            }
        }
    )*};
}
keys_by_value!(String, &String, i32, u32, usize, &JsString, &Symbol, &Value);

impl Object {
    /// Makes `{}`.
    pub fn new(cx: &mut Context) -> Result<Object> {
        cx.enter(|vm| {
            let object = vm::Object::plain(vm);
            Ok(Object::hold(vm, object))
        })
    }

    fn with_key<T>(
        &self,
        cx: &mut Context,
        key: impl IntoKey,
        work: impl FnOnce(&mut Vm, vm::Object, Key) -> vm::Result<T>,
    ) -> Result<T> {
        cx.enter(|vm| {
            let (object, key) = (self.raw(vm)?, key.into_key(vm)?);
            work(vm, object, key)
        })
    }

    /// `object[key]`
    pub fn get<T: FromJs>(&self, cx: &mut Context, key: impl IntoKey) -> Result<T> {
        self.with_key(cx, key, |vm, object, key| {
            let value = object.get(vm, key)?;
            take(vm, value).map_err(|throw| locate(vm, throw, format_args!("property {key}")))
        })
    }

    /// `object[key] = value`, as strict code does it.
    pub fn set(&self, cx: &mut Context, key: impl IntoKey, value: impl IntoJs) -> Result<()> {
        self.with_key(cx, key, |vm, object, key| value.into_raw(vm).and_then(|value| object.set(vm, key, value)))
    }

    /// Makes a closure a method. See [`HostFunction`] for the forms that it can take.
    pub fn set_function<M>(&self, cx: &mut Context, name: &str, function: impl HostFunction<M>) -> Result<()> {
        let function = Function::new(cx, name, function)?;
        self.set(cx, name, function)
    }

    /// `key in object`
    pub fn has(&self, cx: &mut Context, key: impl IntoKey) -> Result<bool> {
        self.with_key(cx, key, |vm, object, key| object.has_property(vm, key))
    }

    /// `delete object[key]`. Gives whether the property is gone.
    pub fn delete(&self, cx: &mut Context, key: impl IntoKey) -> Result<bool> {
        self.with_key(cx, key, |vm, object, key| object.delete(vm, key))
    }

    /// `object[key](...arguments)`
    pub fn call_method<T: FromJs>(&self, cx: &mut Context, key: impl IntoKey, arguments: impl IntoArgs) -> Result<T> {
        self.with_key(cx, key, |vm, object, key| {
            let Some(method) = object.get(vm, key)?.as_callable() else {
                return Err(fail(vm, Error::type_error(format_args!("{key} is not a function"))));
            };
            let result = arguments.pass(vm, |vm, arguments| method.call(vm, object.into(), arguments))?;
            take(vm, result)
        })
    }

    /// `Object.keys(object)`
    pub fn keys(&self, cx: &mut Context) -> Result<Vec<String>> {
        cx.enter(|vm| {
            let keys = self.raw(vm)?.enumerable_keys(vm)?;
            keys.iter().map(|&key| vm.poll().and_then(|()| copy_text(vm, CellType::assume(key)))).collect()
        })
    }

    /// `Object.getPrototypeOf(object)`
    pub fn prototype(&self, cx: &mut Context) -> Result<Option<Object>> {
        cx.enter(|vm| Ok(self.raw(vm)?.get_prototype(vm)?.map(|prototype| Object::hold(vm, prototype))))
    }

    /// `Object.freeze(object)`
    pub fn freeze(&self, cx: &mut Context) -> Result<()> {
        cx.enter(|vm| match self.raw(vm)?.set_integrity_level(vm, true)? {
            true => Ok(()),
            false => Err(vm.type_error("Cannot freeze")),
        })
    }

    /// Converts this to a Rust value, or to a handle of one kind.
    pub fn to<T: FromJs>(&self, cx: &mut Context) -> Result<T> {
        cx.enter(|vm| self.raw(vm).and_then(|object| take(vm, object.into())))
    }
}

handle_type! {
    /// An array. Its elements are read and written with [`Object::get`] and [`Object::set`].
    Array: "an array", |_, value| value.as_object().filter(|object| object.as_array().is_some())
}

impl Array {
    /// Makes an array of these items.
    pub fn new(cx: &mut Context, items: impl IntoIterator<Item: IntoJs>) -> Result<Array> {
        cx.enter(|vm| crate::convert::array_of(vm, items).map(|array| Array::hold(vm, CellType::assume(array))))
    }

    /// `array.length`
    pub fn length(&self, cx: &mut Context) -> Result<u32> {
        cx.enter(|vm| Ok(self.raw(vm)?.length_of_array_like(vm)? as u32))
    }

    /// Adds an element at the end.
    pub fn push(&self, cx: &mut Context, value: impl IntoJs) -> Result<()> {
        cx.enter(|vm| {
            let (array, value) = (self.raw(vm)?, value.into_raw(vm)?);
            let length = array.length_of_array_like(vm)?;
            array.set(vm, length, value)
        })
    }
}
