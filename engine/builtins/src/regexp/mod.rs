//! `RegExp`. Every method first asks whether its receiver is [untouched](RegExp::untouched), and then works straight
//! from the matcher's registers; otherwise it makes each property access that the specification lists.

mod escape;
mod legacy;
mod match_all;
pub(crate) mod methods;

pub(crate) use match_all::ITERATOR_PROTOTYPE;

use windlass_vm::regexp::{Flags, Pattern, RegExp};
use windlass_vm::{
    Args, Completion, Intrinsic, JsString, Member, Native, Object, Result, Spec, StringBuilder, Value, Vm, key,
};

pub(crate) static CONSTRUCTOR: Spec = Spec::function(
    Native::new("RegExp", 2, call).constructor(construct),
    &[
        Member::prototype(Intrinsic::RegExpPrototype),
        Member::accessor("input", legacy::input, Some(legacy::set_input)),
        Member::accessor("$_", legacy::input, Some(legacy::set_input)),
        Member::getter("lastMatch", legacy::group::<0>),
        Member::getter("$&", legacy::group::<0>),
        Member::getter("lastParen", legacy::last_paren),
        Member::getter("$+", legacy::last_paren),
        Member::getter("leftContext", legacy::left_context),
        Member::getter("$`", legacy::left_context),
        Member::getter("rightContext", legacy::right_context),
        Member::getter("$'", legacy::right_context),
        Member::getter("$1", legacy::group::<1>),
        Member::getter("$2", legacy::group::<2>),
        Member::getter("$3", legacy::group::<3>),
        Member::getter("$4", legacy::group::<4>),
        Member::getter("$5", legacy::group::<5>),
        Member::getter("$6", legacy::group::<6>),
        Member::getter("$7", legacy::group::<7>),
        Member::getter("$8", legacy::group::<8>),
        Member::getter("$9", legacy::group::<9>),
        Member::method("escape", 1, escape::escape),
        Member::species(),
    ],
);

/// Declares the flags once: for their getters, and in the order in which `flags` reads them.
macro_rules! prototype {
    ($($name:literal $flag:ident,)*) => {
        pub(crate) static PROTOTYPE: Spec = Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::RegExp),
            Member::method("exec", 1, methods::exec),
            $(Member::getter($name, |vm, this, _| has_flag(vm, this, $name, Flags::$flag)),)*
            Member::getter("flags", |vm, this, _| flags(vm, this).map(Value::from)),
            Member::getter("source", source),
            Member::method("compile", 2, compile),
            Member::method("toString", 0, to_string),
            Member::method("test", 1, methods::test),
            Member::method("@@match", 1, |vm, this, args| methods::match_(vm, this, args.values)),
            Member::method("@@matchAll", 1, |vm, this, args| match_all::match_all(vm, this, args.values)),
            Member::method("@@replace", 2, |vm, this, args| methods::replace(vm, this, args.values)),
            Member::method("@@search", 1, |vm, this, args| methods::search(vm, this, args.values)),
            Member::method("@@split", 2, |vm, this, args| methods::split(vm, this, args.values)),
        ]);

        fn read_flags(vm: &mut Vm, object: Object) -> Result<Flags> {
            let mut flags = Flags::default();
            $(if object.get(vm, key!($name))?.is_truthy() {
                flags = flags | Flags::$flag;
            })*
            Ok(flags)
        }
    };
}

prototype! {
    "hasIndices" HAS_INDICES,
    "global" GLOBAL,
    "ignoreCase" IGNORE_CASE,
    "multiline" MULTILINE,
    "dotAll" DOT_ALL,
    "unicode" UNICODE,
    "unicodeSets" UNICODE_SETS,
    "sticky" STICKY,
}

pub(crate) use match_all::match_all;

/// `IsRegExp`
pub(crate) fn is_regexp(vm: &mut Vm, value: Value) -> Result<bool> {
    let Some(object) = value.as_object() else { return Ok(false) };
    if RegExp::untouched(vm, value).is_some() {
        return Ok(true);
    }
    Ok(object.get(vm, key!("@@match"))?.defined().map_or_else(|| RegExp::of(vm, value).is_some(), Value::is_truthy))
}

fn call(vm: &mut Vm, _: Value, args: Args) -> Completion {
    let is_regexp = is_regexp(vm, args.get(0))?;
    if is_regexp && args.get(1).is_undefined() && args.get(0).get(vm, key!("constructor"))? == args.callee.into() {
        return Ok(args.get(0));
    }
    allocate(vm, args.callee, args, is_regexp)
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let is_regexp = is_regexp(vm, args.get(0))?;
    allocate(vm, new_target, args, is_regexp)
}

fn allocate(vm: &mut Vm, new_target: Object, args: Args, is_regexp: bool) -> Completion {
    let (mut source, mut flags) = (args.get(0), args.get(1));
    let original = RegExp::of(vm, source).map(RegExp::pattern);
    if let Some(original) = original {
        source = original.source().into();
    } else if is_regexp {
        source = source.get(vm, key!("source"))?;
        flags = flags.defined().map_or_else(|| args.get(0).get(vm, key!("flags")), Ok)?;
    }
    let prototype = (new_target != args.callee)
        .then(|| new_target.prototype_for_new(vm, Intrinsic::RegExpPrototype))
        .transpose()?;
    let pattern = original.filter(|_| flags.is_undefined()).map_or_else(|| parse(vm, source, flags), Ok)?;
    Ok(match prototype {
        Some(prototype) => RegExp::with_prototype(vm, pattern, prototype)?.into(),
        None => RegExp::new(vm, pattern).into(),
    })
}

/// The conversions and checks of `RegExpInitialize`.
pub(crate) fn parse(vm: &mut Vm, source: Value, flags: Value) -> Result<Pattern> {
    let mut text = |value: Value| value.defined().map_or(Ok(JsString::empty()), |value| value.to_string(vm));
    let (source, letters) = (text(source)?, text(flags)?.units(vm)?);
    let flags = Flags::parse(letters.iter()).ok_or_else(|| {
        let letters = letters.slice(..letters.len().min(64));
        vm.syntax_error(format_args!("Invalid flags supplied to RegExp constructor '{letters}'"))
    })?;
    Pattern::new(vm, source, flags)
}

fn compile(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let regexp = RegExp::of(vm, this).filter(|regexp| !regexp.is_subclassed());
    let regexp = regexp.ok_or_else(|| vm.incompatible_receiver(this, "RegExp.prototype.compile"))?;
    let pattern = match RegExp::of(vm, args.get(0)) {
        Some(original) if args.get(1).is_undefined() => original.pattern(),
        Some(_) => return Err(vm.type_error("Cannot supply flags when compiling one RegExp from another")),
        None => parse(vm, args.get(0), args.get(1))?,
    };
    regexp.set_pattern(vm, pattern);
    regexp.set_last_index(vm, 0)?;
    Ok(this)
}

fn receiver(vm: &mut Vm, this: Value, member: &str) -> Result<Object> {
    this.as_object().ok_or_else(|| vm.incompatible_receiver(this, &format!("RegExp.prototype.{member}")))
}

/// The pattern that a getter describes, or `None` for `RegExp.prototype`.
fn described(vm: &mut Vm, this: Value, getter: &str) -> Result<Option<Pattern>> {
    match RegExp::of(vm, this) {
        Some(regexp) => Ok(Some(regexp.pattern())),
        None if vm.is_intrinsic(this, Intrinsic::RegExpPrototype) => Ok(None),
        None => Err(vm.type_error(format_args!("RegExp.prototype.{getter} getter called on non-RegExp object"))),
    }
}

fn has_flag(vm: &mut Vm, this: Value, getter: &str, flag: Flags) -> Completion {
    Ok(described(vm, this, getter)?.map_or(Value::UNDEFINED, |pattern| pattern.flags().has(flag).into()))
}

fn flags(vm: &mut Vm, this: Value) -> Result<JsString> {
    let flags = match RegExp::untouched(vm, this) {
        Some(regexp) => regexp.pattern().flags(),
        None => receiver(vm, this, "flags").and_then(|object| read_flags(vm, object))?,
    };
    JsString::new(vm, &flags.to_string())
}

fn source(vm: &mut Vm, this: Value, _: Args) -> Completion {
    Ok(match described(vm, this, "source")? {
        Some(pattern) => pattern.escaped_source(vm)?.into(),
        None => JsString::new(vm, "(?:)")?.into(),
    })
}

fn to_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let object = receiver(vm, this, "toString")?;
    let mut out = StringBuilder::new();
    for key in [key!("source"), key!("flags")] {
        let part = object.get(vm, key)?.to_string(vm)?;
        out.push_unit(vm, b'/')?;
        out.push(vm, part)?;
    }
    Ok(out.finish(vm)?.into())
}
