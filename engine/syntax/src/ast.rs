//! The syntax tree. It lives in an arena and owns nothing, so dropping it takes no time and no stack.
//!
//! Every early error has been reported by the time a tree exists. Chains that the parser reads with a loop
//! (`a + b + c`, `a.b.c`, `f()()`, `else if`) may be as deep as the source is long: whoever walks them must loop too,
//! or check the stack.

use std::cell::Cell;

use crate::names::Name;
use crate::scope::{ReferenceId, ScopeId};
use crate::summary::SummaryId;
use crate::text::{Span, Text};

/// A use or a declaration of a variable. [`Scopes::resolve`](crate::scope::Scopes::resolve) says where it lives.
#[derive(Clone, Copy, Debug)]
pub struct Identifier {
    pub name: Name,
    pub reference: ReferenceId,
    /// The offset of its first byte.
    pub start: u32,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    /// Leaves out the parentheses around the expression.
    pub span: Span,
    pub(crate) parenthesized: Cell<bool>,
}

impl Expr<'_> {
    /// Matters for assignment targets: `(f) = () => {}` does not name the function.
    pub fn is_parenthesized(&self) -> bool {
        self.parenthesized.get()
    }

    /// IsAnonymousFunctionDefinition: whether it takes its `name` from what it is assigned to.
    pub fn is_anonymous_function(&self) -> bool {
        match self.kind {
            ExprKind::Function(function) => function.name.is_none(),
            ExprKind::Class(class) => class.name.is_none(),
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    Null,
    Boolean(bool),
    Number(f64),
    BigInt(&'a BigInt<'a>),
    String(Text<'a>),
    RegExp(&'a RegExp<'a>),
    Template(&'a Template<'a>),
    TaggedTemplate(&'a TaggedTemplate<'a>),
    Identifier(Identifier),
    This(ReferenceId),
    NewTarget(ReferenceId),
    ImportMeta,
    /// Elements may be [`Spread`](Self::Spread) and [`Hole`](Self::Hole).
    Array(&'a [&'a Expr<'a>]),
    /// An elision. Only in an array literal.
    Hole,
    /// Only in an array literal or among arguments.
    Spread(&'a Expr<'a>),
    Object(&'a [Property<'a>]),
    /// A function expression or an arrow function.
    Function(&'a Function<'a>),
    Class(&'a Class<'a>),
    /// `object.name`. `optional` marks `?.`, here and below; it occurs only inside a [`Chain`](Self::Chain).
    Member {
        object: &'a Expr<'a>,
        name: Name,
        optional: bool,
    },
    /// `object[key]`
    Index {
        object: &'a Expr<'a>,
        key: &'a Expr<'a>,
        optional: bool,
    },
    /// `object.#name`
    PrivateMember {
        object: &'a Expr<'a>,
        name: Identifier,
        optional: bool,
    },
    /// `#name in object`
    PrivateIn {
        name: Identifier,
        object: &'a Expr<'a>,
    },
    /// `super.name`
    SuperMember {
        base: SuperBase,
        name: Name,
    },
    /// `super[key]`
    SuperIndex {
        base: SuperBase,
        key: &'a Expr<'a>,
    },
    SuperCall(&'a SuperCall<'a>),
    /// With `maybe_direct_eval` the callee is the identifier `eval`:
    /// see [`Parsed::eval_context`](crate::Parsed::eval_context).
    Call {
        callee: &'a Expr<'a>,
        arguments: &'a [&'a Expr<'a>],
        optional: bool,
        maybe_direct_eval: bool,
    },
    New {
        callee: &'a Expr<'a>,
        arguments: &'a [&'a Expr<'a>],
    },
    /// A whole optional chain: an `optional` link inside it jumps to its end.
    Chain(&'a Expr<'a>),
    ImportCall {
        specifier: &'a Expr<'a>,
        options: Option<&'a Expr<'a>>,
    },
    Unary {
        op: UnaryOp,
        operand: &'a Expr<'a>,
    },
    /// `++` or `--`. The target is as in [`Assign`](Self::Assign).
    Update {
        increment: bool,
        prefix: bool,
        target: &'a Expr<'a>,
    },
    Binary {
        op: BinaryOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Logical {
        op: LogicalOp,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Conditional {
        test: &'a Expr<'a>,
        consequent: &'a Expr<'a>,
        alternate: &'a Expr<'a>,
    },
    /// The target is an identifier, a property access or, in sloppy code, a call, which runs and then throws a
    /// ReferenceError.
    Assign {
        op: AssignOp,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `[..] = value` or `{..} = value`
    Destructure {
        pattern: &'a Pattern<'a>,
        value: &'a Expr<'a>,
    },
    Sequence(&'a [&'a Expr<'a>]),
    Await(&'a Expr<'a>),
    Yield(Option<&'a Expr<'a>>),
    YieldStar(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct BigInt<'a> {
    /// Without prefix, separators and suffix.
    pub digits: &'a str,
    pub radix: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct RegExp<'a> {
    pub pattern: Text<'a>,
    pub flags: &'a str,
}

/// There is one string more than there are substitutions.
#[derive(Clone, Copy, Debug)]
pub struct Template<'a> {
    pub strings: &'a [Text<'a>],
    pub substitutions: &'a [&'a Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TaggedTemplate<'a> {
    pub tag: &'a Expr<'a>,
    pub strings: &'a [TemplateString<'a>],
    pub substitutions: &'a [&'a Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct TemplateString<'a> {
    /// `None` if it has an invalid escape.
    pub cooked: Option<Text<'a>>,
    pub raw: Text<'a>,
}

/// What a `super` property access needs.
#[derive(Clone, Copy, Debug)]
pub struct SuperBase {
    pub this: ReferenceId,
    pub home_object: ReferenceId,
}

#[derive(Clone, Copy, Debug)]
pub struct SuperCall<'a> {
    pub arguments: &'a [&'a Expr<'a>],
    /// To be initialized, after checking that it is not yet.
    pub this: ReferenceId,
    pub new_target: ReferenceId,
    /// The constructor, whose prototype is called.
    pub active_function: ReferenceId,
    /// The closure of [`Class::instance_initializer`]; resolves to `Absent` if there is none.
    pub initializer: ReferenceId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Minus,
    Plus,
    Not,
    BitNot,
    Typeof,
    Void,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Exp,
    Shl,
    /// `>>`
    Sar,
    /// `>>>`
    Shr,
    BitAnd,
    BitOr,
    BitXor,
    Eq,
    NotEq,
    StrictEq,
    StrictNotEq,
    Less,
    LessEq,
    Greater,
    GreaterEq,
    In,
    Instanceof,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOp {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    Plain,
    Binary(BinaryOp),
    Logical(LogicalOp),
}

#[derive(Clone, Copy, Debug)]
pub enum Key<'a> {
    Name(Name),
    /// May spell an array index.
    String(Text<'a>),
    Number(f64),
    BigInt(&'a BigInt<'a>),
    Computed(&'a Expr<'a>),
    /// Only in classes.
    Private(Identifier),
}

/// A member of an object literal.
#[derive(Clone, Copy, Debug)]
pub enum Property<'a> {
    /// `key: value`, or a shorthand.
    Value {
        key: Key<'a>,
        value: &'a Expr<'a>,
    },
    /// `__proto__: value`
    Prototype(&'a Expr<'a>),
    /// A method, getter or setter, as the function's kind says.
    Method {
        key: Key<'a>,
        function: &'a Function<'a>,
    },
    Spread(&'a Expr<'a>),
}

/// What a declaration, a parameter or a destructuring assignment stores into.
#[derive(Clone, Copy, Debug)]
pub enum Pattern<'a> {
    Identifier(Identifier),
    /// Never in declarations: a property access, a parenthesized identifier or, as the whole target of a sloppy
    /// `for`-`in` or `for`-`of`, a call.
    Target(&'a Expr<'a>),
    Array(&'a ArrayPattern<'a>),
    Object(&'a ObjectPattern<'a>),
}

/// `target = initializer`: a declarator, a parameter, or a part of a pattern with its default.
#[derive(Clone, Copy, Debug)]
pub struct Element<'a> {
    pub target: Pattern<'a>,
    pub initializer: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct ArrayPattern<'a> {
    /// `None` is an elision.
    pub elements: &'a [Option<Element<'a>>],
    pub rest: Option<Pattern<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct ObjectPattern<'a> {
    pub properties: &'a [(Key<'a>, Element<'a>)],
    pub rest: Option<Pattern<'a>>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub kind: StmtKind<'a>,
    pub span: Span,
}

impl<'a> Stmt<'a> {
    /// The function that this statement hoists to the start of its scope, under any labels.
    pub fn hoisted_function(&self) -> Option<&'a FunctionDeclaration<'a>> {
        let mut statement = self;
        loop {
            match statement.kind {
                StmtKind::Function(declaration) => return Some(declaration),
                StmtKind::Labelled { body, .. } => statement = body,
                _ => return None,
            }
        }
    }
}

/// Imports and exports leave only their declarations, or `Empty`, here: see
/// [`ModuleEntries`](crate::module::ModuleEntries). `export default value` is a `const` named [`Name::DEFAULT_EXPORT`].
#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Empty,
    Debugger,
    Expression(&'a Expr<'a>),
    Declaration(Declaration<'a>),
    /// Sloppy `if (x) function f() {}` is wrapped in a block.
    Function(&'a FunctionDeclaration<'a>),
    Class {
        name: Identifier,
        class: &'a Class<'a>,
    },
    Block(Block<'a>),
    If {
        test: &'a Expr<'a>,
        consequent: &'a Stmt<'a>,
        alternate: Option<&'a Stmt<'a>>,
    },
    While {
        test: &'a Expr<'a>,
        body: &'a Stmt<'a>,
    },
    DoWhile {
        body: &'a Stmt<'a>,
        test: &'a Expr<'a>,
    },
    For(&'a For<'a>),
    ForEach(&'a ForEach<'a>),
    Switch(&'a Switch<'a>),
    Try(&'a Try<'a>),
    /// The scope always has a record, with the object in slot 0.
    With {
        object: &'a Expr<'a>,
        scope: ScopeId,
        body: &'a Stmt<'a>,
    },
    Labelled {
        label: Name,
        body: &'a Stmt<'a>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<&'a Expr<'a>>),
    Throw(&'a Expr<'a>),
    /// Defines a field on `this`. Only in class initializers.
    Field(&'a Field<'a>),
    /// Adds this brand to `this`. Only as the first statement of a class initializer.
    Brand(ReferenceId),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub scope: ScopeId,
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeclarationKind {
    Var,
    Let,
    Const,
    Using,
    AwaitUsing,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub kind: DeclarationKind,
    pub declarators: &'a [Element<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionDeclaration<'a> {
    pub name: Identifier,
    pub function: &'a Function<'a>,
    /// For a function in a sloppy block: the `var` that receives it when the declaration is reached (Annex B).
    /// Resolves to `Absent` if a lexical declaration is in the way.
    pub var_alias: Option<ReferenceId>,
}

#[derive(Clone, Copy, Debug)]
pub struct For<'a> {
    /// Present if `init` is lexical. If it is a `let` and the scope has a record, each iteration gets a copy.
    pub scope: Option<ScopeId>,
    /// A declaration or an expression.
    pub init: Option<Stmt<'a>>,
    pub test: Option<&'a Expr<'a>>,
    pub update: Option<&'a Expr<'a>>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForEachKind {
    In,
    Of,
    AwaitOf,
}

#[derive(Clone, Copy, Debug)]
pub struct ForEach<'a> {
    pub kind: ForEachKind,
    /// Present if the declaration is lexical. It is entered once for `subject` and anew for each iteration.
    pub scope: Option<ScopeId>,
    /// `None` if the target is assigned to.
    pub declaration: Option<DeclarationKind>,
    pub target: Pattern<'a>,
    /// Sloppy `for (var x = initializer in ..)`.
    pub initializer: Option<&'a Expr<'a>>,
    pub subject: &'a Expr<'a>,
    pub body: Stmt<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    /// Evaluated outside the scope.
    pub discriminant: &'a Expr<'a>,
    pub scope: ScopeId,
    pub cases: &'a [Case<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// `None` for `default`.
    pub test: Option<&'a Expr<'a>>,
    pub body: &'a [Stmt<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Try<'a> {
    pub block: Block<'a>,
    pub handler: Option<Catch<'a>>,
    pub finalizer: Option<Block<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Catch<'a> {
    /// Holds the parameter, and encloses the body's scope.
    pub scope: ScopeId,
    pub parameter: Option<Pattern<'a>>,
    pub body: Block<'a>,
}

/// Top-level code is a function too, without parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Script,
    Module,
    Eval,
    /// A declaration or an expression.
    Normal,
    Arrow,
    Method,
    Getter,
    Setter,
    BaseConstructor,
    DerivedConstructor,
    /// Stands for the instance fields, or for the static fields and blocks, of a class.
    ClassInitializer,
}

/// What is known of a function whether or not its code was kept.
#[derive(Clone, Copy, Debug)]
pub struct FunctionInfo {
    /// The text that `toString` gives, except that a class's constructor shows [`Class::span`].
    pub span: Span,
    /// The value of its `length` property.
    pub length: u32,
    pub kind: FunctionKind,
    /// For a module or REPL input: whether it has a top-level `await`.
    pub is_async: bool,
    pub is_generator: bool,
    pub is_strict: bool,
    /// No defaults, patterns or rest.
    pub has_simple_parameters: bool,
    /// The `uses_` flags count uses from inner arrow functions and direct `eval`. They are false for arrow functions.
    pub uses_this: bool,
    pub uses_arguments: bool,
    pub uses_new_target: bool,
    pub uses_home_object: bool,
    /// It, or a function inside it, may call `eval` directly.
    pub contains_direct_eval: bool,
    /// A constructor that the class did not spell out. Its body is empty; a derived one passes on its arguments.
    pub is_default_constructor: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub info: FunctionInfo,
    /// The identifier after `function`. Methods take their name from their key.
    pub name: Option<Name>,
    pub body: FunctionBody<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum FunctionBody<'a> {
    Parsed(&'a Code<'a>),
    /// Checked and dropped. [`Parsed::lazy_function`](crate::Parsed::lazy_function) gives the means to parse it again.
    Lazy(SummaryId),
}

#[derive(Clone, Copy, Debug)]
pub struct Code<'a> {
    /// Holds the parameters and the implicit bindings such as `this`.
    pub scope: ScopeId,
    pub parameters: &'a [Element<'a>],
    pub rest: Option<Pattern<'a>>,
    /// Holds what the body declares. Differs from `scope` only if the parameters contain expressions.
    pub body_scope: ScopeId,
    /// An arrow function's expression is a `return` statement.
    pub body: &'a [Stmt<'a>],
    /// For a base constructor or a default one: as [`SuperCall::initializer`].
    pub initializer: Option<ReferenceId>,
}

/// A class. All of its code is strict, also the heritage and keys, which run in the enclosing function.
#[derive(Clone, Copy, Debug)]
pub struct Class<'a> {
    pub span: Span,
    /// Holds the inner, constant binding of the name. Encloses the heritage and `body_scope`.
    pub scope: ScopeId,
    pub name: Option<Identifier>,
    pub heritage: Option<&'a Expr<'a>>,
    /// Holds private names, brands, computed field keys and the instance initializer, all in slots.
    pub body_scope: ScopeId,
    pub constructor: &'a Function<'a>,
    /// What runs, in this order, when the class is defined.
    pub elements: &'a [ClassElement<'a>],
    /// Adds the brand and the fields to a new instance. Its closure goes into the reference.
    pub instance_initializer: Option<(&'a Function<'a>, ReferenceId)>,
    /// Called once with the class as `this`, after the name is bound. Static blocks are blocks in it.
    pub static_initializer: Option<&'a Function<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum ClassElement<'a> {
    /// A method, getter or setter. A private one is stored in its name's slot, a setter in the slot after that.
    Method { key: Key<'a>, function: &'a Function<'a>, is_static: bool },
    /// A field's computed key, to be converted to a property key and stored for the initializer.
    FieldKey { key: &'a Expr<'a>, store: ReferenceId },
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// A computed key is an identifier that reads what [`ClassElement::FieldKey`] stored.
    pub key: Key<'a>,
    pub value: Option<&'a Expr<'a>>,
}
