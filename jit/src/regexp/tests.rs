//! Machine code must find what the interpreter finds, and stay as much under its host's control.

use windlass_regexp::machine_code::{Outcome, Task};
use windlass_regexp::program::{Entry, UNSET};
use windlass_regexp::{Flags, Host, Limits, Program, Scratch, Stopped, Unit};

use super::compile;

/// A host that allows this many polls, and as many kilobytes.
struct Allowance(usize);

impl Host for Allowance {
    fn poll(&mut self) -> Result<(), Stopped> {
        self.grow(1024)
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Stopped> {
        self.0 = self.0.checked_sub(bytes / 1024).ok_or(Stopped)?;
        Ok(())
    }
}

/// The same pattern without machine code and with it.
fn both_tiers(pattern: &str, flags: &str) -> Option<[Program; 2]> {
    let (pattern, flags) = (Vec::from_iter(pattern.encode_utf16()), Flags::parse(flags.encode_utf16())?);
    let program = || Program::compile(&pattern, flags, Limits::default()).ok();
    let compiled = program()?;
    compile::<u8>(&compiled);
    compile::<u16>(&compiled);
    assert!(compiled.latin1_code.get().is_some() && compiled.utf16_code.get().is_some());
    Some([program()?, compiled])
}

fn search<U: Unit>(program: &Program, subject: &[U], from: usize) -> Result<Option<Vec<u32>>, Stopped> {
    search_within(program, subject, from, 1000)
}

fn search_within<U: Unit>(
    program: &Program,
    subject: &[U],
    from: usize,
    allowance: usize,
) -> Result<Option<Vec<u32>>, Stopped> {
    let mut scratch = Scratch::default();
    let found = program.search(subject, from, &mut scratch, &mut Allowance(allowance))?;
    Ok(found.then(|| scratch.registers()[..2 * program.groups as usize].to_vec()))
}

struct Random(u64);

impl Random {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        items[(self.0 >> 33) as usize % items.len()]
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        self.pick(&words.split(' ').collect::<Vec<_>>())
    }

    fn pattern(&mut self, depth: u32) -> String {
        let mut pattern = String::new();
        for _ in 0..self.pick(&[1, 2, 2, 3]) {
            match self.pick(&[0, 0, 0, 0, 0, 1, 2, 2, 2]) {
                1 => pattern += self.word(r"^ $ \b \B | | a|b1|A|-|"),
                2 if depth > 0 => {
                    pattern += &format!("{}{})", self.word("( ( ( (?: (?: (?= (?! (?<= (?<!"), self.pattern(depth - 1));
                }
                _ => pattern += self.word(r"a a b ab abababa1b é я 😀 . . \w \W \s \S \d [^a] [^] [ab\n] \p{L} \1 \1"),
            }
            if !pattern.ends_with(['^', '$', 'B', '|']) && self.pick(&[true, false]) {
                pattern += self.word("* * + + ? *? +? ?? {2} {1,3} {0,6}? {5,}");
            }
        }
        pattern
    }
}

#[test]
fn random_patterns_match_as_in_the_interpreter() {
    let mut matches = 0;
    for seed in 0..250 {
        let mut random = Random(seed);
        let (pattern, flags) = (random.pattern(2), random.word("g g i m u u iu y"));
        let Some([interpreted, compiled]) = both_tiers(&pattern, flags) else { continue };
        for _ in 0..40 {
            let words = random.pick(&["a a b ab 1 A É é - \n abababa1b", "a a b ab 1 A é я Я 😀 😀 \n \u{2028} ſ"]);
            let text: String = (0..random.pick(&[0, 2, 5, 9, 30])).map(|_| random.word(words)).collect();
            let (units, from) = (Vec::from_iter(text.encode_utf16()), random.pick(&[0, 0, 1, 3]));
            let Ok(expected) = search_within(&interpreted, &units, from, 20) else { continue };
            matches += usize::from(expected.is_some());
            let bytes: Result<Vec<_>, _> = units.iter().map(|&unit| u8::try_from(unit)).collect();
            for found in
                bytes.map(|bytes| search(&compiled, &bytes, from)).into_iter().chain([search(&compiled, &units, from)])
            {
                assert_eq!(found, Ok(expected.clone()), "/{pattern}/{flags} on {text:?} from {from}");
            }
        }
    }
    assert!(matches > 2000);
}

#[test]
fn an_ordinary_search_never_leaves_machine_code() {
    let [_, compiled] = both_tiers(r"<(\w+)[^>]*>.*?</\1>", "i").unwrap();
    let (registers, stack) = (&mut [UNSET; 4], &mut [Entry::default(); 8]);
    let mut task = Task { start: 0, last: 9, fuel: 1000, registers, stack };
    assert_eq!(compiled.latin1_code.get().unwrap().run(b"a < <em id=1>b</i></EM>", &mut task), Outcome::Matched);
    assert_eq!(task.registers, [4, 23, 5, 7]);
}

#[test]
fn endless_and_greedy_searches_are_stopped() {
    for pattern in ["(a*)*[bc]", "(?:){2000000000}", "(?:a|ab)*$"] {
        let [_, compiled] = both_tiers(pattern, "").unwrap();
        assert_eq!(search(&compiled, &[b'a'; 200_000], 0), Err(Stopped), "{pattern}");
    }
}

#[test]
fn runs_go_on_beyond_the_horizon() {
    let subject = [vec![b'a'; super::HORIZON + 100], b"b".to_vec()].concat();
    for pattern in ["[^b]+b", "a+b", "^a*?b"] {
        let [_, compiled] = both_tiers(pattern, "").unwrap();
        assert_eq!(search(&compiled, &subject, 0), Ok(Some(vec![0, subject.len() as u32])));
    }
}
