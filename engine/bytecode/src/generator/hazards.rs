//! When a variable's own register can stand in for a temporary.
//!
//! A variable in a register is not captured, so only the text of an expression can touch it: no call can. The search
//! gives up, and assumes the worst, after a few nodes, so asking at every node stays linear.

use super::Generator;
use super::variables::Place;
use crate::Register;
use windlass_syntax::ast::{Expr, ExprKind, Identifier, Key, Property};

const BUDGET: u32 = 64;

struct Search<'g, 'u, 'a> {
    generator: &'g Generator<'u, 'a>,
    register: Register,
    counts_reads: bool,
    budget: u32,
}

impl<'a> Generator<'_, 'a> {
    /// Whether one of the expressions may assign to the variable in `register`.
    pub(super) fn may_assign(&self, register: Register, expressions: &[&Expr<'a>]) -> bool {
        Search { generator: self, register, counts_reads: false, budget: BUDGET }.any(expressions)
    }

    /// Whether the expression may read or assign the variable in `register`.
    pub(super) fn may_mention(&self, register: Register, expr: &Expr<'a>) -> bool {
        Search { generator: self, register, counts_reads: true, budget: BUDGET }.finds(expr)
    }
}

impl Search<'_, '_, '_> {
    fn any(&mut self, expressions: &[&Expr]) -> bool {
        expressions.iter().any(|expr| self.finds(expr))
    }

    fn is_variable(&self, identifier: Identifier) -> bool {
        self.generator.place_of(identifier.reference) == Place::Register(self.register)
    }

    fn is_target(&mut self, target: &Expr) -> bool {
        match target.kind {
            ExprKind::Identifier(identifier) => self.is_variable(identifier),
            _ => self.finds(target),
        }
    }

    fn in_key(&mut self, key: Key) -> bool {
        matches!(key, Key::Computed(key) if self.finds(key))
    }

    fn finds(&mut self, expr: &Expr) -> bool {
        let Some(budget) = self.budget.checked_sub(1) else { return true };
        self.budget = budget;
        match expr.kind {
            ExprKind::Null
            | ExprKind::Boolean(_)
            | ExprKind::Number(_)
            | ExprKind::BigInt(_)
            | ExprKind::String(_)
            | ExprKind::RegExp(_)
            | ExprKind::This(_)
            | ExprKind::NewTarget(_)
            | ExprKind::ImportMeta
            | ExprKind::Hole
            | ExprKind::Function(_)
            | ExprKind::SuperMember { .. }
            | ExprKind::Yield(None) => false,
            ExprKind::Identifier(identifier) => self.counts_reads && self.is_variable(identifier),
            ExprKind::Assign { target, value, .. } => self.is_target(target) || self.finds(value),
            ExprKind::Update { target, .. } => self.is_target(target),
            ExprKind::Spread(operand)
            | ExprKind::Member { object: operand, .. }
            | ExprKind::PrivateMember { object: operand, .. }
            | ExprKind::PrivateIn { object: operand, .. }
            | ExprKind::SuperIndex { key: operand, .. }
            | ExprKind::Chain(operand)
            | ExprKind::Unary { operand, .. }
            | ExprKind::Await(operand)
            | ExprKind::Yield(Some(operand))
            | ExprKind::YieldStar(operand) => self.finds(operand),
            ExprKind::Index { object: left, key: right, .. }
            | ExprKind::Binary { left, right, .. }
            | ExprKind::Logical { left, right, .. } => self.finds(left) || self.finds(right),
            ExprKind::Conditional { test, consequent, alternate } => self.any(&[test, consequent, alternate]),
            ExprKind::Array(parts) | ExprKind::Sequence(parts) => self.any(parts),
            ExprKind::Template(template) => self.any(template.substitutions),
            ExprKind::TaggedTemplate(template) => self.finds(template.tag) || self.any(template.substitutions),
            ExprKind::SuperCall(call) => self.any(call.arguments),
            ExprKind::Call { callee, arguments, .. } | ExprKind::New { callee, arguments } => {
                self.finds(callee) || self.any(arguments)
            }
            ExprKind::Object(properties) => properties.iter().any(|property| match *property {
                Property::Value { key, value } => self.in_key(key) || self.finds(value),
                Property::Method { key, .. } => self.budget.checked_sub(1).is_none_or(|budget| {
                    self.budget = budget;
                    self.in_key(key)
                }),
                Property::Prototype(value) | Property::Spread(value) => self.finds(value),
            }),
            ExprKind::Class(_) | ExprKind::Destructure { .. } | ExprKind::ImportCall { .. } => true,
        }
    }
}
