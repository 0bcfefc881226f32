//! Tokens. They hold no values: the parser reads those from the source, and only for code that it keeps.

use crate::ast::{AssignOp, BinaryOp, LogicalOp};
use crate::names::Name;
use crate::text::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub(crate) enum TokenKind {
    End,
    /// The lexer found an error, or the parse was aborted. No rule accepts it.
    Invalid,
    Number, BigInt, String, PrivateName,
    /// A piece of a template that ends in `${`.
    TemplatePart,
    /// A piece of a template that ends in a backtick.
    TemplateEnd,

    OpenBrace, CloseBrace, OpenParen, CloseParen, OpenBracket, CloseBracket,
    Dot, Ellipsis, Semicolon, Comma, Colon, Question, QuestionDot, Arrow,
    Not, Tilde, Increment, Decrement,

    Plus, Minus, Star, Slash, Percent, StarStar, Shl, Sar, Shr, Ampersand, Bar, Caret, And, Or, Coalesce,
    Eq, NotEq, StrictEq, StrictNotEq, Less, LessEq, Greater, GreaterEq,

    Assign, PlusAssign, MinusAssign, StarAssign, SlashAssign, PercentAssign, StarStarAssign, ShlAssign, SarAssign,
    ShrAssign, AmpersandAssign, BarAssign, CaretAssign, AndAssign, OrAssign, CoalesceAssign,

    /// Any word that is not always reserved. All kinds from here on are words.
    Identifier,
    /// A reserved word spelt with an escape, which can only name a property.
    EscapedKeyword,
    Break, Case, Catch, Class, Const, Continue, Debugger, Default, Delete, Do, Else, Enum, Export, Extends, False,
    Finally, For, Function, If, Import, In, Instanceof, New, Null, Return, Super, Switch, This, Throw, True, Try,
    Typeof, Var, Void, While, With,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Binary(BinaryOp),
    Logical(LogicalOp),
}

pub(crate) const RELATIONAL_PRECEDENCE: u8 = 8;

impl TokenKind {
    pub(crate) fn is_word(self) -> bool {
        self as u8 >= TokenKind::Identifier as u8
    }

    pub(crate) fn starts_key(self) -> bool {
        self.is_word()
            || matches!(self, Self::String | Self::Number | Self::BigInt | Self::OpenBracket | Self::PrivateName)
    }

    pub(crate) fn is_template(self) -> bool {
        matches!(self, TokenKind::TemplatePart | TokenKind::TemplateEnd)
    }

    /// The infix operator and its precedence, from 1.
    #[inline]
    pub(crate) fn operator(self) -> Option<(Operator, u8)> {
        use Operator::{Binary, Logical};
        Some(match self {
            Self::Coalesce => (Logical(LogicalOp::Coalesce), 1),
            Self::Or => (Logical(LogicalOp::Or), 2),
            Self::And => (Logical(LogicalOp::And), 3),
            Self::Bar => (Binary(BinaryOp::BitOr), 4),
            Self::Caret => (Binary(BinaryOp::BitXor), 5),
            Self::Ampersand => (Binary(BinaryOp::BitAnd), 6),
            Self::Eq => (Binary(BinaryOp::Eq), 7),
            Self::NotEq => (Binary(BinaryOp::NotEq), 7),
            Self::StrictEq => (Binary(BinaryOp::StrictEq), 7),
            Self::StrictNotEq => (Binary(BinaryOp::StrictNotEq), 7),
            Self::Less => (Binary(BinaryOp::Less), RELATIONAL_PRECEDENCE),
            Self::LessEq => (Binary(BinaryOp::LessEq), RELATIONAL_PRECEDENCE),
            Self::Greater => (Binary(BinaryOp::Greater), RELATIONAL_PRECEDENCE),
            Self::GreaterEq => (Binary(BinaryOp::GreaterEq), RELATIONAL_PRECEDENCE),
            Self::In => (Binary(BinaryOp::In), RELATIONAL_PRECEDENCE),
            Self::Instanceof => (Binary(BinaryOp::Instanceof), RELATIONAL_PRECEDENCE),
            Self::Shl => (Binary(BinaryOp::Shl), 9),
            Self::Sar => (Binary(BinaryOp::Sar), 9),
            Self::Shr => (Binary(BinaryOp::Shr), 9),
            Self::Plus => (Binary(BinaryOp::Add), 10),
            Self::Minus => (Binary(BinaryOp::Sub), 10),
            Self::Star => (Binary(BinaryOp::Mul), 11),
            Self::Slash => (Binary(BinaryOp::Div), 11),
            Self::Percent => (Binary(BinaryOp::Rem), 11),
            Self::StarStar => (Binary(BinaryOp::Exp), 12),
            _ => return None,
        })
    }

    #[inline]
    pub(crate) fn assignment(self) -> Option<AssignOp> {
        use AssignOp::{Binary, Logical};
        Some(match self {
            Self::Assign => AssignOp::Plain,
            Self::PlusAssign => Binary(BinaryOp::Add),
            Self::MinusAssign => Binary(BinaryOp::Sub),
            Self::StarAssign => Binary(BinaryOp::Mul),
            Self::SlashAssign => Binary(BinaryOp::Div),
            Self::PercentAssign => Binary(BinaryOp::Rem),
            Self::StarStarAssign => Binary(BinaryOp::Exp),
            Self::ShlAssign => Binary(BinaryOp::Shl),
            Self::SarAssign => Binary(BinaryOp::Sar),
            Self::ShrAssign => Binary(BinaryOp::Shr),
            Self::AmpersandAssign => Binary(BinaryOp::BitAnd),
            Self::BarAssign => Binary(BinaryOp::BitOr),
            Self::CaretAssign => Binary(BinaryOp::BitXor),
            Self::AndAssign => Logical(LogicalOp::And),
            Self::OrAssign => Logical(LogicalOp::Or),
            Self::CoalesceAssign => Logical(LogicalOp::Coalesce),
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    pub follows_newline: bool,
    /// A word, string or template has a backslash; a number has a leading zero.
    pub is_irregular: bool,
    /// For a word: its name if it is a fixed one, else [`Name::UNKNOWN`].
    pub name: Name,
    pub start: u32,
    pub end: u32,
}

impl Token {
    pub(crate) fn span(&self) -> Span {
        Span { start: self.start, end: self.end }
    }

    /// Whether it is this contextual keyword, which may not be spelt with an escape.
    #[inline]
    pub(crate) fn is_keyword(&self, name: Name) -> bool {
        self.kind == TokenKind::Identifier && self.name == name && !self.is_irregular
    }
}
