//! Expressions, in the three ways that their value is wanted: in a given register, in any register, or not at all.

use super::Generator;
use super::classes::Naming;
use super::emit::LATER;
use super::folding::Known;
use super::patterns::Binding;
use crate::Instruction::{self, *};
use crate::{Register, Registers, RuntimeFunction};
use windlass_syntax::ast::{BinaryOp, Expr, ExprKind, LogicalOp, UnaryOp};

/// The jump by which a logical operator skips its right operand.
pub(super) fn short_circuit(op: LogicalOp, src: Register) -> Instruction {
    match op {
        LogicalOp::And => JumpIfTruthy { src, when: false.into(), target: LATER },
        LogicalOp::Or => JumpIfTruthy { src, when: true.into(), target: LATER },
        LogicalOp::Coalesce => JumpIfNullish { src, when: false.into(), target: LATER },
    }
}

/// How many levels of logical operators [`is_boolean`] looks through.
const BOOLEAN_DEPTH: u32 = 4;

/// Whether the value is surely `true` or `false`.
fn is_boolean(expr: &Expr, depth: u32) -> bool {
    use BinaryOp::{Eq, Greater, GreaterEq, In, Instanceof, Less, LessEq, NotEq, StrictEq, StrictNotEq};
    match expr.kind {
        ExprKind::Unary { op, .. } => op == UnaryOp::Not,
        ExprKind::Binary { op, .. } => {
            matches!(op, Eq | NotEq | StrictEq | StrictNotEq | Less | LessEq | Greater | GreaterEq | In | Instanceof)
        }
        ExprKind::Logical { left, right, .. } => {
            depth > 0 && is_boolean(right, depth - 1) && is_boolean(left, depth - 1)
        }
        _ => false,
    }
}

impl<'a> Generator<'_, 'a> {
    /// Puts the value in `dst`, and keeps no temporary.
    ///
    /// `dst` is written last of all, so it may be a variable that the expression reads or a `catch` block sees, or
    /// the lowest free register, which the expression's own temporaries use first.
    pub(super) fn evaluate(&mut self, expr: &'a Expr<'a>, dst: Register) {
        if !self.may_descend() {
            return;
        }
        if let Some(known) = self.fold(expr) {
            return self.load_known(dst, known);
        }
        let mark = self.next;
        match expr.kind {
            ExprKind::Null | ExprKind::Boolean(_) | ExprKind::Number(_) | ExprKind::String(_) => {
                unreachable!("literals are folded")
            }
            ExprKind::Spread(_) => unreachable!("a list handles its own spreads"),
            ExprKind::Hole => self.emit(LoadHole { dst }),
            ExprKind::BigInt(literal) => self.big_int(dst, literal),
            ExprKind::RegExp(literal) => self.regexp(dst, literal),
            ExprKind::Template(template) => self.template(dst, template),
            ExprKind::TaggedTemplate(template) => self.tagged_template(dst, template),
            ExprKind::Identifier(identifier) => {
                let variable = self.look_up(identifier);
                self.read_variable(dst, variable, false);
            }
            ExprKind::This(_) | ExprKind::NewTarget(_) | ExprKind::Assign { .. } | ExprKind::Destructure { .. } => {
                let value = self.operand(expr);
                self.copy(dst, value);
            }
            ExprKind::ImportMeta => self.runtime(dst, RuntimeFunction::ImportMeta, &[Register::CALLEE.into()]),
            ExprKind::ImportCall { specifier, options } => self.import_call(dst, expr, specifier, options),
            ExprKind::Array(elements) => self.array(dst, expr, elements),
            ExprKind::Object(properties) => self.object(dst, expr, properties),
            ExprKind::Function(_) | ExprKind::Class(_) => self.evaluate_named(expr, dst, Naming::NONE),
            ExprKind::Member { .. }
            | ExprKind::Index { .. }
            | ExprKind::PrivateMember { .. }
            | ExprKind::Call { .. } => self.access(dst, expr),
            ExprKind::SuperMember { .. } | ExprKind::SuperIndex { .. } => {
                let reference = self.reference(expr, &[]);
                self.read(dst, reference);
            }
            ExprKind::PrivateIn { name, object } => self.private_in(dst, name, object),
            ExprKind::SuperCall(call) => self.super_call(dst, call, expr.span.start),
            ExprKind::New { callee, arguments } => self.new_expression(dst, callee, arguments, expr.span.start),
            ExprKind::Chain(chain) => {
                self.optional_chain(|this| this.evaluate(chain, dst), |this| this.clear(dst));
            }
            ExprKind::Unary { op, operand } => self.unary(dst, expr, op, operand),
            ExprKind::Update { increment, prefix, target } => {
                let value = self.update(target, increment, !prefix);
                self.copy(dst, value);
            }
            ExprKind::Binary { .. } => self.binary(dst, expr),
            ExprKind::Logical { op, .. } => self.logical(dst, expr, op, &Self::evaluate),
            ExprKind::Conditional { .. } => self.conditional(expr, &|this, arm| this.evaluate(arm, dst)),
            ExprKind::Sequence(parts) => {
                let last = self.all_but_last(parts);
                self.evaluate(last, dst);
            }
            ExprKind::Await(operand) => {
                let value = self.operand(operand);
                self.at(expr.span.start);
                self.await_value(dst, value);
            }
            ExprKind::Yield(operand) => {
                let value = operand.map_or(Register::UNDEFINED, |operand| self.operand(operand));
                self.at(expr.span.start);
                self.yield_value(dst, value);
            }
            ExprKind::YieldStar(operand) => self.delegate(dst, operand),
        }
        self.next = mark;
    }

    /// NamedEvaluation.
    pub(super) fn evaluate_named(&mut self, expr: &'a Expr<'a>, dst: Register, naming: Naming<'a>) {
        match expr.kind {
            ExprKind::Function(function) => {
                let naming = function.name.map_or(naming, |name| Naming::Text(self.unit.name(name)));
                self.named_closure(dst, function, naming, None);
            }
            ExprKind::Class(class) => self.class(dst, class, naming),
            _ => self.evaluate(expr, dst),
        }
    }

    /// Puts the value in a new temporary, the lowest that is free.
    pub(super) fn temporary(&mut self, expr: &'a Expr<'a>) -> Register {
        let dst = self.top();
        self.evaluate(expr, dst);
        self.allocate()
    }

    /// Gives a register with the value. It may be a variable's, and holds only until that is assigned to.
    pub(super) fn operand(&mut self, expr: &'a Expr<'a>) -> Register {
        match expr.kind {
            ExprKind::Identifier(_) | ExprKind::Unary { .. } if self.fold(expr).is_some() => match self.fold(expr) {
                Some(Known::Undefined) => Register::UNDEFINED,
                _ => self.temporary(expr),
            },
            ExprKind::Identifier(identifier) => self.variable_operand(identifier, false),
            ExprKind::This(reference) => {
                if self.scopes.resolve(reference).needs_tdz_check {
                    self.at(expr.span.start);
                }
                self.this(reference)
            }
            ExprKind::NewTarget(reference) => self.implicit(reference),
            ExprKind::Assign { .. }
            | ExprKind::Update { .. }
            | ExprKind::Destructure { .. }
            | ExprKind::Sequence(_)
                if !self.may_descend() =>
            {
                Register::UNDEFINED
            }
            ExprKind::Assign { op, target, value } => self.assignment(op, target, value),
            ExprKind::Update { increment, prefix, target } => self.update(target, increment, !prefix),
            ExprKind::Destructure { pattern, value } => {
                let source = self.stable_operand(value);
                self.bind_pattern(*pattern, source, Binding::Assign, Some(value.span));
                source
            }
            ExprKind::Sequence(parts) => {
                let last = self.all_but_last(parts);
                self.operand(last)
            }
            _ => self.temporary(expr),
        }
    }

    pub(super) fn named_operand(&mut self, expr: &'a Expr<'a>, naming: Naming<'a>) -> Register {
        if !expr.is_anonymous_function() {
            return self.operand(expr);
        }
        let dst = self.top();
        self.evaluate_named(expr, dst, naming);
        self.allocate()
    }

    /// Whether `register`, which [`operand`](Self::operand) gave for `expr` when `next` was `mark`, is a variable
    /// that can change.
    fn is_changeable(&self, register: Register, expr: &Expr, mark: u16) -> bool {
        (Register::FIRST_PARAMETER.0..mark).contains(&register.0)
            && !matches!(expr.kind, ExprKind::Identifier(it) if !self.scopes.resolve(it.reference).is_reassigned)
    }

    /// An operand that holds while the `later` expressions are evaluated.
    pub(super) fn operand_before(&mut self, expr: &'a Expr<'a>, later: &[&'a Expr<'a>]) -> Register {
        self.operand_before_both(expr, later, &[])
    }

    pub(super) fn operand_before_both(&mut self, expr: &'a Expr<'a>, a: &[&Expr<'a>], b: &[&Expr<'a>]) -> Register {
        let mark = self.next;
        let register = self.operand(expr);
        if self.is_changeable(register, expr, mark) && (self.may_assign(register, a) || self.may_assign(register, b)) {
            return self.duplicate(register);
        }
        register
    }

    /// An operand that holds whatever comes next.
    pub(super) fn stable_operand(&mut self, expr: &'a Expr<'a>) -> Register {
        let mark = self.next;
        let register = self.operand(expr);
        if self.is_changeable(register, expr, mark) { self.duplicate(register) } else { register }
    }

    /// The registers of the values, if they are variables that lie one after the other.
    pub(super) fn consecutive(&self, values: impl Iterator<Item = &'a Expr<'a>>) -> Option<Registers> {
        let mut registers = values.map(|value| match value.kind {
            ExprKind::Identifier(identifier) if !self.scopes.resolve(identifier.reference).needs_tdz_check => {
                self.register_of(identifier.reference)
            }
            _ => None,
        });
        let first = registers.next()??;
        let count = registers.try_fold(1, |count, register| (register?.0 == first.0 + count).then_some(count + 1))?;
        Some(Registers { first, count })
    }

    /// Puts a short list of values without spreads in consecutive registers.
    pub(super) fn list(&mut self, values: &'a [&'a Expr<'a>]) -> Registers {
        self.consecutive(values.iter().copied()).unwrap_or_else(|| {
            let mark = self.next;
            for value in values {
                self.temporary(value);
            }
            self.since(mark)
        })
    }

    /// Evaluates an expression for its effects only.
    pub(super) fn effect(&mut self, expr: &'a Expr<'a>) {
        if !self.may_descend() || self.fold(expr).is_some() {
            return;
        }
        let mark = self.next;
        match expr.kind {
            ExprKind::Update { increment, target, .. } => {
                self.update(target, increment, false);
            }
            ExprKind::Sequence(parts) => parts.iter().for_each(|part| self.effect(part)),
            ExprKind::Unary { op: UnaryOp::Void | UnaryOp::Not, operand } => self.effect(operand),
            ExprKind::Logical { op: op @ (LogicalOp::And | LogicalOp::Or), left, right } => {
                let end = self.label();
                self.branch(left, op == LogicalOp::Or, end);
                self.effect(right);
                self.bind(end);
            }
            ExprKind::Conditional { .. } => self.conditional(expr, &|this, arm| this.effect(arm)),
            ExprKind::Chain(chain) => self.optional_chain(|this| this.effect(chain), |_| {}),
            _ => {
                self.operand(expr);
            }
        }
        self.next = mark;
    }

    pub(super) fn all_but_last(&mut self, parts: &'a [&'a Expr<'a>]) -> &'a Expr<'a> {
        let (last, others) = parts.split_last().expect("a sequence has parts");
        others.iter().for_each(|part| self.effect(part));
        last
    }

    /// A register in which `expr` can be built up in steps before it goes to `dst`: `dst` itself if nothing can tell.
    pub(super) fn workspace(&mut self, dst: Register, expr: &Expr<'a>) -> Register {
        if dst.0 < self.next && self.try_depth == 0 && !self.may_mention(dst, expr) { dst } else { self.allocate() }
    }

    /// Pushes the right operands of a chain of one logical operator on the spine, last first, and gives the first operand.
    pub(super) fn push_logical_chain(&mut self, mut expr: &'a Expr<'a>, chain: LogicalOp) -> &'a Expr<'a> {
        while let ExprKind::Logical { op, left, right } = expr.kind
            && op == chain
        {
            self.spine.push(right);
            expr = left;
        }
        expr
    }

    /// The next node of the chain that was pushed when the spine was `base` long.
    pub(super) fn pop_spine(&mut self, base: usize) -> Option<&'a Expr<'a>> {
        if self.spine.len() > base { self.spine.pop() } else { None }
    }

    /// Generates a chain of one logical operator, leaving its last operand, and where that goes, to `last`.
    pub(super) fn logical(
        &mut self,
        dst: Register,
        expr: &'a Expr<'a>,
        op: LogicalOp,
        last: &dyn Fn(&mut Self, &'a Expr<'a>, Register),
    ) {
        let (base, decided, end) = (self.spine.len(), self.label(), self.label());
        let mut operand = self.push_logical_chain(expr, op);
        let defaults_itself = self.spine.len() == base + 1
            && matches!(operand.kind, ExprKind::Identifier(it) if self.register_of(it.reference) == Some(dst));
        let (value, decisive) = (if defaults_itself { dst } else { self.workspace(dst, expr) }, op == LogicalOp::Or);
        while let Some(right) = self.pop_spine(base) {
            // A boolean that ends the chain is known without being made.
            if op != LogicalOp::Coalesce && is_boolean(operand, BOOLEAN_DEPTH) {
                self.branch(operand, decisive, decided);
            } else {
                self.evaluate(operand, value);
                self.jump(short_circuit(op, value), end);
            }
            operand = right;
        }
        last(self, operand, value);
        self.goto(end);
        self.bind(decided);
        self.emit(LoadBoolean { dst: value, value: decisive.into() });
        self.bind(end);
        self.copy(dst, value);
    }

    /// Generates a chain of `?:`, leaving each of its arms to `arm`.
    pub(super) fn conditional(&mut self, mut expr: &'a Expr<'a>, arm: &dyn Fn(&mut Self, &'a Expr<'a>)) {
        let end = self.label();
        while let ExprKind::Conditional { test, consequent, alternate } = expr.kind {
            let otherwise = self.label();
            self.branch(test, false, otherwise);
            arm(self, consequent);
            self.goto(end);
            self.bind(otherwise);
            expr = alternate;
        }
        arm(self, expr);
        self.bind(end);
    }

    fn import_call(&mut self, dst: Register, call: &Expr, specifier: &'a Expr<'a>, options: Option<&'a Expr<'a>>) {
        if let ExprKind::String(text) = specifier.kind {
            self.constants.add(crate::Constant::Import { specifier: text.into(), has_options: options.is_some() });
        }
        let (callee, specifier) = (self.duplicate(Register::CALLEE), self.temporary(specifier));
        let options = options.map_or(Register::UNDEFINED, |options| self.temporary(options));
        self.at(call.span.start);
        self.runtime(dst, RuntimeFunction::Import, &[callee.into(), specifier.into(), options.into()]);
    }
}
