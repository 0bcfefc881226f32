//! The operators on any values. Each tier has fast paths of its own for numbers, and comes here for all the rest.

use crate::convert::Preferred;
use crate::{
    BigInt, BoundFunction, CellType, Closure, Completion, Intrinsic, Name, NativeFunction, Object, Result, Value, Vm,
    key, number,
};
use std::cmp::Ordering;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Unary {
    Negate,
    BitNot,
    Increment,
    Decrement,
    ToNumber,
    ToNumeric,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
#[repr(u8)]
pub enum Comparison {
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    StrictEqual,
}

impl Binary {
    /// The result, if it is an int32 too.
    #[inline(always)]
    pub fn on_int32(self, left: i32, right: i32) -> Option<i32> {
        match self {
            Binary::Add => left.checked_add(right),
            Binary::Subtract => left.checked_sub(right),
            Binary::Multiply => left.checked_mul(right).filter(|&product| product != 0 || left | right >= 0),
            Binary::Divide => (right > 0 && left % right == 0).then(|| left / right),
            Binary::Remainder => left.checked_rem(right).filter(|&rest| rest != 0 || left >= 0),
            Binary::Power => left.checked_pow(right.try_into().ok()?),
            Binary::BitAnd => Some(left & right),
            Binary::BitOr => Some(left | right),
            Binary::BitXor => Some(left ^ right),
            Binary::ShiftLeft => Some(left.wrapping_shl(right as u32)),
            Binary::ShiftRight => Some(left.wrapping_shr(right as u32)),
            Binary::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32).try_into().ok(),
        }
    }

    #[inline(always)]
    pub fn on_numbers(self, left: f64, right: f64) -> Value {
        match self {
            Binary::Add => Value::double(left + right),
            Binary::Subtract => Value::double(left - right),
            Binary::Multiply => Value::double(left * right),
            Binary::Divide => (left / right).into(),
            Binary::Remainder => number::remainder(left, right).into(),
            Binary::Power => number::power(left, right).into(),
            Binary::ShiftRightUnsigned => {
                (number::to_int32(left) as u32).wrapping_shr(number::to_int32(right) as u32).into()
            }
            _ => self.on_int32(number::to_int32(left), number::to_int32(right)).unwrap_or_default().into(),
        }
    }

    pub fn apply(self, vm: &mut Vm, mut left: Value, mut right: Value) -> Completion {
        if let Some((left, right)) = left.as_bigint().zip(right.as_bigint()) {
            return left.binary(vm, self, right).map(Value::from);
        } else if self == Binary::Add {
            (left, right) = (left.to_primitive(vm, Preferred::Default)?, right.to_primitive(vm, Preferred::Default)?);
            if left.is_string() || right.is_string() {
                let (left, right) = (left.to_string(vm)?, right.to_string(vm)?);
                return left.concat(vm, right).map(Value::from);
            }
        }
        let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
        if let Some(result) = left.as_int32().zip(right.as_int32()).and_then(|(left, right)| self.on_int32(left, right))
        {
            return Ok(result.into());
        }
        match (left.as_number(), right.as_number()) {
            (Some(left), Some(right)) => Ok(self.on_numbers(left, right)),
            (None, None) => self.apply(vm, left, right),
            _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
        }
    }
}

impl Unary {
    /// The result, if it is an int32 too.
    #[inline(always)]
    pub fn on_int32(self, operand: i32) -> Option<i32> {
        match self {
            Unary::Negate => operand.checked_neg().filter(|&negated| negated != 0),
            Unary::BitNot => Some(!operand),
            Unary::Increment => operand.checked_add(1),
            Unary::Decrement => operand.checked_sub(1),
            Unary::ToNumber | Unary::ToNumeric => Some(operand),
        }
    }

    #[inline(always)]
    pub fn on_number(self, operand: f64) -> Value {
        match self {
            Unary::Negate => Value::double(-operand),
            Unary::BitNot => (!number::to_int32(operand)).into(),
            Unary::Increment => (operand + 1.0).into(),
            Unary::Decrement => (operand - 1.0).into(),
            Unary::ToNumber | Unary::ToNumeric => operand.into(),
        }
    }

    pub fn apply(self, vm: &mut Vm, operand: Value) -> Completion {
        let operand = if self == Unary::ToNumber { operand.to_number(vm)?.into() } else { operand.to_numeric(vm)? };
        match (operand.as_int32().and_then(|int| self.on_int32(int)), operand.as_number()) {
            (Some(result), _) => Ok(result.into()),
            (_, Some(number)) => Ok(self.on_number(number)),
            _ => BigInt::assume(operand).unary(vm, self).map(Value::from),
        }
    }
}

impl Comparison {
    #[inline(always)]
    pub fn on<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Less => left < right,
            Comparison::LessOrEqual => left <= right,
            Comparison::Greater => left > right,
            Comparison::GreaterOrEqual => left >= right,
            Comparison::Equal | Comparison::StrictEqual => left == right,
        }
    }

    #[inline]
    pub fn apply(self, vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
        // Scanners compare characters, and most other strings differ in their first unit too.
        let first_unit = |value: Value| value.as_string()?.flat_units()?.get(0);
        match (first_unit(left), first_unit(right)) {
            (Some(left), Some(right)) if left != right => Ok(self.on(left, right)),
            _ => self.apply_in_full(vm, left, right),
        }
    }

    fn apply_in_full(self, vm: &mut Vm, left: Value, right: Value) -> Result<bool> {
        let preferred = match self {
            Comparison::StrictEqual => return left.strictly_equals(vm, right),
            Comparison::Equal if left.is_nullish() || right.is_nullish() => {
                return Ok(left.is_nullish() && right.is_nullish());
            }
            Comparison::Equal if left.is_object() && right.is_object() => return Ok(left == right),
            Comparison::Equal => Preferred::Default,
            _ => Preferred::Number,
        };
        let (left, right) = (left.to_primitive(vm, preferred)?, right.to_primitive(vm, preferred)?);
        let incomparable = |value: Value| value.is_nullish() || value.as_symbol().is_some();
        if self == Comparison::Equal
            && (left.type_name() == right.type_name() || incomparable(left) || incomparable(right))
        {
            return left.strictly_equals(vm, right);
        }
        Ok(order(vm, left, right)?.is_some_and(|order| self.on(order, Ordering::Equal)))
    }
}

/// Orders two primitives.
fn order(vm: &mut Vm, left: Value, right: Value) -> Result<Option<Ordering>> {
    if let Some((left, right)) = left.as_string().zip(right.as_string()) {
        return left.compare(vm, right).map(Some);
    }
    vm.check_termination()?;
    Ok(match (left.as_bigint(), right.as_bigint(), right.as_string()) {
        (Some(left), Some(right), _) => Some(left.compare(right)),
        (Some(left), _, Some(right)) => BigInt::from_string(vm, right)?.map(|right| left.compare(right)),
        (Some(left), ..) => left.compare_number(right.to_number(vm)?),
        (_, Some(_), _) => order(vm, right, left)?.map(Ordering::reverse),
        _ => left.to_number(vm)?.partial_cmp(&right.to_number(vm)?),
    })
}

/// Whether a function is the `Symbol.hasInstance` method that all functions inherit.
#[inline]
pub fn is_default_has_instance(method: Value) -> bool {
    let default = (Intrinsic::FunctionPrototype, const { Name::of("@@hasInstance") });
    method.cast::<NativeFunction>().and_then(NativeFunction::origin) == Some(default)
}

/// `InstanceofOperator`
pub fn instance_of(vm: &mut Vm, value: Value, constructor: Value) -> Result<bool> {
    let Some(constructor) = constructor.as_object() else {
        return Err(vm.type_error("Right-hand side of 'instanceof' is not an object"));
    };
    let method = constructor.get(vm, key!("@@hasInstance"))?;
    instance_of_with(vm, value, constructor, method)
}

/// The rest of [`instance_of`], given the constructor's `Symbol.hasInstance`.
#[inline]
pub fn instance_of_with(vm: &mut Vm, value: Value, constructor: Object, method: Value) -> Result<bool> {
    if method.is_nullish() && !constructor.is_callable() {
        Err(vm.type_error("Right-hand side of 'instanceof' is not callable"))
    } else if method.is_nullish() || is_default_has_instance(method) {
        ordinary_has_instance(vm, constructor, value)
    } else {
        Ok(method.to_callable(vm)?.call(vm, constructor.into(), &[value])?.is_truthy())
    }
}

/// `OrdinaryHasInstance`
pub fn ordinary_has_instance(vm: &mut Vm, constructor: Object, value: Value) -> Result<bool> {
    if let Some(bound) = BoundFunction::of(vm, constructor) {
        vm.check_stack()?;
        return instance_of(vm, value, bound.target.into());
    }
    let Some(object) = value.as_object().filter(|_| constructor.is_callable()) else { return Ok(false) };
    let known = Value::from(constructor).cast::<Closure>().and_then(|closure| closure.instance_shape(vm)?.prototype());
    let prototype = known.map_or_else(|| constructor.get(vm, key!("prototype")), |known| Ok(known.into()))?;
    match prototype.as_object() {
        Some(prototype) => object.inherits_from(vm, prototype),
        None => {
            let text = vm.describe(prototype);
            Err(vm.type_error(format_args!("Function has non-object prototype '{text}' in instanceof check")))
        }
    }
}

impl Object {
    #[inline]
    pub fn inherits_from(mut self, vm: &mut Vm, prototype: Object) -> Result<bool> {
        loop {
            let shape = self.shape(vm);
            match if shape.class().exotic.is_none() { shape.prototype() } else { self.get_prototype(vm)? } {
                Some(link) if link != prototype => self = link,
                end => return Ok(end.is_some()),
            }
            vm.check_termination()?;
        }
    }
}
