//! A generated program as a tree of statements, any of which can be deleted without making it invalid or endless.

use std::fmt;

use anyhow::Result;

const PRELUDE: &str = include_str!("prelude.js");

#[derive(Clone)]
pub struct Program(pub Vec<Statement>);

#[derive(Clone)]
pub struct Statement(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    Block(Vec<Statement>),
}

impl Program {
    /// Deletes statements, outermost first, for as long as the program still `fails`.
    pub fn shrink(&mut self, fails: &mut dyn FnMut(&Program) -> Result<bool>) -> Result<()> {
        let mut progressed = true;
        while std::mem::take(&mut progressed) {
            let mut position = 0;
            while let Some(candidate) = self.without(position) {
                if fails(&candidate)? {
                    (*self, progressed) = (candidate, true);
                } else {
                    position += 1;
                }
            }
        }
        Ok(())
    }

    fn without(&self, mut position: usize) -> Option<Program> {
        let mut copy = self.clone();
        delete(&mut copy.0, &mut position).then_some(copy)
    }
}

/// Deletes the statement that comes after `skip` others, if there is one. Blocks are counted from their end, so that
/// callers go before the functions that they call.
fn delete(block: &mut Vec<Statement>, skip: &mut usize) -> bool {
    for index in (0..block.len()).rev() {
        if *skip == 0 {
            block.remove(index);
            return true;
        }
        *skip -= 1;
        for piece in &mut block[index].0 {
            if let Piece::Block(inner) = piece
                && delete(inner, skip)
            {
                return true;
            }
        }
    }
    false
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{PRELUDE}")?;
        write_block(f, &self.0, 0)
    }
}

fn write_block(f: &mut fmt::Formatter, block: &[Statement], indent: usize) -> fmt::Result {
    for statement in block {
        write!(f, "{:indent$}", "")?;
        for piece in &statement.0 {
            match piece {
                Piece::Text(text) => f.write_str(text)?,
                Piece::Block(inner) => {
                    writeln!(f, "{{")?;
                    write_block(f, inner, indent + 2)?;
                    write!(f, "{:indent$}}}", "")?;
                }
            }
        }
        writeln!(f)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_only_what_the_failure_needs() {
        let plain = |text: &str| Statement(vec![Piece::Text(text.into())]);
        let nested = Statement(vec![Piece::Text("if (x) ".into()), Piece::Block(vec![plain("B;"), plain("KEEP1;")])]);
        let mut program = Program(vec![plain("A;"), nested, plain("C;"), plain("KEEP2;")]);
        program.shrink(&mut |candidate| Ok(candidate.to_string().matches("KEEP").count() == 2)).unwrap();
        assert_eq!(program.to_string(), format!("{PRELUDE}\nif (x) {{\n  KEEP1;\n}}\nKEEP2;\n"));
    }
}
