//! Seeded random patterns, compared with a direct reading of the specification's matchers.

use std::fmt::{self, Display};
use std::ops::Range;

use crate::{Groups, compile, search, units};

const ALPHABET: [char; 12] = ['a', 'a', 'a', 'b', 'b', 'c', 'A', 'B', ' ', '\n', 'я', '😀'];

enum Pattern {
    Char(char),
    Class(Vec<char>, bool),
    Assertion(&'static str),
    Reference(usize),
    Sequence(Vec<Pattern>),
    Choice(Vec<Pattern>),
    Group(usize, Box<Pattern>),
    Look { body: Box<Pattern>, behind: bool, negated: bool },
    Repeat(Box<Repeat>),
}

struct Repeat {
    body: Pattern,
    min: usize,
    max: usize,
    greedy: bool,
    groups: Range<usize>,
}

impl Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Pattern::Char(c) => write!(f, "{c}"),
            Pattern::Class(chars, negated) => {
                write!(f, "[{}{}]", &"^"[..usize::from(*negated)], String::from_iter(chars))
            }
            Pattern::Assertion(text) => f.write_str(text),
            Pattern::Reference(group) => write!(f, "\\{group}"),
            Pattern::Sequence(parts) => parts.iter().try_for_each(|part| part.fmt(f)),
            Pattern::Choice(ways) => {
                write!(f, "(?:{})", ways.iter().map(Pattern::to_string).collect::<Vec<_>>().join("|"))
            }
            Pattern::Group(_, body) => write!(f, "({body})"),
            Pattern::Look { body, behind, negated } => {
                write!(f, "(?{}{}{body})", &"<"[..usize::from(*behind)], if *negated { '!' } else { '=' })
            }
            Pattern::Repeat(repeat) => {
                write!(f, "(?:{}){{{},{}}}{}", repeat.body, repeat.min, repeat.max, &"?"[..usize::from(!repeat.greedy)])
            }
        }
    }
}

struct Generator {
    state: u64,
    groups: usize,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.state >> 33) as usize % bound
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn text(&mut self, longest: usize) -> Vec<char> {
        (0..self.below(longest + 1)).map(|_| self.pick(&ALPHABET)).collect()
    }

    fn several(&mut self, counts: &[usize], depth: usize) -> Vec<Pattern> {
        (0..self.pick(counts)).map(|_| self.pattern(depth - 1)).collect()
    }

    fn pattern(&mut self, depth: usize) -> Pattern {
        let next_group = self.groups;
        match self.below(if depth == 0 { 8 } else { 24 }) {
            0..=2 => Pattern::Class(self.text(3), self.below(2) == 0),
            3 => Pattern::Assertion(self.pick(&["^", "$", r"\b", r"\B"])),
            4 if next_group > 1 => Pattern::Reference(1 + self.below(next_group - 1)),
            4..=7 => Pattern::Char(self.pick(&ALPHABET)),
            8..=11 => Pattern::Sequence(self.several(&[0, 2, 2, 3, 4], depth)),
            12..=14 => Pattern::Choice(self.several(&[2, 2, 3, 5], depth)),
            15..=17 => {
                self.groups += 1;
                Pattern::Group(next_group, self.pattern(depth - 1).into())
            }
            18 => Pattern::Look {
                body: self.pattern(depth - 1).into(),
                behind: self.below(2) == 0,
                negated: self.below(2) == 0,
            },
            _ => {
                let (body, min) = (self.pattern(depth - 1), self.pick(&[0, 0, 0, 1, 1, 2]));
                let (max, greedy) = (min + self.pick(&[0, 1, 2, 1 << 31, 1 << 31]), self.below(3) > 0);
                Pattern::Repeat(Repeat { body, min, max, greedy, groups: next_group..self.groups }.into())
            }
        }
    }
}

type Continuation<'a> = &'a dyn Fn(usize, &Groups) -> Option<Groups>;

#[derive(Clone, Copy)]
struct Reference<'a> {
    text: &'a [char],
    flags: &'a str,
    backward: bool,
}

impl Reference<'_> {
    fn same(self, a: char, b: char) -> bool {
        a == b || self.flags.contains('i') && a.eq_ignore_ascii_case(&b)
    }

    /// Matches `length` characters that each pass `test`, which is given their index too.
    fn consume(self, at: usize, length: usize, test: impl Fn(usize, char) -> bool) -> Option<usize> {
        let start = if self.backward { at.checked_sub(length)? } else { at };
        let passes = self.text.get(start..start + length)?.iter().enumerate().all(|(index, &c)| test(index, c));
        passes.then_some(if self.backward { start } else { start + length })
    }

    fn holds(self, assertion: &str, at: usize) -> bool {
        let (before, after) = (self.text[..at].last(), self.text.get(at));
        let is_edge = |side: Option<&char>| side.is_none_or(|&c| c == '\n' && self.flags.contains('m'));
        let is_word = |side: Option<&char>| side.is_some_and(char::is_ascii_alphabetic);
        match assertion {
            "^" => is_edge(before),
            "$" => is_edge(after),
            _ => (is_word(before) != is_word(after)) == (assertion == r"\b"),
        }
    }

    fn run(self, pattern: &Pattern, at: usize, groups: &Groups, then: Continuation) -> Option<Groups> {
        match pattern {
            Pattern::Char(wanted) => then(self.consume(at, 1, |_, c| self.same(c, *wanted))?, groups),
            Pattern::Class(chars, negated) => {
                then(self.consume(at, 1, |_, c| chars.iter().any(|&member| self.same(c, member)) != *negated)?, groups)
            }
            Pattern::Assertion(assertion) => self.holds(assertion, at).then(|| then(at, groups))?,
            Pattern::Reference(group) => {
                let (start, end) = groups[*group].unwrap_or_default();
                then(self.consume(at, end - start, |index, c| self.same(c, self.text[start + index]))?, groups)
            }
            Pattern::Sequence(parts) => self.sequence(parts, at, groups, then),
            Pattern::Choice(ways) => ways.iter().find_map(|way| self.run(way, at, groups, then)),
            Pattern::Group(group, body) => self.run(body, at, groups, &|end, groups| {
                let mut groups = groups.clone();
                groups[*group] = Some((at.min(end), at.max(end)));
                then(end, &groups)
            }),
            Pattern::Look { body, behind, negated } => {
                let found =
                    Reference { backward: *behind, ..self }.run(body, at, groups, &|_, groups| Some(groups.clone()));
                (found.is_some() != *negated).then(|| then(at, found.as_ref().unwrap_or(groups)))?
            }
            Pattern::Repeat(repeat) => self.repeat(repeat, 0, at, groups, then),
        }
    }

    fn sequence(self, parts: &[Pattern], at: usize, groups: &Groups, then: Continuation) -> Option<Groups> {
        match if self.backward { parts.split_last() } else { parts.split_first() } {
            Some((part, rest)) => self.run(part, at, groups, &|at, groups| self.sequence(rest, at, groups, then)),
            None => then(at, groups),
        }
    }

    fn repeat(self, repeat: &Repeat, count: usize, at: usize, groups: &Groups, then: Continuation) -> Option<Groups> {
        let again = || {
            let mut cleared = groups.clone();
            cleared[repeat.groups.clone()].fill(None);
            self.run(&repeat.body, at, &cleared, &|end, groups| {
                (count < repeat.min || end != at).then(|| self.repeat(repeat, count + 1, end, groups, then))?
            })
        };
        match repeat.greedy {
            _ if count == repeat.max => then(at, groups),
            _ if count < repeat.min => again(),
            true => again().or_else(|| then(at, groups)),
            false => then(at, groups).or_else(again),
        }
    }
}

#[test]
fn random_patterns_match_as_the_specification_says() {
    let mut matches = 0;
    for seed in 0..6000 {
        let mut generator = Generator { state: seed, groups: 1 };
        let flags = generator.pick(&["u", "u", "iu", "mu", "uy"]);
        let pattern = Pattern::Group(0, Pattern::Sequence(generator.several(&[1, 2, 3], 4)).into());
        let source = pattern.to_string();
        let program = compile(&source[1..source.len() - 1], flags);
        for _ in 0..8 {
            let text = generator.text(8);
            let offset = |index: usize| text[..index].iter().map(|c| c.len_utf16()).sum::<usize>();
            let from = generator.below(2).min(text.len());
            let reference = Reference { text: &text, flags, backward: false };
            let expected = (from..=if flags.contains('y') { from } else { text.len() })
                .find_map(|at| {
                    reference.run(&pattern, at, &vec![None; generator.groups], &|_, groups| Some(groups.clone()))
                })
                .map(|groups| {
                    groups.iter().map(|group| group.map(|(start, end)| (offset(start), offset(end)))).collect()
                });
            matches += usize::from(expected.is_some());
            let found = search(&program, &units(&String::from_iter(&text)), offset(from));
            assert_eq!(found, expected, "/{source}/{flags} on {text:?} from {from}");
        }
    }
    assert!(matches > 10_000);
}
