//! The values of literals, the encoding of source text, and positions in it.

use windlass_syntax::ast::{ExprKind, FunctionBody, StmtKind};
use windlass_syntax::{Arena, Goal, Keep, LineIndex, Position, Text, decode_wtf8, encode_wtf8};

use crate::parse_unlimited;

fn expression<'a>(arena: &'a Arena, source: &'a [u8]) -> ExprKind<'a> {
    let body = parse_unlimited(arena, source, Goal::Script, Keep::Invoked).unwrap().function.body;
    let FunctionBody::Parsed(code) = body else { panic!("top-level code is kept") };
    let StmtKind::Expression(expression) = code.body[0].kind else { panic!("not an expression") };
    expression.kind
}

#[test]
fn numbers() {
    for (source, expected) in [
        ("1_000", 1e3),
        (".5e1", 5.0),
        ("5.", 5.0),
        ("010", 8.0),
        ("019.5", 19.5),
        ("0b1_1", 3.0),
        ("0x20000000000001", 2f64.powi(53)),
        ("0x2000000000000100000001", (2f64.powi(53) + 2.0) * 2f64.powi(32)),
        ("1e999", f64::INFINITY),
    ] {
        assert!(
            matches!(expression(&Arena::new(), source.as_bytes()), ExprKind::Number(value) if value == expected),
            "{source}"
        );
    }
}

#[test]
fn strings_are_as_narrow_as_they_can_be() {
    for (source, expected) in [
        ("'é\\xE9\\u{e9}'", Text::Latin1(&[0xE9; 3])),
        ("'a\\\r\nb\\0\\101\\400\\8'", Text::Latin1(b"ab\0A 08")),
        ("'😀\\uD800'", Text::Utf16(&[0xD83D, 0xDE00, 0xD800])),
    ] {
        assert!(
            matches!(expression(&Arena::new(), source.as_bytes()), ExprKind::String(text) if text == expected),
            "{source}"
        );
    }
}

#[test]
fn tagged_templates_keep_bad_escapes_raw() {
    let arena = Arena::new();
    let ExprKind::TaggedTemplate(template) = expression(&arena, b"a`\\u${b}\\t\r\n`") else { panic!("not a template") };
    let strings: Vec<_> = template.strings.iter().map(|string| (string.cooked, string.raw)).collect();
    assert_eq!(strings, [(None, Text::Latin1(b"\\u")), (Some(Text::Latin1(b"\t\n")), Text::Latin1(b"\\t\n"))]);
}

#[test]
fn lone_surrogates_survive_as_source() {
    let units = [u16::from(b'/'), 0xDC00, 0xD83D, 0xDE00, 0xD800, u16::from(b'/')];
    let (arena, source) = (Arena::new(), encode_wtf8(units));
    assert!(decode_wtf8(&source).eq(units));
    assert!(
        matches!(expression(&arena, &source), ExprKind::RegExp(regexp) if regexp.pattern == Text::Utf16(&units[1..5]))
    );
}

#[test]
fn positions_count_lines_and_code_units() {
    let source = format!("a\r\nb\u{2028}{}x\ry", "😀".repeat(200));
    let index = LineIndex::default();
    for (letter, line, column) in [('a', 1, 1), ('b', 2, 1), ('x', 3, 401), ('y', 4, 1)] {
        assert_eq!(index.position(source.as_bytes(), source.find(letter).unwrap() as u32), Position { line, column });
    }
}
