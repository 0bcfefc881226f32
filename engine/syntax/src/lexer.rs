//! Cuts source into tokens, one at a time.
//!
//! The lexer knows no context and is only a position, so looking ahead is copying it. Where `/` starts a regular
//! expression or `}` continues a template, the parser asks for the token again.

use crate::error::ErrorKind;
use crate::literal::{decode_word, unicode_escape};
use crate::names::{Name, classify};
use crate::text::first_code_point;
use crate::token::{Token, TokenKind as T};

/// Why a token is [`Invalid`](T::Invalid).
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Character,
    Unterminated,
    UnterminatedRegExp,
    UnicodeEscape,
    Separator,
    HtmlComment,
}

impl Fault {
    pub(crate) fn describe(self) -> (ErrorKind, &'static str) {
        match self {
            Fault::Character => (ErrorKind::Syntax, "Invalid or unexpected token"),
            Fault::Unterminated => (ErrorKind::UnexpectedEnd, "Unexpected end of input"),
            Fault::UnterminatedRegExp => (ErrorKind::Syntax, "Invalid regular expression: missing /"),
            Fault::UnicodeEscape => (ErrorKind::Syntax, "Invalid Unicode escape sequence"),
            Fault::Separator => (ErrorKind::Syntax, "Numeric separators are only allowed between two digits"),
            Fault::HtmlComment => (ErrorKind::Syntax, "HTML comments are not allowed in modules"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a> {
    pub source: &'a [u8],
    pub token: Token,
    /// Where the token before `token` ends.
    pub previous_end: u32,
    pub fault: Fault,
    pub is_module: bool,
}

static IS_WORD_BYTE: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 0x80 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

fn is_word_start(code_point: u32) -> bool {
    char::from_u32(code_point).is_some_and(|c| c == '$' || c == '_' || unicode_id_start::is_id_start(c))
}

fn is_word_part(code_point: u32) -> bool {
    char::from_u32(code_point)
        .is_some_and(|c| matches!(c, '$' | '\u{200C}' | '\u{200D}') || unicode_id_start::is_id_continue(c))
}

fn is_wide_space(code_point: u32) -> bool {
    matches!(code_point, 0xA0 | 0x1680 | 0x2000..=0x200A | 0x202F | 0x205F | 0x3000 | 0xFEFF)
}

/// The offset of the first line terminator.
fn find_newline(text: &[u8]) -> Option<usize> {
    memchr::memchr3_iter(b'\n', b'\r', 0xE2, text).find(|&at| starts_with_newline(&text[at..]))
}

fn starts_with_newline(text: &[u8]) -> bool {
    matches!(text, [b'\n' | b'\r', ..] | [0xE2, 0x80, 0xA8 | 0xA9, ..])
}

impl<'a> Lexer<'a> {
    /// A lexer at the first token from `start` on.
    pub(crate) fn new(source: &'a [u8], start: u32, is_module: bool) -> Self {
        let token =
            Token { kind: T::End, follows_newline: false, is_irregular: false, name: Name::UNKNOWN, start, end: start };
        let mut lexer = Lexer { source, token, previous_end: start, fault: Fault::Character, is_module };
        lexer.advance();
        lexer
    }

    /// The token after the current one.
    pub(crate) fn peek(&self) -> Self {
        let mut ahead = *self;
        ahead.advance();
        ahead
    }

    /// Moves to where a copy has got to.
    pub(crate) fn follow(&mut self, copy: &Lexer) {
        (self.token, self.previous_end, self.fault) = (copy.token, copy.previous_end, copy.fault);
    }

    /// Rules out, for most tokens, that the next one is a colon.
    #[inline]
    pub(crate) fn may_precede_colon(&self) -> bool {
        let end = self.token.end as usize;
        !matches!(self.byte(end + usize::from(self.byte(end) == b' ')), b'(' | b'.' | b'=' | b'[')
    }

    /// The byte at an offset, or 0 past the end.
    #[inline]
    fn byte(&self, at: usize) -> u8 {
        if at < self.source.len() { self.source[at] } else { 0 }
    }

    pub(crate) fn advance(&mut self) {
        let mut at = self.token.end as usize;
        self.previous_end = self.token.end;
        self.token.follows_newline = false;
        self.token.is_irregular = false;
        let (kind, end) = loop {
            at += usize::from(self.byte(at) == b' ');
            self.token.start = at as u32;
            if at >= self.source.len() {
                break (T::End, at);
            }
            break match self.source[at] {
                b'\n' | b'\r' => {
                    self.token.follows_newline = true;
                    at = self.skip_spaces(at + 1);
                    continue;
                }
                b' ' | b'\t' | 0x0B | 0x0C => {
                    at += 1;
                    continue;
                }
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => self.word(at),
                b'(' => (T::OpenParen, at + 1),
                b')' => (T::CloseParen, at + 1),
                b'{' => (T::OpenBrace, at + 1),
                b'}' => (T::CloseBrace, at + 1),
                b'[' => (T::OpenBracket, at + 1),
                b']' => (T::CloseBracket, at + 1),
                b';' => (T::Semicolon, at + 1),
                b',' => (T::Comma, at + 1),
                b':' => (T::Colon, at + 1),
                b'~' => (T::Tilde, at + 1),
                b'.' if self.byte(at + 1).is_ascii_digit() => self.number(at),
                b'.' if self.byte(at + 1) == b'.' && self.byte(at + 2) == b'.' => (T::Ellipsis, at + 3),
                b'.' => (T::Dot, at + 1),
                b'0'..=b'9' => self.number(at),
                quote @ (b'"' | b'\'') => self.string(at + 1, quote),
                b'`' => self.template(at + 1),
                b'/' if self.byte(at + 1) == b'/' => {
                    at = self.line_end(at);
                    continue;
                }
                b'/' if self.byte(at + 1) == b'*' => match self.block_comment(at + 2) {
                    Some(end) => {
                        at = end;
                        continue;
                    }
                    None => self.invalid(Fault::Unterminated, self.source.len()),
                },
                b'<' | b'-' | b'#' if self.starts_legacy_comment(at) => {
                    if self.is_module && self.byte(at) != b'#' {
                        break self.invalid(Fault::HtmlComment, at + 3);
                    }
                    at = self.line_end(at);
                    continue;
                }
                b'#' => self.irregular_word(at + 1, T::PrivateName),
                b'\\' => self.irregular_word(at, T::Identifier),
                0x80.. => {
                    let (code_point, length) = first_code_point(&self.source[at..]);
                    if matches!(code_point, 0x2028 | 0x2029) {
                        self.token.follows_newline = true;
                    } else if !is_wide_space(code_point) {
                        break self.irregular_word(at, T::Identifier);
                    }
                    at += length;
                    continue;
                }
                _ => self.operator(at),
            };
        };
        self.token.kind = kind;
        self.token.end = end as u32;
    }

    /// Skips indentation, eight bytes at a time.
    #[inline]
    fn skip_spaces(&self, mut at: usize) -> usize {
        while let Some(chunk) = self.source[at..].first_chunk() {
            let others = u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8]);
            if others != 0 {
                return at + others.trailing_zeros() as usize / 8;
            }
            at += 8;
        }
        at
    }

    #[cold]
    fn invalid(&mut self, fault: Fault, end: usize) -> (T, usize) {
        self.fault = fault;
        (T::Invalid, end.min(self.source.len()))
    }

    /// A hashbang or an HTML-like comment. In a module `a<!--b` is an expression.
    fn starts_legacy_comment(&self, at: usize) -> bool {
        match self.source[at..] {
            [b'#', b'!', ..] => at == 0,
            [b'<', b'!', b'-', b'-', ..] => !self.is_module,
            [b'-', b'-', b'>', ..] => self.token.follows_newline || self.previous_end == 0,
            _ => false,
        }
    }

    fn line_end(&self, at: usize) -> usize {
        find_newline(&self.source[at..]).map_or(self.source.len(), |length| at + length)
    }

    fn block_comment(&mut self, start: usize) -> Option<usize> {
        let text = &self.source[start..];
        let last = memchr::memchr_iter(b'/', text).find(|&at| at > 0 && text[at - 1] == b'*')?;
        self.token.follows_newline = self.token.follows_newline || find_newline(&text[..last]).is_some();
        Some(start + last + 1)
    }

    fn operator(&mut self, at: usize) -> (T, usize) {
        let (kind, length) = match self.source[at..] {
            [b'=', b'=', b'=', ..] => (T::StrictEq, 3),
            [b'=', b'=', ..] => (T::Eq, 2),
            [b'=', b'>', ..] => (T::Arrow, 2),
            [b'=', ..] => (T::Assign, 1),
            [b'!', b'=', b'=', ..] => (T::StrictNotEq, 3),
            [b'!', b'=', ..] => (T::NotEq, 2),
            [b'!', ..] => (T::Not, 1),
            [b'+', b'+', ..] => (T::Increment, 2),
            [b'+', b'=', ..] => (T::PlusAssign, 2),
            [b'+', ..] => (T::Plus, 1),
            [b'-', b'-', ..] => (T::Decrement, 2),
            [b'-', b'=', ..] => (T::MinusAssign, 2),
            [b'-', ..] => (T::Minus, 1),
            [b'*', b'*', b'=', ..] => (T::StarStarAssign, 3),
            [b'*', b'*', ..] => (T::StarStar, 2),
            [b'*', b'=', ..] => (T::StarAssign, 2),
            [b'*', ..] => (T::Star, 1),
            [b'/', b'=', ..] => (T::SlashAssign, 2),
            [b'/', ..] => (T::Slash, 1),
            [b'%', b'=', ..] => (T::PercentAssign, 2),
            [b'%', ..] => (T::Percent, 1),
            [b'<', b'<', b'=', ..] => (T::ShlAssign, 3),
            [b'<', b'<', ..] => (T::Shl, 2),
            [b'<', b'=', ..] => (T::LessEq, 2),
            [b'<', ..] => (T::Less, 1),
            [b'>', b'>', b'>', b'=', ..] => (T::ShrAssign, 4),
            [b'>', b'>', b'>', ..] => (T::Shr, 3),
            [b'>', b'>', b'=', ..] => (T::SarAssign, 3),
            [b'>', b'>', ..] => (T::Sar, 2),
            [b'>', b'=', ..] => (T::GreaterEq, 2),
            [b'>', ..] => (T::Greater, 1),
            [b'&', b'&', b'=', ..] => (T::AndAssign, 3),
            [b'&', b'&', ..] => (T::And, 2),
            [b'&', b'=', ..] => (T::AmpersandAssign, 2),
            [b'&', ..] => (T::Ampersand, 1),
            [b'|', b'|', b'=', ..] => (T::OrAssign, 3),
            [b'|', b'|', ..] => (T::Or, 2),
            [b'|', b'=', ..] => (T::BarAssign, 2),
            [b'|', ..] => (T::Bar, 1),
            [b'^', b'=', ..] => (T::CaretAssign, 2),
            [b'^', ..] => (T::Caret, 1),
            [b'?', b'?', b'=', ..] => (T::CoalesceAssign, 3),
            [b'?', b'?', ..] => (T::Coalesce, 2),
            [b'?', b'.', ..] if !self.byte(at + 2).is_ascii_digit() => (T::QuestionDot, 2),
            [b'?', ..] => (T::Question, 1),
            _ => return self.invalid(Fault::Character, at + 1),
        };
        (kind, at + length)
    }

    #[inline]
    fn word_bytes_end(&self, mut at: usize) -> usize {
        while at < self.source.len() && IS_WORD_BYTE[self.source[at] as usize] {
            at += 1;
        }
        at
    }

    #[inline]
    fn word(&mut self, start: usize) -> (T, usize) {
        let end = self.word_bytes_end(start + 1);
        if matches!(self.byte(end), b'\\' | 0x80..) {
            return self.irregular_word(start, T::Identifier);
        }
        let (kind, name) = classify(&self.source[start..end]);
        self.token.name = name;
        (kind, end)
    }

    /// A private name, or a word that may have escapes or characters beyond ASCII.
    #[inline(never)]
    fn irregular_word(&mut self, start: usize, kind: T) -> (T, usize) {
        let mut at = start;
        while at < self.source.len() {
            let is_allowed = if at == start { is_word_start } else { is_word_part };
            let rest = &self.source[at..];
            if rest[0] == b'\\' {
                self.token.is_irregular = true;
                match rest.strip_prefix(b"\\u").and_then(unicode_escape) {
                    Some((code_point, length)) if is_allowed(code_point) => at += 2 + length,
                    _ => return self.invalid(Fault::UnicodeEscape, at + 2),
                }
            } else {
                match first_code_point(rest) {
                    (code_point, length) if is_allowed(code_point) => at = self.word_bytes_end(at + length),
                    _ => break,
                }
            }
        }
        if at == start {
            let length = self.source.get(self.token.start as usize..).map_or(0, |rest| first_code_point(rest).1);
            return self.invalid(Fault::Character, self.token.start as usize + length);
        }
        if kind == T::PrivateName {
            self.token.name = Name::UNKNOWN;
            return (kind, at);
        }
        let (kind, name) = classify(&decode_word(&self.source[start..at]));
        self.token.name = name;
        (if kind != T::Identifier && self.token.is_irregular { T::EscapedKeyword } else { kind }, at)
    }

    #[inline(never)]
    fn number(&mut self, start: usize) -> (T, usize) {
        match self.number_end(start) {
            Err((fault, at)) => self.invalid(fault, at + 1),
            Ok((_, end)) if self.touches_word(end) => self.invalid(Fault::Character, end),
            Ok(token) => token,
        }
    }

    fn touches_word(&self, at: usize) -> bool {
        match self.byte(at) {
            0x80.. => is_word_start(first_code_point(&self.source[at..]).0),
            byte => byte == b'\\' || IS_WORD_BYTE[byte as usize],
        }
    }

    fn number_end(&mut self, start: usize) -> Result<(T, usize), (Fault, usize)> {
        let integer = |end| if self.byte(end) == b'n' { (T::BigInt, end + 1) } else { (T::Number, end) };
        let mut at = match (self.byte(start), self.byte(start + 1)) {
            (b'0', b'x' | b'X') => return self.digits(start + 2, 16).map(integer),
            (b'0', b'o' | b'O') => return self.digits(start + 2, 8).map(integer),
            (b'0', b'b' | b'B') => return self.digits(start + 2, 2).map(integer),
            (b'0', b'_') => return Err((Fault::Separator, start + 1)),
            (b'0', b'0'..=b'9') => {
                self.token.is_irregular = true;
                let end = start + self.source[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
                if self.source[start..end].iter().all(|&digit| digit < b'8') {
                    return Ok((T::Number, end));
                }
                end
            }
            (b'.', _) => start,
            _ => match integer(self.digits(start, 10)?) {
                (T::Number, end) => end,
                big => return Ok(big),
            },
        };
        if self.byte(at) == b'.' {
            at += 1;
            if self.byte(at).is_ascii_digit() {
                at = self.digits(at, 10)?;
            }
        }
        if matches!(self.byte(at), b'e' | b'E') {
            at = self.digits(at + 1 + usize::from(matches!(self.byte(at + 1), b'+' | b'-')), 10)?;
        }
        Ok((T::Number, at))
    }

    /// One or more digits, with single separators between them.
    fn digits(&self, mut at: usize, radix: u32) -> Result<usize, (Fault, usize)> {
        let is_digit = |at| char::from(self.byte(at)).is_digit(radix);
        if !is_digit(at) {
            return Err((Fault::Character, at - 1));
        }
        loop {
            at += 1;
            if self.byte(at) == b'_' {
                if !is_digit(at + 1) {
                    return Err((Fault::Separator, at));
                }
            } else if !is_digit(at) {
                return Ok(at);
            }
        }
    }

    /// Finds the end of a string. Its escapes are checked when they are read.
    #[inline(never)]
    fn string(&mut self, mut at: usize, quote: u8) -> (T, usize) {
        while at < self.source.len() {
            match self.source[at] {
                byte if byte == quote => return (T::String, at + 1),
                b'\\' => {
                    self.token.is_irregular = true;
                    at += if self.source[at + 1..].starts_with(b"\r\n") { 3 } else { 2 };
                }
                b'\n' | b'\r' => break,
                _ => at += 1,
            }
        }
        self.invalid(Fault::Character, at)
    }

    #[inline(never)]
    fn template(&mut self, mut at: usize) -> (T, usize) {
        while let Some(length) = self.source.get(at..).and_then(|rest| memchr::memchr3(b'`', b'$', b'\\', rest)) {
            at += length + 1;
            match self.source[at - 1] {
                b'`' => return (T::TemplateEnd, at),
                b'$' if self.byte(at) == b'{' => return (T::TemplatePart, at + 1),
                b'$' => {}
                _ => {
                    self.token.is_irregular = true;
                    at += 1;
                }
            }
        }
        self.invalid(Fault::Unterminated, self.source.len())
    }

    /// Reads the current `}` as the start of a piece of a template.
    pub(crate) fn continue_template(&mut self) {
        let (kind, end) = self.template(self.token.end as usize);
        (self.token.kind, self.token.end) = (kind, end as u32);
    }

    /// Extends the current `/` or `/=` to a whole regular expression, and returns where its flags start.
    pub(crate) fn extend_to_regexp(&mut self) -> Option<u32> {
        let (mut in_class, mut is_escaped) = (false, false);
        let mut at = self.token.start as usize + 1;
        while at < self.source.len() && !starts_with_newline(&self.source[at..]) {
            at += 1;
            match self.source[at - 1] {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'[' => in_class = true,
                b']' => in_class = false,
                b'/' if !in_class => {
                    self.token.end = self.word_bytes_end(at) as u32;
                    return Some(at as u32);
                }
                _ => {}
            }
        }
        let (kind, end) = self.invalid(Fault::UnterminatedRegExp, at);
        (self.token.kind, self.token.end) = (kind, end as u32);
        None
    }
}
