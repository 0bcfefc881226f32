//! `Date`. An instance holds its time value, and an invalid one NaN, which is `None` in here.

mod calendar;
mod format;
mod parse;
mod zone;

use calendar::{DATE, HOURS, MILLISECONDS, MINUTE, MINUTES, MONTH, SECONDS, YEAR};
use format::Format;
use windlass_vm::date::{self, DATE as CLASS};
use windlass_vm::{
    Args, Attributes, Completion, Intrinsic, JsString, Member, Native, Object, Preferred, Result, Spec, Value, Vm, key,
    math, name,
};
use zone::Zone;

const LOCAL: bool = true;
const UTC: bool = false;

pub static CONSTRUCTOR: Spec = Spec::function(
    Native::new("Date", 7, |vm, _, _| write(vm, Format::FULL, |vm| Ok(now(vm)))).constructor(construct),
    &[
        Member::prototype(Intrinsic::DatePrototype),
        Member::method("now", 0, |vm, _, _| Ok(to_value(now(vm)))),
        Member::method("parse", 1, |vm, _, args| {
            args.get(0).to_string(vm).and_then(|it| parse::parse(vm, it)).map(to_value)
        }),
        Member::method("UTC", 7, |vm, _, args| Ok(to_value(calendar::clip(join_arguments(vm, args)?)))),
    ],
);

macro_rules! writer {
    ($name:literal, $format:ident) => {
        Member::method($name, 0, |vm, this, _| write(vm, Format::$format, |vm| this_time(vm, this)))
    };
}

pub static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Date),
    writer!("toString", FULL),
    writer!("toDateString", DATE),
    writer!("toTimeString", TIME),
    Member::method("toISOString", 0, to_iso_string),
    writer!("toUTCString", UTC),
    Member::alias("toGMTString", "toUTCString"),
    Member::method("getDate", 0, get::<LOCAL, DATE>),
    Member::method("setDate", 1, set::<LOCAL, DATE>),
    Member::method("getDay", 0, |vm, this, _| read(vm, this, LOCAL, calendar::weekday)),
    Member::method("getFullYear", 0, get::<LOCAL, YEAR>),
    Member::method("setFullYear", 3, set::<LOCAL, YEAR>),
    Member::method("getHours", 0, get::<LOCAL, HOURS>),
    Member::method("setHours", 4, set::<LOCAL, HOURS>),
    Member::method("getMilliseconds", 0, get::<LOCAL, MILLISECONDS>),
    Member::method("setMilliseconds", 1, set::<LOCAL, MILLISECONDS>),
    Member::method("getMinutes", 0, get::<LOCAL, MINUTES>),
    Member::method("setMinutes", 3, set::<LOCAL, MINUTES>),
    Member::method("getMonth", 0, get::<LOCAL, MONTH>),
    Member::method("setMonth", 2, set::<LOCAL, MONTH>),
    Member::method("getSeconds", 0, get::<LOCAL, SECONDS>),
    Member::method("setSeconds", 2, set::<LOCAL, SECONDS>),
    Member::method("getTime", 0, value_of),
    Member::method("setTime", 1, set_time),
    Member::method("getTimezoneOffset", 0, get_timezone_offset),
    Member::method("getUTCDate", 0, get::<UTC, DATE>),
    Member::method("setUTCDate", 1, set::<UTC, DATE>),
    Member::method("getUTCDay", 0, |vm, this, _| read(vm, this, UTC, calendar::weekday)),
    Member::method("getUTCFullYear", 0, get::<UTC, YEAR>),
    Member::method("setUTCFullYear", 3, set::<UTC, YEAR>),
    Member::method("getUTCHours", 0, get::<UTC, HOURS>),
    Member::method("setUTCHours", 4, set::<UTC, HOURS>),
    Member::method("getUTCMilliseconds", 0, get::<UTC, MILLISECONDS>),
    Member::method("setUTCMilliseconds", 1, set::<UTC, MILLISECONDS>),
    Member::method("getUTCMinutes", 0, get::<UTC, MINUTES>),
    Member::method("setUTCMinutes", 3, set::<UTC, MINUTES>),
    Member::method("getUTCMonth", 0, get::<UTC, MONTH>),
    Member::method("setUTCMonth", 2, set::<UTC, MONTH>),
    Member::method("getUTCSeconds", 0, get::<UTC, SECONDS>),
    Member::method("setUTCSeconds", 2, set::<UTC, SECONDS>),
    Member::method("valueOf", 0, value_of),
    Member::method("getYear", 0, |vm, this, _| read(vm, this, LOCAL, |time| calendar::split(time)[YEAR] - 1900)),
    Member::method("setYear", 1, set_year),
    Member::method("toJSON", 1, to_json),
    writer!("toLocaleString", LOCALE),
    writer!("toLocaleDateString", LOCALE_DATE),
    writer!("toLocaleTimeString", LOCALE_TIME),
    Member::method("@@toPrimitive", 1, to_primitive).with(Attributes::CONFIGURABLE),
]);

#[inline]
fn to_value(time: Option<i64>) -> Value {
    time.map_or(Value::NAN, Value::from)
}

fn now(vm: &mut Vm) -> Option<i64> {
    vm.hooks
        .clock
        .as_mut()
        .map_or_else(|| Some(jiff::Timestamp::now().as_millisecond()), |clock| calendar::clip(clock()))
}

#[inline]
fn this_date(vm: &mut Vm, this: Value) -> Result<Object> {
    this.as_instance(vm, &CLASS).ok_or_else(|| vm.type_error("this is not a Date object."))
}

#[inline]
fn time_of(date: Object) -> Option<i64> {
    date.internal(0).as_number().and_then(calendar::clip)
}

#[inline]
fn this_time(vm: &mut Vm, this: Value) -> Result<Option<i64>> {
    this_date(vm, this).map(time_of)
}

fn assign(vm: &mut Vm, date: Object, time: Option<i64>) -> Completion {
    date.set_internal(vm, 0, to_value(time));
    Ok(to_value(time))
}

/// `MakeFullYear`
fn full_year(year: f64) -> f64 {
    if (0.0..=99.0).contains(&math::trunc(year)) { 1900.0 + math::trunc(year) } else { year }
}

/// The time on a wall clock that the arguments of the constructor or of `Date.UTC` spell.
fn join_arguments(vm: &mut Vm, args: Args) -> Result<f64> {
    let mut fields = [f64::NAN, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0];
    for (field, argument) in fields.iter_mut().zip(args.values) {
        *field = argument.to_number(vm)?;
    }
    fields[YEAR] = full_year(fields[YEAR]);
    Ok(calendar::join(fields))
}

fn construct(vm: &mut Vm, new_target: Object, args: Args) -> Completion {
    let time = match *args.values {
        [] => now(vm),
        [value] => match value.as_instance(vm, &CLASS) {
            Some(date) => time_of(date),
            None => {
                let primitive = value.to_primitive(vm, Preferred::Default)?;
                match primitive.as_string() {
                    Some(string) => parse::parse(vm, string)?,
                    None => calendar::clip(primitive.to_number(vm)?),
                }
            }
        },
        _ => {
            let local = join_arguments(vm, args)?;
            Zone::of(vm)?.resolve(local)
        }
    };
    if vm.is_intrinsic(new_target, Intrinsic::Date) {
        return Ok(date::new(vm, to_value(time)).into());
    }
    let prototype = new_target.prototype_for_new(vm, Intrinsic::DatePrototype)?;
    Ok(Object::new(vm, &CLASS, Some(prototype), &[to_value(time)]).into())
}

/// What the local or the universal clock shows at a time.
#[inline]
fn wall_clock(vm: &mut Vm, time: i64, is_local: bool) -> Result<i64> {
    Ok(if is_local { time + Zone::of(vm)?.offset(time) } else { time })
}

#[inline]
fn read(vm: &mut Vm, this: Value, is_local: bool, field: impl FnOnce(i64) -> i64) -> Completion {
    this_time(vm, this)?.map_or(Ok(Value::NAN), |time| Ok(field(wall_clock(vm, time, is_local)?).into()))
}

fn get<const IS_LOCAL: bool, const FIELD: usize>(vm: &mut Vm, this: Value, _: Args) -> Completion {
    read(vm, this, IS_LOCAL, |time| calendar::split(time)[FIELD])
}

fn set<const IS_LOCAL: bool, const FIELD: usize>(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let count = args.len().clamp(1, if FIELD < HOURS { HOURS } else { MILLISECONDS + 1 } - FIELD);
    set_fields(vm, this, IS_LOCAL, FIELD..FIELD + count, &|vm, index| args.get(index).to_number(vm))
}

fn set_year(vm: &mut Vm, this: Value, args: Args) -> Completion {
    set_fields(vm, this, LOCAL, YEAR..MONTH, &|vm, _| args.get(0).to_number(vm).map(full_year))
}

/// Replaces some fields by the numbers that `argument` gives in turn. Only a year revives an invalid date.
fn set_fields(
    vm: &mut Vm,
    this: Value,
    is_local: bool,
    replaced: std::ops::Range<usize>,
    argument: &dyn Fn(&mut Vm, usize) -> Result<f64>,
) -> Completion {
    let date = this_date(vm, this)?;
    let time = time_of(date);
    let mut fields = calendar::split(time.map_or(Ok(0), |time| wall_clock(vm, time, is_local))?).map(|it| it as f64);
    for (index, field) in fields[replaced.clone()].iter_mut().enumerate() {
        *field = argument(vm, index)?;
    }
    if time.is_none() && replaced.start != YEAR {
        return Ok(Value::NAN);
    }
    let clock = calendar::join(fields);
    let time = if is_local { Zone::of(vm)?.resolve(clock) } else { calendar::clip(clock) };
    assign(vm, date, time)
}

fn value_of(vm: &mut Vm, this: Value, _: Args) -> Completion {
    Ok(this_date(vm, this)?.internal(0))
}

fn set_time(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let date = this_date(vm, this)?;
    let time = calendar::clip(args.get(0).to_number(vm)?);
    assign(vm, date, time)
}

fn get_timezone_offset(vm: &mut Vm, this: Value, _: Args) -> Completion {
    this_time(vm, this)?.map_or(Ok(Value::NAN), |time| Ok((-Zone::of(vm)?.offset(time) as f64 / MINUTE as f64).into()))
}

fn write(vm: &mut Vm, format: Format, time: impl FnOnce(&mut Vm) -> Result<Option<i64>>) -> Completion {
    match time(vm)? {
        Some(time) => format.write(vm, time).map(Value::from),
        None => Ok(JsString::short(vm, b"Invalid Date").into()),
    }
}

fn to_iso_string(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let time = this_time(vm, this)?.ok_or_else(|| vm.range_error("Invalid time value"))?;
    Format::ISO.write(vm, time).map(Value::from)
}

fn to_json(vm: &mut Vm, this: Value, _: Args) -> Completion {
    let object = Value::from(this.to_object(vm)?);
    if object.to_primitive(vm, Preferred::Number)?.as_number().is_some_and(|time| !time.is_finite()) {
        return Ok(Value::NULL);
    }
    object.invoke(vm, key!("toISOString"), &[])
}

fn to_primitive(vm: &mut Vm, this: Value, args: Args) -> Completion {
    let object =
        this.as_object().ok_or_else(|| vm.incompatible_receiver(this, "Date.prototype[Symbol.toPrimitive]"))?;
    let hints = [
        (name!("default"), Preferred::String),
        (name!("number"), Preferred::Number),
        (name!("string"), Preferred::String),
    ];
    for (hint, preferred) in hints {
        if args.get(0).strictly_equals(vm, hint.into())? {
            return object.ordinary_to_primitive(vm, preferred);
        }
    }
    Err(vm.type_error_about("Invalid hint: ", args.get(0), ""))
}
