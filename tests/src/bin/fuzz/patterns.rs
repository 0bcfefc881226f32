//! Random patterns with subjects. Both draw on the same few characters, so that many searches get far or succeed.

use fastrand::Rng;

const CHARACTERS: &str = "a a a a b b b c A B k K s 1 2 _ - . é É ÿ ſ K ß я 😀 𐐀 𐐨 \n \r \u{a0}";
const ATOMS: &str = r"a a a b b c A k s 1 ab abc aab é ÿ ſ я 😀 𐐀 \ud83d \ude00 \n \. - . . \w \W \d \D \s \S [ab] [^a] [a-c] [^\W1]
    [A-Z] [^] [] [\s\d] [é-я] [😀b] [^😀] \p{L} \P{Ll} [^\p{Lu}] [\w--a] [\p{L}&&[^k]] [\q{ab|a|}] \1 \1 \2 \k<n>";
const ASSERTIONS: &str = r"^ $ \b \B";
const GROUPS: &str = "( ( ( ( (?: (?: (?: (?<n> (?= (?! (?<= (?<! (?i: (?-i: (?m: (?s:";
const QUANTIFIERS: &str = "* * + + ? ? *? +? ?? {2} {0} {1,2} {0,3} {2,} {1,3}? {0,}?";

fn pick(rng: &mut Rng, words: &'static str) -> &'static str {
    let words: Vec<_> = words.split(' ').filter(|word| !word.is_empty()).collect();
    let word = words[rng.usize(..words.len())];
    if word.len() > 1 { word.trim_end_matches('\n') } else { word }
}

fn alternatives(rng: &mut Rng, depth: u32) -> String {
    let count = [1, 1, 1, 2, 2, 3][rng.usize(..6)];
    let alternative = |rng: &mut Rng| (0..rng.u8(1..7) / 2).map(|_| term(rng, depth)).collect::<String>();
    (0..count).map(|_| alternative(rng)).collect::<Vec<_>>().join("|")
}

fn term(rng: &mut Rng, depth: u32) -> String {
    let atom = match rng.u8(..10) {
        0 => return pick(rng, ASSERTIONS).into(),
        1..4 if depth > 0 => format!("{}{})", pick(rng, GROUPS), alternatives(rng, depth - 1)),
        _ => pick(rng, ATOMS).into(),
    };
    if rng.u8(..5) < 2 { atom + pick(rng, QUANTIFIERS) } else { atom }
}

/// A pattern, its flags, and subjects that are short enough for any backtracking to end.
pub fn case(rng: &mut Rng) -> Vec<String> {
    let pattern = term(rng, 2) + &alternatives(rng, 2);
    let mut flags: String = "imsy".chars().filter(|_| rng.u8(..4) == 0).collect();
    flags += ["", "", "u", "v"][rng.usize(..4)];
    let subjects = (0..6).map(|_| (0..rng.u8(..9)).map(|_| pick(rng, CHARACTERS)).collect());
    [pattern, flags].into_iter().chain(subjects).collect()
}
