//! Patterns that must be refused.

use windlass_regexp::{Problem, check};

use crate::units;

#[test]
fn each_fault_is_named() {
    for (pattern, flags, problem) in [
        ("a", "gg", Problem::InvalidFlags),
        ("a", "uv", Problem::InvalidFlags),
        ("a)", "", Problem::UnmatchedParenthesis),
        ("(?x)", "", Problem::InvalidGroup),
        ("(?i-i:a)", "", Problem::RepeatedModifier),
        ("(?-:a)", "", Problem::InvalidModifiers),
        ("a**", "", Problem::NothingToRepeat),
        ("{1}", "", Problem::NothingToRepeat),
        ("(?<=a)?", "", Problem::NothingToRepeat),
        ("(?=a)?", "u", Problem::NothingToRepeat),
        ("]", "u", Problem::LoneBracket),
        ("a{1", "u", Problem::IncompleteQuantifier),
        ("a{2,1}", "", Problem::CountsOutOfOrder),
        ("\\", "", Problem::EscapeAtEnd),
        (r"\-", "u", Problem::InvalidEscape),
        (r"\1", "u", Problem::InvalidEscape),
        (r"\00", "u", Problem::InvalidDecimalEscape),
        (r"\u{110000}", "u", Problem::InvalidUnicodeEscape),
        (r"\p{ascii}", "u", Problem::InvalidProperty),
        (r"\p{sc=Zxxx}", "u", Problem::InvalidProperty),
        (r"\p{RGI_Emoji}", "u", Problem::InvalidProperty),
        ("(?<1>a)", "", Problem::InvalidGroupName),
        ("(?:(?<a>x)|y)(?<a>z)", "", Problem::DuplicateGroupName),
        ("(?<a>x)(?:y|(?<a>z))", "", Problem::DuplicateGroupName),
        (r"(?<a>x)\k", "", Problem::InvalidNamedReference),
        (r"(?<a>x)\k<b>", "", Problem::UnknownGroupName),
        ("[a", "", Problem::UnterminatedClass),
        (r"[\d-a]", "u", Problem::InvalidClass),
        ("[b-a]", "", Problem::RangeOutOfOrder),
        ("[(]", "v", Problem::InvalidClassCharacter),
        ("[ab--c]", "v", Problem::InvalidSetOperation),
        (r"[^\q{ab}]", "v", Problem::NegatedStrings),
    ] {
        assert_eq!(
            check(&units(pattern), flags, 0).map_err(|error| error.problem()),
            Err(problem),
            "/{pattern}/{flags}"
        );
    }
}

#[test]
fn the_message_quotes_the_expression() {
    let error = check(&units("a("), "ig", 0).unwrap_err();
    assert_eq!(error.to_string(), "Invalid regular expression: /a(/gi: Unterminated group");
}
