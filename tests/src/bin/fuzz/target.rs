//! The parsers, each with its samples, its words and what must hold for an input that it accepts.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use windlass::{Engine, Error, Function, Runtime};
use windlass_bytecode::{CompileErrorKind, Limits, Source, compile_module, compile_script};

use crate::{compiled_file, mutation};

/// An input is a few thousand tokens at most, so one that reaches either limit has found a runaway.
pub const TIME_LIMIT: Duration = Duration::from_secs(3);
pub const MEMORY_LIMIT: usize = 64 << 20;
const STACK: usize = 1 << 20;

type Checker = Box<dyn FnMut(&[u8]) -> Result<bool>>;
type Inputs = Box<dyn Fn(&mut Rng) -> Vec<u8>>;

#[derive(Clone, Copy, PartialEq, Debug, ValueEnum)]
pub enum Target {
    /// The JavaScript parser and the bytecode generator
    Source,
    /// The compiler of regular expressions
    Pattern,
    Json,
    Date,
    /// The reader of compiled files, and the decoder and verifier of their bytecode
    File,
}

const PATTERNS: &[&str] = &[
    r"^(?<year>\d{4})-(?<month>0[1-9]|1[0-2])\k<year>$",
    r"(?<=\$)\d+(?:\.\d*?)?(?![a-z])",
    r"(a|ab)(c|bcd)*(d*)\2{0,3}?",
    r"[\w.+-]+@[^\s@]+\b",
    r"[\p{L}--[a-z]][\q{ab|c}&&\p{ASCII}]\P{Script=Greek}",
    r"(?i:stra\u{df}e)(?-i:\x41\cJ\0)\ud83d\ude00.",
    r"(?<!(a)\1)(?:(?<n>x)|(?<n>y))+|\p{RGI_Emoji}",
    r"(?=(a*))*()*?[^]{2,}[\b\-]\8",
];

const JSON: &[&str] = &[
    r#"{"a": [1, -0, 2.5e-3, 1E+400, true, false, null], "b": {"": {}, "0": [], "__proto__": 1, "a": 2}}"#,
    r#"["\u00e9\ud83d\ude00\ud800", "\"\\\/\b\f\n\r\t", "é€", 12345678901234567890.123456789]"#,
    r#"[{"x": 1, "y": 2}, {"x": 1.5, "y": "2"}, {"x": 1, "x": 2}, {"4294967295": 1, "4294967294": [[[]]]}]"#,
];

const DATES: &[&str] = &[
    "2021-03-17T08:05:00.123+01:00",
    "+275760-09-13T00:00:00Z",
    "-000001-12-31 24:00",
    "Wed, 17 Mar 2021 08:05:00 GMT",
    "Wed Mar 17 2021 08:05:00 GMT-0830 (Pacific (Standard) Time)",
    "3/17/21 8:05:01.5 PM EST",
    "March 17, 1969 12:00 am UTC+1",
];

impl Target {
    /// Makes the function that draws an input.
    pub fn inputs(self, samples: &Path) -> Result<Inputs> {
        let corpus = self.corpus(samples)?;
        if self == Target::File {
            let files = compiled_file::samples(&corpus);
            return Ok(Box::new(move |rng| compiled_file::damage(rng, &files)));
        }
        let words: Vec<_> = self.words().split_whitespace().collect();
        Ok(Box::new(move |rng| mutation::mutate(rng, &corpus, &words).into_bytes()))
    }

    fn corpus(self, folder: &Path) -> Result<Vec<String>> {
        let samples = match self {
            Target::Source | Target::File => return paragraphs(folder),
            Target::Pattern => PATTERNS,
            Target::Json => JSON,
            Target::Date => DATES,
        };
        Ok(samples.iter().map(|&sample| sample.into()).collect())
    }

    /// Pieces of the target's syntax, with spaces between them.
    fn words(self) -> &'static str {
        match self {
            Target::Source | Target::File => {
                "( ) [ ] { } , ; : . ... ?. ? => = += ??= ** ++ ! / * ` ${ ' # #x @ <!-- --> 0 08 1n 1e 0x_ /a/ \\u0061 x x:
                 arguments async await break case catch class const continue default delete do else eval eval(x) export
                 extends finally for function function* get if import import.meta in let new new.target of return set static
                 super super() switch this throw try typeof using var while with with(x) yield yield*"
            }
            Target::Pattern => {
                r"( ) (?: (?= (?! (?<= (?<! (?<n> (?i: (?-s: [ [^ ] - -- && | * + ? *? {0} {2} {1,} {3,2} {99999} {4294967296} {
                  } ^ $ . \ \1 \9 \k<n> \b \B \d \W \s \c \x \u \u{10ffff} \ud800 \p{Lu} \P{Any} \q{ \q{} a K"
            }
            Target::Json => r#"{ } [ ] , : " \ \u \ud800 - + . e E 0 00 9007199254740993 1e-999 true null "a": [] {}"#,
            Target::Date => "- + : . / , ( ) T Z GMT UT PDT am pm Jan Sept Mon 0 00 12 24 31 60 99 0000 2147483648 99999999999999999999",
        }
    }

    /// A function that says whether an input is valid, and throws if the engine is wrong about it.
    fn script(self) -> Option<&'static str> {
        Some(match self {
            Target::Source | Target::File => return None,
            Target::Pattern => "(text, onlyCompile) => ['', 'i', 'dsu', 'imv'].filter(flags => {
                let pattern;
                try { pattern = RegExp(text, flags) } catch (error) {
                  if (error instanceof SyntaxError || error instanceof RangeError) return false;
                  throw error;
                }
                const again = RegExp(pattern.source, flags);
                // The first search compiles the pattern.
                try { if (!onlyCompile) pattern.test('') } catch (error) {
                  if (/too large/i.test(error.message)) return false;
                  throw error;
                }
                for (const subject of onlyCompile ? [] : ['', 'abcd $1', 'xß\\u{1f600}\\ud800']) {
                  if (JSON.stringify(pattern.exec(subject)) !== JSON.stringify(again.exec(subject))) throw Error('`source` differs');
                }
                return true;
            }).length > 0",
            Target::Json => "text => {
                let value;
                try { value = JSON.parse(text) } catch (error) {
                  if (error instanceof SyntaxError || error instanceof RangeError) return false;
                  throw error;
                }
                const written = JSON.stringify(value), copies = [JSON.parse(written), JSON.parse(text, (key, item) => item)];
                if (copies.some(copy => JSON.stringify(copy) !== written)) throw Error('a copy differs');
                return true;
            }",
            Target::Date => "text => {
                const date = new Date(text);
                if (isNaN(date)) return false;
                if (Date.parse(date.toISOString()) !== Date.parse(text)) throw Error('the ISO form differs');
                return true;
            }",
        })
    }

    /// Makes the function that tries an input, and says whether that is valid.
    pub fn checker(self) -> Result<Checker> {
        let script = match self.script() {
            Some(script) => script,
            None if self == Target::File => return Ok(Box::new(compiled_file::open)),
            None => return Ok(Box::new(|input| Ok(compile_everything(str::from_utf8(input)?)?.contains(&true)))),
        };
        let mut rt = Runtime::builder(&Engine::new()).time_limit(TIME_LIMIT).memory_limit(MEMORY_LIMIT).build();
        let check: Function = rt.eval(script)?;
        Ok(Box::new(move |input| {
            let input = str::from_utf8(input)?;
            Ok(match check.call(&mut rt, (input,)) {
                // A match may rightly take for ever.
                Err(Error::TimeLimit | Error::MemoryLimit) if self == Target::Pattern => {
                    check.call(&mut rt, (input, true))
                }
                result => result,
            }?)
        }))
    }
}

/// Says whether the input is a script, and whether it is a module. Each inner function is parsed again, which must
/// succeed too.
pub fn compile_everything(input: &str) -> Result<[bool; 2]> {
    let (source, start) = (Source::new("input.js", input), Instant::now());
    let proceed = &|bytes| bytes < MEMORY_LIMIT && start.elapsed() < TIME_LIMIT;
    let limits = &Limits { stack_limit: (&raw const start).addr() - STACK, proceed };
    let module = compile_module(&source, limits).map(|module| vec![module.hoist.clone(), module.body.clone()]);
    let mut pending = Vec::new();
    let results = [compile_script(&source, limits).map(|script| vec![script]), module];
    let verdicts = results.each_ref().map(Result::is_ok);
    for result in results {
        match result {
            Err(error) if error.kind == CompileErrorKind::Aborted => return Err(error.into()),
            Err(error) => ensure!(input.get(error.span.start as usize..error.span.end as usize).is_some(), "{error:?}"),
            Ok(functions) => pending.extend(functions),
        }
    }
    while let Some(function) = pending.pop() {
        match function.compile(limits) {
            Err(error) if error.kind == CompileErrorKind::TooDeep => {}
            result => {
                let body = result?;
                body.verify().map_err(|fault| anyhow!("{fault:?} in\n{body}"))?;
                pending.extend(body.functions.iter().cloned());
            }
        }
    }
    Ok(verdicts)
}

/// Most paragraphs of a test are programs. What precedes the end of test262's metadata is left out.
fn paragraphs(folder: &Path) -> Result<Vec<String>> {
    let mut paragraphs = Vec::new();
    for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "js" || extension == "mjs") {
            let text = std::fs::read_to_string(path)?;
            let text = text.rsplit("---*/").next().unwrap_or_default();
            let code: Vec<_> = text.lines().map(|line| if line.starts_with("//") { "" } else { line }).collect();
            paragraphs.extend(
                code.split(|line| line.is_empty()).filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n")),
            );
        }
    }
    // Generated tests repeat theirs many times.
    paragraphs.sort();
    paragraphs.dedup();
    Ok(paragraphs)
}
