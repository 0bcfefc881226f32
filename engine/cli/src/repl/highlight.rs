//! Colours a line as it is typed. The line is rarely valid code, so this looks at tokens alone.

const KEYWORDS: &str = "async await break case catch class const continue debugger default delete do else export \
    extends finally for function if import in instanceof let new of return static super switch this throw try typeof \
    using var void while with yield";
const CONSTANTS: &str = "true false null undefined NaN Infinity";

pub fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The length of a string or a regular expression, or of all that there is of it so far.
fn delimited(text: &str, delimiter: char) -> usize {
    let (mut escaped, mut in_class) = (false, false);
    let end = text[1..].find(|character| {
        let closes = character == delimiter && !escaped && !in_class;
        in_class =
            delimiter == '/' && if escaped { in_class } else { character == '[' || in_class && character != ']' };
        escaped = character == '\\' && !escaped;
        closes
    });
    end.map_or(text.len(), |end| end + 2)
}

pub fn highlight(line: &str) -> String {
    let (mut painted, mut rest, mut previous) = (String::new(), line, "");
    let listed = |list: &str, word: &str| list.split_whitespace().any(|entry| entry == word);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|character| !is_name_part(character)).unwrap_or(rest.len())];
        let after_operand =
            previous.ends_with(|c| is_name_part(c) || ")]}\"'`".contains(c)) && !listed(KEYWORDS, previous);
        let (length, color) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), Some(90)),
            '/' if rest.starts_with("/*") => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), Some(90)),
            '/' if !after_operand => (delimited(rest, first), Some(31)),
            '"' | '\'' | '`' => (delimited(rest, first), Some(32)),
            '0'..='9' => (word.len(), Some(33)),
            _ if previous != "." && listed(KEYWORDS, word) => (word.len(), Some(35)),
            _ if previous != "." && listed(CONSTANTS, word) => (word.len(), Some(33)),
            _ => (word.len().max(first.len_utf8()), None),
        };
        let (token, after) = rest.split_at(length);
        painted += &color.map_or(token.into(), |color| format!("\x1b[{color}m{token}\x1b[39m"));
        (previous, rest) = (if token.trim().is_empty() { previous } else { token }, after);
    }
    painted
}

#[test]
fn a_slash_is_a_division_only_after_an_operand() {
    let plain = |line| highlight(line).replace('\x1b', "");
    assert_eq!(plain("a / 2 / b.in"), "a / [33m2[39m / b.in");
    assert_eq!(plain("return /[/]'/ + 'é"), "[35mreturn[39m [31m/[/]'/[39m + [32m'é[39m");
}
