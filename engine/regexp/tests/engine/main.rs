//! Tests of the engine through its public interface.

mod limits;
mod matching;
mod optimizations;
mod reference;
mod syntax;

use windlass_regexp::program::UNSET;
use windlass_regexp::{Flags, Host, Limits, Program, Scratch, Stopped};

/// A host that allows a number of polls and bytes.
struct Allowance {
    polls: usize,
    bytes: usize,
}

const AMPLE: Allowance = Allowance { polls: usize::MAX, bytes: usize::MAX };

impl Host for Allowance {
    fn poll(&mut self) -> Result<(), Stopped> {
        self.polls = self.polls.checked_sub(1).ok_or(Stopped)?;
        Ok(())
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Stopped> {
        self.bytes = self.bytes.checked_sub(bytes).ok_or(Stopped)?;
        Ok(())
    }
}

/// The start and end of each group.
type Groups = Vec<Option<(usize, usize)>>;

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn compile(pattern: &str, flags: &str) -> Program {
    let flags = Flags::parse(flags.encode_utf16()).unwrap();
    Program::compile(&units(pattern), flags, Limits::default()).unwrap_or_else(|error| panic!("{error}"))
}

/// Searches UTF-16, and Latin-1 too where the subject fits, and checks that they agree.
fn search(program: &Program, subject: &[u16], from: usize) -> Option<Groups> {
    let groups = |scratch: &Scratch| -> Groups {
        let pairs = scratch.registers().chunks(2).take(program.groups as usize);
        pairs.map(|pair| (pair[0] != UNSET).then(|| (pair[0] as usize, pair[1] as usize))).collect()
    };
    let (mut scratch, mut host) = (Scratch::default(), AMPLE);
    let wide = program.search(subject, from, &mut scratch, &mut host).unwrap().then(|| groups(&scratch));
    if let Ok(bytes) = subject.iter().map(|&unit| u8::try_from(unit)).collect::<Result<Vec<_>, _>>() {
        assert_eq!(program.search(&bytes, from, &mut scratch, &mut host).unwrap().then(|| groups(&scratch)), wide);
    }
    wide
}
