//! Property reads and calls. A chain such as `a.b().c[d]` is walked in a loop, with its value so far in one temporary.

use super::Generator;
use super::assignment::Reference;
use super::emit::LATER;
use super::folding::{Known, is_array_index};
use crate::Instruction::*;
use crate::{Constant, Register, Registers, RuntimeFunction};
use windlass_syntax::ast::{Expr, ExprKind, SuperCall, TaggedTemplate};
use windlass_syntax::{Span, Text};

/// Longer argument lists are collected in an array.
const MOST_ARGUMENTS: usize = 512;

/// A function, and the receiver to call it with.
#[derive(Clone, Copy)]
struct Callee {
    function: Register,
    this: Register,
}

#[derive(Clone, Copy)]
pub(super) enum Arguments {
    Registers(Registers),
    Array(Register),
}

/// What the end of a chain is wanted for.
#[derive(Clone, Copy)]
enum ChainEnd<'a> {
    Into(Register),
    /// To be called with these arguments.
    Callee(&'a [&'a Expr<'a>]),
}

/// The expression that a link of a chain works on, and whether the link is optional.
fn inner_link<'a>(expr: &Expr<'a>) -> Option<(&'a Expr<'a>, bool)> {
    match expr.kind {
        ExprKind::Member { object, optional, .. }
        | ExprKind::Index { object, optional, .. }
        | ExprKind::PrivateMember { object, optional, .. }
        | ExprKind::Call { callee: object, optional, .. } => Some((object, optional)),
        _ => None,
    }
}

fn arguments_of<'a>(expr: &Expr<'a>) -> Option<&'a [&'a Expr<'a>]> {
    if let ExprKind::Call { arguments, .. } = expr.kind { Some(arguments) } else { None }
}

pub(super) fn is_spread(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Spread(_))
}

impl<'a> Generator<'_, 'a> {
    pub(super) fn get_named(&mut self, dst: Register, object: Register, name: Text<'a>) {
        let cache = self.cache();
        if name == Text::Latin1(b"length") {
            return self.emit(GetLength { dst, object, cache });
        }
        let name = self.string(name);
        self.emit(GetNamed { dst, object, name, cache });
    }

    pub(super) fn get_known(&mut self, dst: Register, object: Register, name: &'static str) {
        self.get_named(dst, object, Text::Latin1(name.as_bytes()));
    }

    /// The name that a key expression spells, if instructions can take it as one.
    pub(super) fn as_name(&self, key: &Expr<'a>) -> Option<Text<'a>> {
        match self.fold(key)? {
            Known::String(text) if !is_array_index(text) => Some(text),
            _ => None,
        }
    }

    /// Where errors about a property access or a call point: at the name if there is one, else at the bracket.
    pub(super) fn position_of(&self, expr: &Expr<'a>) -> u32 {
        let before_name = |name| expr.span.end.saturating_sub(self.unit.parsed.names.text(name).len() as u32);
        match expr.kind {
            ExprKind::Member { name, .. } | ExprKind::SuperMember { name, .. } => before_name(name),
            ExprKind::PrivateMember { name, .. } => name.start,
            ExprKind::Index { object, .. } => self.after(object.span),
            ExprKind::Call { callee, .. } => match callee.kind {
                ExprKind::Identifier(_)
                | ExprKind::Member { .. }
                | ExprKind::SuperMember { .. }
                | ExprKind::PrivateMember { .. } => self.position_of(callee),
                _ => self.after(callee.span),
            },
            _ => expr.span.start,
        }
    }

    /// Generates an optional chain, and `short` for the case that it ends early.
    pub(super) fn optional_chain(&mut self, chain: impl FnOnce(&mut Self), short: impl FnOnce(&mut Self)) {
        let (exit, end) = (self.label(), self.label());
        let outer = self.chain_exit.replace(exit);
        chain(self);
        self.chain_exit = outer;
        self.goto(end);
        self.bind(exit);
        short(self);
        self.bind(end);
    }

    pub(super) fn end_chain_if_nullish(&mut self, src: Register) {
        let exit = self.chain_exit.expect("an optional link is inside a chain");
        self.jump(JumpIfNullish { src, when: true.into(), target: LATER }, exit);
    }

    pub(super) fn access(&mut self, dst: Register, expr: &'a Expr<'a>) {
        self.walk_chain(expr, ChainEnd::Into(dst));
    }

    fn walk_chain(&mut self, expr: &'a Expr<'a>, end: ChainEnd<'a>) -> Callee {
        let (base, accumulator) = (self.spine.len(), self.top());
        let mut head = expr;
        while let Some((inner, _)) = inner_link(head) {
            self.spine.push(head);
            head = inner;
        }
        // The arguments of the call, if any, that comes next once `above` more links are off the spine.
        let called_with = |this: &Self, above: usize| match (this.spine.len().checked_sub(base + above + 1), end) {
            (Some(index), _) => arguments_of(this.spine[base + index]),
            (None, ChainEnd::Callee(arguments)) => Some(arguments),
            (None, ChainEnd::Into(_)) => None,
        };
        let first = self.spine[self.spine.len() - 1];
        let mut current = match (arguments_of(first), &first.kind) {
            (Some(arguments), _) => self.callee(head, arguments),
            (None, kind) => {
                let key = if let ExprKind::Index { key, .. } = kind { std::slice::from_ref(key) } else { &[] };
                let function = self.operand_before_both(head, key, called_with(self, 1).unwrap_or_default());
                Callee { function, this: Register::UNDEFINED }
            }
        };
        while let Some(link) = self.pop_spine(base) {
            if inner_link(link).is_some_and(|(_, optional)| optional) {
                self.end_chain_if_nullish(current.function);
            }
            let is_method = arguments_of(link).is_none() && called_with(self, 0).is_some();
            let dst = match end {
                ChainEnd::Into(dst) if self.spine.len() == base => dst,
                _ if is_method => self.top(),
                _ => accumulator,
            };
            if arguments_of(link).is_some() {
                self.call(dst, current, link);
            } else {
                let reference = self.property_of(current.function, link, &[]);
                self.read(dst, reference);
            }
            self.next = accumulator.0.max(dst.0) + 1;
            current = Callee { function: dst, this: if is_method { current.function } else { Register::UNDEFINED } };
        }
        current
    }

    /// Evaluates what a call with these arguments calls.
    fn callee(&mut self, expr: &'a Expr<'a>, arguments: &'a [&'a Expr<'a>]) -> Callee {
        match expr.kind {
            ExprKind::Member { .. } | ExprKind::Index { .. } | ExprKind::PrivateMember { .. } if self.may_descend() => {
                self.walk_chain(expr, ChainEnd::Callee(arguments))
            }
            ExprKind::SuperMember { .. } | ExprKind::SuperIndex { .. } => {
                let reference = self.reference(expr, &[]);
                let function = self.allocate();
                self.read(function, reference);
                let Reference::Super { this, .. } = reference else { unreachable!("it is a `super` property") };
                Callee { function, this }
            }
            ExprKind::Identifier(identifier) if self.scopes.resolve(identifier.reference).is_dynamic => {
                let (function, this) = (self.allocate(), self.allocate());
                let variable = self.look_up_with_receiver(identifier, Some(this));
                self.read_variable(function, variable, false);
                Callee { function, this }
            }
            ExprKind::Chain(chain) if self.may_descend() => {
                let mark = self.next;
                let (function, this) = (self.allocate(), self.allocate());
                let both = self.since(mark);
                let whole = |generator: &mut Self| {
                    let callee = generator.callee(chain, &[]);
                    generator.copy(function, callee.function);
                    generator.copy(this, callee.this);
                };
                self.optional_chain(whole, |generator| generator.emit(Clear { registers: both }));
                Callee { function, this }
            }
            _ => Callee { function: self.operand_before(expr, arguments), this: Register::UNDEFINED },
        }
    }

    fn call(&mut self, dst: Register, Callee { function: callee, this }: Callee, call: &'a Expr<'a>) {
        let ExprKind::Call { callee: subject, arguments, maybe_direct_eval, .. } = call.kind else {
            unreachable!("the caller has matched it")
        };
        let position = self.position_of(call);
        // `(0, a.b)()` is how compiled code calls `a.b` without a receiver.
        let named = if let ExprKind::Sequence([.., last]) = subject.kind { last.span } else { subject.span };
        if let (true, ExprKind::Identifier(eval)) = (maybe_direct_eval, subject.kind) {
            let arguments = self.collect(arguments);
            let (context, slot) = (Box::new(self.unit.parsed.eval_context(eval.reference)), self.slot());
            let [caller, context] = self.constant_arguments(Constant::Eval { context, slot });
            let scope = self.current_scope().into();
            self.about(position, named);
            let arguments = [caller, context, scope, callee.into(), this.into(), arguments.into()];
            return self.runtime(dst, RuntimeFunction::CallEval, &arguments);
        }
        if arguments.len() > 3 || arguments.iter().any(|argument| is_spread(argument)) {
            let arguments = self.arguments(arguments);
            return self.call_with(dst, Callee { function: callee, this }, arguments, position, named);
        }
        let mut registers = [Register::UNDEFINED; 3];
        for (index, argument) in arguments.iter().enumerate() {
            registers[index] = self.operand_before(argument, &arguments[index + 1..]);
        }
        let ([first, second, third], cache) = (registers, self.cache());
        self.about(position, named);
        self.emit(match arguments.len() {
            0 => Call0 { dst, callee, this, cache },
            1 => Call1 { dst, callee, this, cache, first },
            2 => Call2 { dst, callee, this, cache, first, second },
            _ => Call3 { dst, callee, this, cache, first, second, third },
        });
    }

    fn call_with(&mut self, dst: Register, callee: Callee, arguments: Arguments, position: u32, subject: Span) {
        let (Callee { function: callee, this }, cache) = (callee, self.cache());
        self.about(position, subject);
        self.emit(match arguments {
            Arguments::Registers(arguments) => Call { dst, callee, this, cache, arguments },
            Arguments::Array(arguments) => CallSpread { dst, callee, this, cache, arguments },
        });
    }

    fn arguments(&mut self, arguments: &'a [&'a Expr<'a>]) -> Arguments {
        if arguments.len() > MOST_ARGUMENTS || arguments.iter().any(|argument| is_spread(argument)) {
            Arguments::Array(self.collect(arguments))
        } else {
            Arguments::Registers(self.list(arguments))
        }
    }

    pub(super) fn tagged_template(&mut self, dst: Register, template: &'a TaggedTemplate<'a>) {
        let callee = self.callee(template.tag, template.substitutions);
        let strings =
            template.strings.iter().map(|string| (string.cooked.map(Into::into), string.raw.into())).collect();
        let (site, slot) = (self.top(), self.slot());
        self.runtime_with_constant(site, RuntimeFunction::GetTemplateObject, Constant::Template { strings, slot });
        self.allocate();
        let arguments = if template.substitutions.len() > MOST_ARGUMENTS {
            self.emit(NewArray { dst: site, values: self.since(site.0) });
            self.append(site, template.substitutions);
            Arguments::Array(site)
        } else {
            for substitution in template.substitutions {
                self.temporary(substitution);
            }
            Arguments::Registers(self.since(site.0))
        };
        self.call_with(dst, callee, arguments, self.after(template.tag.span), template.tag.span);
    }

    pub(super) fn new_expression(
        &mut self,
        dst: Register,
        constructor: &'a Expr<'a>,
        arguments: &'a [&'a Expr<'a>],
        position: u32,
    ) {
        let callee = self.operand_before(constructor, arguments);
        let arguments = self.arguments(arguments);
        self.about(position, constructor.span);
        self.construct(dst, callee, callee, arguments);
    }

    pub(super) fn construct(&mut self, dst: Register, callee: Register, new_target: Register, arguments: Arguments) {
        let cache = self.cache();
        self.emit(match arguments {
            Arguments::Registers(arguments) => Construct { dst, callee, new_target, cache, arguments },
            Arguments::Array(arguments) => ConstructSpread { dst, callee, new_target, cache, arguments },
        });
    }

    pub(super) fn prototype_of(&mut self, object: Register) -> Register {
        let (dst, cache) = (self.allocate(), self.cache());
        self.emit(GetPrototype { dst, object, cache });
        dst
    }

    pub(super) fn super_call(&mut self, dst: Register, call: &'a SuperCall<'a>, position: u32) {
        let constructor = self.implicit(call.active_function);
        let parent = self.prototype_of(constructor);
        let new_target = self.implicit(call.new_target);
        let arguments = self.arguments(call.arguments);
        self.about(position, Span { start: position, end: position + "super".len() as u32 });
        self.construct(parent, parent, new_target, arguments);
        self.next = parent.0 + 1;

        let current = self.implicit(call.this);
        self.skip(JumpIfHole { src: current, when: true.into(), target: LATER }, |this| {
            this.throw_reference_error("Super constructor may only be called once");
        });
        self.store(self.place_of(call.this), windlass_syntax::Name::UNDEFINED, parent);
        self.note_initialized(self.scopes.resolve(call.this).target);
        self.initialize_instance(parent, Some(call.initializer));
        self.copy(dst, parent);
    }
}
