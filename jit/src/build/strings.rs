//! Reading strings, cutting them and joining them.

use super::*;
use crate::runtime as rt;
use windlass_vm::{JsString, Kind};

impl Builder<'_> {
    /// Gives `None`, having done nothing, if the method must be called.
    pub(super) fn string_method(&mut self, name: &str, string: NodeId, arguments: &[NodeId]) -> Option<Option<NodeId>> {
        Some(match (name, arguments) {
            ("charCodeAt" | "charAt", [] | [_]) => {
                let index = arguments.first().copied().unwrap_or_else(|| self.int(0));
                self.character(string, index, name == "charAt")
            }
            ("codePointAt", &[index]) => {
                self.guard_type(string, Type::STRING);
                let bounds = [self.expect_exact_int32(index), self.string_length(string)];
                self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
                Some(self.whole_character(string, bounds[0]))
            }
            ("slice" | "substring", [_] | [_, _]) if self.hint() == Hint::INT32 => {
                Some(self.substring(string, arguments, name == "slice"))
            }
            ("startsWith", &[prefix, ref rest @ ..]) if self.hint() == Hint::STRING && rest.len() < 2 => {
                [string, prefix].into_iter().for_each(|it| self.guard_type(it, Type::STRING));
                let (start, length) =
                    (rest.first().copied().unwrap_or_else(|| self.int(0)), self.string_length(string));
                let start = self.expect_int32(start);
                let inputs = [string, prefix, self.clamp(start, length)];
                Some(self.call_helper(&rt::HAS_AT, &inputs, Type::BOOLEAN))
            }
            _ => return None,
        })
    }

    fn clamp(&mut self, index: NodeId, length: NodeId) -> NodeId {
        let natural = self.int_operation(IntOp::Max, index, 0);
        self.emit(Op::Int(IntOp::Min), &[natural, length])
    }

    /// `slice` counts negative positions from the end, and `substring` takes its two in either order.
    fn substring(&mut self, string: NodeId, positions: &[NodeId], is_slice: bool) -> NodeId {
        self.guard_type(string, Type::STRING);
        let length = self.string_length(string);
        let [start, end] = [0, 1].map(|at| {
            positions.get(at).map_or(length, |&position| {
                let mut index = self.expect_int32(position);
                if is_slice {
                    let sign = self.int_operation(IntOp::ShiftRight, index, 31);
                    let origin = self.emit(Op::Int(IntOp::And), &[sign, length]);
                    index = self.emit(Op::Int(IntOp::Add), &[index, origin]);
                }
                self.clamp(index, length)
            })
        });
        let first = if is_slice { start } else { self.emit(Op::Int(IntOp::Min), &[start, end]) };
        let last = self.emit(Op::Int(IntOp::Max), &[start, end]);
        self.call_helper(&rt::SUBSTRING, &[string, first, last], Type::STRING)
    }

    /// Scanners often read one past the end, which a site shows by having exited once.
    pub(super) fn character(&mut self, string: NodeId, index: NodeId, as_string: bool) -> Option<NodeId> {
        self.guard_type(string, Type::STRING);
        let bounds = [self.expect_exact_int32(index), self.string_length(string)];
        let inside = |this: &mut Self| {
            let unit = this.emit(Op::CharCode, &[string, bounds[0]]);
            Some(if as_string { this.emit(Op::CharString, &[unit]) } else { unit })
        };
        if !self.frame().info.history().has_exit(self.frame().offset) {
            self.guard(Test::Below, &bounds, true, Reason::OutOfBounds);
            return inside(self);
        }
        let outside = if as_string { windlass_vm::JsString::empty().into() } else { Value::NAN };
        self.choose(Test::Below, &bounds, inside, |this| Some(this.constant(outside)))
    }

    /// A code unit in bounds, which must not start a surrogate pair.
    pub(super) fn whole_character(&mut self, string: NodeId, index: NodeId) -> NodeId {
        let unit = self.emit(Op::CharCode, &[string, index]);
        let operands = [self.int_operation(IntOp::Subtract, unit, 0xd800), self.int(0x400)];
        self.guard(Test::Below, &operands, false, Reason::WrongValue);
        unit
    }

    /// Makes a rope of Latin-1 inline, as [`JsString::concat`] would.
    pub(super) fn join_pair(&mut self, strings: [NodeId; 2]) -> Option<NodeId> {
        let (mut outcomes, mut fallback) = (vec![], Fallback::new(true));
        let lengths = strings.map(|string| self.string_length(string));
        let length = self.emit(Op::Int(IntOp::Add), &lengths);
        let (least, most) = (JsString::MIN_INDIRECT as i32, JsString::MAX_LENGTH as i32);
        let bounds = [self.int_operation(IntOp::Subtract, length, least), self.int(most - least + 1)];
        let rope = (!self.is_quick())
            .then_some(())
            .or_else(|| self.fall_back(&mut fallback, Reason::WrongValue))
            .and_then(|()| {
                self.require(&mut fallback, Test::Below, &bounds, true, Reason::WrongValue)?;
                for (string, length) in strings.into_iter().zip(lengths) {
                    self.require(&mut fallback, Test::Truthy, &[length], true, Reason::WrongValue)?;
                    let kind = self.load_int(string, Field::KIND);
                    self.require(&mut fallback, Test::Bits(Kind::Utf16 as u32), &[kind], false, Reason::WrongValue)?;
                }
                Some(self.emit(Op::Rope, &[strings[0], strings[1], length]))
            });
        self.conclude(rope, &mut outcomes);
        self.finish(outcomes, fallback, false, |it| it.call_helper(&rt::CONCAT, &strings, Type::STRING))
    }

    pub(super) fn string_length(&mut self, string: NodeId) -> NodeId {
        match self.cell_of::<JsString>(string) {
            Some(known) => self.int(known.len() as i32),
            None if self.node(string).op == Op::CharString => self.int(1),
            None => self.load_int(string, Field::STRING_LENGTH),
        }
    }
}
