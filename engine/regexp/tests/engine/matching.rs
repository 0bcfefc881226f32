//! Tables of expected matches.

use crate::{compile, search, units};

/// Each row is a pattern, flags, a subject, and the groups joined by commas with `-` for an unset one.
fn assert_matches(rows: &[(&str, &str, &str, &str)]) {
    for &(pattern, flags, subject, expected) in rows {
        let subject = units(subject);
        let text =
            |group: Option<_>| group.map_or("-".into(), |(start, end)| String::from_utf16_lossy(&subject[start..end]));
        let found = search(&compile(pattern, flags), &subject, 0);
        let found = found.map_or("null".into(), |groups| groups.into_iter().map(text).collect::<Vec<_>>().join(","));
        assert_eq!(found, expected, "/{pattern}/{flags}");
    }
}

#[test]
fn loops_reset_their_groups_and_reject_empty_iterations() {
    assert_matches(&[
        ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,-,c"),
        ("(a*)*", "", "b", ",-"),
        ("(a*)b\\1+", "", "baaaac", "b,"),
        ("(a?b??)*", "", "ab", "ab,b"),
        ("(?=(a+))a*b\\1", "", "baaabac", "aba,a"),
        ("(?:(?=(abc)))?a", "", "abc", "a,-"),
    ]);
}

#[test]
fn annex_b_syntax() {
    assert_matches(&[
        (r"\8\101\400", "", "8A 0", "8A 0"),
        (r"\c1[\c1]\k\p{L}", "", "\\c1\u{11}kp{L}", "\\c1\u{11}kp{L}"),
        (r"a{,2}]\u{2}", "", "a{,2}]uu", "a{,2}]uu"),
        (r"[\d-x]+", "", "a1-x", "1-x"),
    ]);
}

#[test]
fn case_folding() {
    assert_matches(&[
        ("k", "i", "\u{212A}", "null"),
        ("k", "iu", "\u{212A}", "\u{212A}"),
        ("µ", "i", "Μ", "Μ"),
        ("ß", "i", "ẞ", "null"),
        ("ß", "iu", "ẞ", "ẞ"),
        (r"\u0390", "iu", "\u{1FD3}", "\u{1FD3}"),
        (r"\W", "iu", "sſ", "null"),
        (r"\b.", "iu", "-ſ", "ſ"),
        (r"(𐐀)\1", "iu", "𐐀𐐨", "𐐀𐐨,𐐀"),
        (r"[^\P{Ll}]", "iu", "aA", "null"),
        (r"[^\P{Ll}]+", "iv", "aA", "aA"),
        ("a(?i:b(?-i:c))", "", "aBC aBc", "aBc"),
    ]);
}

#[test]
fn properties_and_sets() {
    assert_matches(&[
        (r"\p{Script=Greek}+\p{Nd}\p{space}", "u", "aβγ٣ ", "βγ٣ "),
        (r"[\p{L}--[a-z]]+", "v", "abÉDe", "ÉD"),
        (r"[[a-f]&&[d-z]]+", "v", "cdefg", "def"),
        (r"[\q{ab|abc|}a]", "v", "abcd", "abc"),
        (r"(?<=([\q{bc|abc}c]))d", "v", "abcd", "d,abc"),
        (r"[\q{AB|cd}--\q{ab}]", "iv", "abCD", "CD"),
        (r"\p{RGI_Emoji}", "v", "x👩🏽‍🚀", "👩🏽‍🚀"),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "😀🇫🇷", "🇫🇷"),
    ]);
}

#[test]
fn groups_that_share_a_name() {
    assert_matches(&[(r"(?:(?<x>a)|(?<x>b))\k<x>", "", "abb", "bb,-,b")]);
    assert_eq!(compile("(?<x>a)|(?<y>.)(?<x>b)", "").names[0].groups, [1, 3]);
}

#[test]
fn code_points_are_never_split() {
    assert_matches(&[(r"\uDE00", "u", "😀", "null"), (r"^.$", "u", "😀", "😀"), (r"^.$", "", "😀", "null")]);
    assert_eq!(search(&compile(".", "uy"), &units("😀"), 1), Some(vec![Some((0, 2))]));
    assert_eq!(search(&compile(r"(\uD83D)-\1", "u"), &[0xD83D, 0x2D, 0xD83D, 0xDE00], 0), None);
}

#[test]
fn subjects_longer_than_the_poll_interval() {
    let subject = units(&format!("{0}needle{0}", "a".repeat(98_301)));
    for pattern in ["needle", "[m-o]ee", "(?<=^a*)n"] {
        let from = if pattern.starts_with('(') { 98_000 } else { 0 };
        assert_eq!(search(&compile(pattern, ""), &subject, from).unwrap()[0].unwrap().0, 98_301);
    }
    assert_eq!(search(&compile(r"^(a+)\w+?\1$", "i"), &subject, 0).unwrap()[1], Some((0, 98_301)));
}
