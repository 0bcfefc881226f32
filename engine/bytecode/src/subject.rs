//! The short form of an expression that an error message or a stack trace quotes, as in `a.b(...).c is not a function`.

/// Beyond this many characters an expression is no help in a message.
const LONGEST: usize = 120;

/// Drops white space around punctuation and the arguments of calls.
pub(crate) fn abbreviate(expression: &str) -> String {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '$' | '_');
    let mut short = String::new();
    let (mut quote, mut escaped, mut arguments_depth, mut after_space) = (None, false, 0, false);
    for character in expression.chars() {
        let is_quoted = quote.is_some();
        match character {
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            _ if quote == Some(character) => quote = None,
            '"' | '\'' | '`' if !is_quoted => quote = Some(character),
            _ => {}
        }
        match character {
            '(' if !is_quoted && arguments_depth > 0 => arguments_depth += 1,
            ')' if !is_quoted && arguments_depth > 0 => arguments_depth -= 1,
            _ if arguments_depth > 0 => {}
            _ if is_quoted => short.push(character),
            '(' if short.ends_with(|last| is_word(last) || matches!(last, ')' | ']' | '.')) => {
                short.push_str("(...)");
                arguments_depth = 1;
            }
            _ if character.is_whitespace() => {}
            _ if after_space && is_word(character) && short.ends_with(is_word) => short.extend([' ', character]),
            _ => short.push(character),
        }
        after_space = character.is_whitespace();
        if short.len() > LONGEST {
            return "(intermediate value)".to_owned();
        }
    }
    short
}

/// The dotted name in `a.prototype.b = `, as `a.b`, if the text ends in such an assignment.
pub(crate) fn assignment_target(before: &[u8]) -> Option<String> {
    let text = before[before.len().saturating_sub(LONGEST)..].trim_ascii_end().strip_suffix(b"=")?.trim_ascii_end();
    let name = text.rsplit(|byte| !(byte.is_ascii_alphanumeric() || b"$_.".contains(byte))).next()?;
    let parts = str::from_utf8(name).ok()?.split('.').filter(|part| !matches!(*part, "" | "this" | "prototype"));
    name.contains(&b'.').then(|| parts.collect::<Vec<_>>().join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_is_shown_under_the_property_that_it_is_assigned_to() {
        assert_eq!(assignment_target(b"; Point.prototype.move =\n ").as_deref(), Some("Point.move"));
        assert_eq!(
            [&b"a.b == "[..], b"a.b <= ", b"[a] = ", b"f(a.b, "].map(assignment_target),
            [None, None, None, None]
        );
    }

    #[test]
    fn arguments_and_layout_are_dropped() {
        assert_eq!(abbreviate("a.b(f(1), ')')\n  .c"), "a.b(...).c");
        assert_eq!(abbreviate("(new  A).b['c (d']"), "(new A).b['c (d']");
    }
}
