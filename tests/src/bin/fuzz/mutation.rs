//! Makes an input by a few random edits to a sample. Edits work on tokens, so that many results are still valid.

use fastrand::Rng;

/// Characters that some parser treats specially, or could get wrong.
const ODD: &[&str] = &["\0", "\n", "\r", " ", "\u{a0}", "\u{2028}", "\u{feff}", "\\", "é", "ſ", "\u{200d}", "𝒳", "😀"];

/// Splits off runs of letters, runs of digits, and every other character by itself.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = text.chars().next() {
        let continues =
            |next: char| next.is_alphabetic() && first.is_alphabetic() || next.is_numeric() && first.is_numeric();
        let end = text.char_indices().skip(1).find(|&(_, next)| !continues(next)).map_or(text.len(), |(at, _)| at);
        tokens.push(text.split_at(end).0);
        text = &text[end..];
    }
    tokens
}

pub fn span(rng: &mut Rng, length: usize) -> std::ops::Range<usize> {
    let (start, most) = (rng.usize(..=length), 1 << rng.u8(..5));
    start..length.min(start + rng.usize(1..=most))
}

/// `words` holds pieces of the target's syntax.
pub fn mutate(rng: &mut Rng, corpus: &[String], words: &[&str]) -> String {
    const MAX_TOKENS: usize = 4000;
    let sample = |rng: &mut Rng| tokens(&corpus[rng.usize(..corpus.len())]);
    let mut input = sample(rng);
    for _ in 0..=rng.u8(..4).saturating_sub(rng.u8(..3)) {
        let range = span(rng, input.len());
        let (word, before) = (words[rng.usize(..words.len())], range.start..range.start);
        let (range, replacement) = match rng.u8(..12) {
            0..2 => (range, vec![]),
            2..4 => (before, vec![word]),
            4 => (before, vec![" ", word, " "]),
            5..7 => (range.start..range.end.min(range.start + 1), vec![word]),
            7 => (before, vec![ODD[rng.usize(..ODD.len())]]),
            8 => (range.start..input.len(), vec![]),
            9 => (before, input[range].repeat(1 << rng.u8(..10))),
            choice => {
                let other = sample(rng);
                (if choice == 10 { before } else { range }, other[span(rng, other.len())].to_vec())
            }
        };
        input.splice(range, replacement);
        input.truncate(MAX_TOKENS);
    }
    input.concat()
}
