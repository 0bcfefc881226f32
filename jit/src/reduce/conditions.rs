//! Decides tests from what is known, and learns from their outcomes.

use super::{Reducer, operands};
use crate::ir::*;
use windlass_vm::operators::Comparison;

impl Reducer {
    /// Simplifies the test of a guard, a boolean or a branch in place, and says whether it comes out as the node
    /// wants, if that is known. A branch must have its successors.
    pub fn decide_node(&mut self, id: NodeId) -> Option<bool> {
        let (mut test, mut when) = match self.graph[id].op {
            Op::Test(test, when) | Op::Guard(test, when) => (test, when),
            Op::Branch(test) => (test, true),
            _ => return None,
        };
        let mut inputs = self.graph[id].inputs.clone();
        let (before, given) = ((test, inputs.clone()), self.graph[id].given[0]);
        when ^= self.simplify_test(&mut test, &mut inputs);
        let node = &mut self.graph[id];
        if (test, &inputs) != (before.0, &before.1) {
            (node.inputs, node.given) = (inputs.clone(), [Type::ANY; 2]);
            match node.op {
                Op::Test(..) => node.op = Op::Test(test, when),
                Op::Guard(..) => node.op = Op::Guard(test, when),
                _ => node.op = Op::Branch(test),
            }
            if matches!(node.op, Op::Branch(_)) && !when {
                self.graph[self.block].successors.swap(0, 1);
                when = true;
            }
            self.annotate(id);
        } else if let Test::Is(ty) = test
            && given.is(ty)
        {
            return Some(when);
        }
        self.decide(test, &inputs).map(|outcome| outcome == when)
    }

    /// Rewrites a test into a cheaper one, and says whether that is its opposite.
    pub fn simplify_test(&mut self, test: &mut Test, inputs: &mut Inputs) -> bool {
        let Some(&first) = inputs.first() else { return false };
        let node = &self.graph[first];
        match (*test, node.op) {
            (Test::Truthy, Op::Test(inner, when)) if node.op.reads().is_empty() => {
                (*test, *inputs) = (inner, node.inputs.clone());
                return self.simplify_test(test, inputs) == when;
            }
            (Test::Truthy, _) if self.type_of(first).is(Type::OBJECT | Type::NULLISH) => {
                *test = Test::Is(Type::NULLISH);
                return true;
            }
            // A boolean that was turned into a number and compared with zero, as compiled C does.
            (Test::Truthy, Op::Truncate) if self.graph[node.inputs[0]].rep == Rep::Bool => {
                *inputs = node.inputs.clone();
                return self.simplify_test(test, inputs);
            }
            (Test::Int(Comparison::Equal), _) if self.graph.int_of(inputs[1]) == Some(0) => {
                *test = Test::Truthy;
                inputs.truncate(1);
                return !self.simplify_test(test, inputs);
            }
            (Test::Int(Comparison::Greater | Comparison::LessOrEqual | Comparison::GreaterOrEqual), _) => {
                let negated = *test != Test::Int(Comparison::Greater);
                if *test != Test::Int(Comparison::GreaterOrEqual) {
                    inputs.swap(0, 1);
                }
                *test = Test::Int(Comparison::Less);
                return negated;
            }
            (Test::Float(comparison), _) => return self.narrow_comparison(comparison, test, inputs),
            (Test::StrictEqual, Op::TypeOf)
                if let Some(&(_, ty)) =
                    Type::by_name().iter().find(|(name, _)| self.graph[inputs[1]].op == Op::Constant(name.bits())) =>
            {
                (*test, *inputs) = (Test::Is(ty), node.inputs.clone());
            }
            (Test::StrictEqual, _) if inputs.iter().any(|&input| self.type_of(input).is(Type::IDENTICAL)) => {
                *test = Test::Same;
            }
            (Test::StrictEqual, _) => {
                if let (Some(left), Some(right)) = (self.unit_of(first), self.unit_of(inputs[1])) {
                    (*test, *inputs) = (Test::Int(Comparison::Equal), [left, right][..].into());
                }
            }
            _ => {}
        }
        false
    }

    /// The code unit of a string that is known to have just one.
    pub fn unit_of(&mut self, string: NodeId) -> Option<NodeId> {
        match self.graph[string].op {
            Op::CharString => Some(self.graph[string].inputs[0]),
            Op::Constant(bits) => crate::runtime::unit_of_static_string(bits).map(|unit| self.graph.int(unit.into())),
            _ => None,
        }
    }

    /// Compares integers in place of the floats that were made from them.
    fn narrow_comparison(&mut self, comparison: Comparison, test: &mut Test, inputs: &mut Inputs) -> bool {
        if let (Some(left), Some(right)) = (self.signed_source(inputs[0]), self.signed_source(inputs[1])) {
            (*test, *inputs) = (Test::Int(comparison), [left, right][..].into());
            return self.simplify_test(test, inputs);
        }
        let (Some(left), Some(right)) = (self.unsigned_source(inputs[0]), self.unsigned_source(inputs[1])) else {
            return false;
        };
        let swapped = matches!(comparison, Comparison::Greater | Comparison::LessOrEqual);
        *test = if comparison == Comparison::Equal { Test::Int(comparison) } else { Test::Below };
        *inputs = if swapped { [right, left] } else { [left, right] }[..].into();
        matches!(comparison, Comparison::LessOrEqual | Comparison::GreaterOrEqual)
    }

    fn outcome(&self, test: Test, inputs: &[NodeId]) -> Option<bool> {
        let &(block, outcome) = self.outcomes.get(&(test, operands(inputs)))?;
        self.graph.dominates(block, self.block).then_some(outcome)
    }

    /// The outcome of a simplified test, if it is known.
    pub fn decide(&self, test: Test, inputs: &[NodeId]) -> Option<bool> {
        let either = |holds: bool, fails: bool| (holds || fails).then_some(holds);
        let (ty, range) = (|index: usize| self.type_of(inputs[index]), |index: usize| self.range_of(inputs[index]));
        let number = |index: usize| self.graph.number_of(inputs[index]);
        let decided = match test {
            Test::Threw | Test::Valid => return None,
            Test::Is(wanted) => return either(ty(0).is(wanted), !ty(0).intersects(wanted)),
            Test::Shape(wanted) => {
                let Some(known) = self.memory.shapes(inputs[0]) else {
                    return either(false, !ty(0).intersects(wanted.ty));
                };
                return either(known.ids().all(|id| wanted.contains(id)), !known.ids().any(|id| wanted.contains(id)));
            }
            Test::Truthy => match (self.graph[inputs[0]].op, number(0)) {
                (_, Some(number)) => Some(number.abs() > 0.0),
                (Op::Constant(bits), _) if ty(0) == Type::BOOLEAN => Some(bits != 0),
                _ => either(ty(0).is(Type::OBJECT | Type::SYMBOL) || !range(0).contains(0), ty(0).is(Type::NULLISH)),
            },
            Test::Int(Comparison::Less) => {
                either(range(0).max < range(1).min, range(0).min >= range(1).max || inputs[0] == inputs[1])
            }
            Test::Int(Comparison::Equal) => {
                either(inputs[0] == inputs[1], range(0).max < range(1).min || range(1).max < range(0).min)
            }
            Test::Below if range(0).min >= 0 && range(1).min >= 0 => self.decide(Test::Int(Comparison::Less), inputs),
            Test::Bits(mask) => self.graph.int_of(inputs[0]).map(|bits| bits as u32 & mask != 0),
            Test::Float(comparison) => number(0).zip(number(1)).map(|(left, right)| comparison.on(left, right)),
            Test::Same | Test::StrictEqual => {
                let widen = |ty: Type| if ty.intersects(Type::NUMBER) { ty | Type::NUMBER } else { ty };
                let made = |index: usize| matches!(self.graph[inputs[index]].op, Op::Constant(_) | Op::Allocate(_));
                let same = inputs[0] == inputs[1] && (test == Test::Same || !ty(0).intersects(Type::DOUBLE));
                either(same, !widen(ty(0)).intersects(ty(1)) || (test == Test::Same && made(0) && made(1)))
            }
            Test::Class(_) => either(false, !ty(0).intersects(Type::PLAIN)),
            Test::Int(_) | Test::Below => None,
        };
        decided.or_else(|| self.outcome(test, inputs))
    }

    pub(super) fn learn(&mut self, test: Test, inputs: &[NodeId], outcome: bool) {
        match (test, outcome) {
            (Test::Threw | Test::Valid, _) => return,
            (Test::Is(ty), _) => return self.refine(inputs[0], if outcome { ty } else { Type::ANY - ty }, Range::ALL),
            (Test::Shape(mut shapes), _) => {
                let known = self.memory.shapes(inputs[0]);
                if outcome {
                    self.refine(inputs[0], shapes.ty, Range::ALL);
                    shapes = shapes.filter(|id| known.is_none_or(|known| known.contains(id)));
                    self.memory.set_shapes(inputs[0], shapes);
                } else if let Some(known) = known {
                    self.memory.set_shapes(inputs[0], known.filter(|id| !shapes.contains(id)));
                }
                return;
            }
            (Test::Class(_), true) => self.refine(inputs[0], Type::PLAIN, Range::ALL),
            (Test::Truthy, true) => self.refine(inputs[0], Type::ANY - Type::NULLISH, Range::ALL),
            (Test::Same, true) => self.refine(inputs[0], self.type_of(inputs[1]), Range::ALL),
            (Test::Int(Comparison::Less), _) if self.narrows_ranges => {
                let (lower, upper) = if outcome { (inputs[0], inputs[1]) } else { (inputs[1], inputs[0]) };
                self.order(lower, upper, outcome.into());
            }
            (Test::Below, true) if self.narrows_ranges && self.range_of(inputs[1]).min >= 0 => {
                self.refine(inputs[0], Type::ANY, Range::NATURAL);
                self.order(inputs[0], inputs[1], 1);
            }
            _ => {}
        }
        self.outcomes.insert((test, operands(inputs)), (self.block, outcome));
    }

    /// Learns that `lower + gap <= upper`.
    fn order(&mut self, lower: NodeId, upper: NodeId, gap: i64) {
        let (low, high) = (self.range_of(lower), self.range_of(upper));
        self.refine(lower, Type::ANY, Range::new(low.min, high.max - gap));
        self.refine(upper, Type::ANY, Range::new(low.min + gap, high.max));
    }
}
