//! A generated program as a tree of statements, any of which can be deleted without making it endless.

use std::fmt;

#[derive(Clone)]
pub struct Program(pub Vec<Statement>);

#[derive(Clone)]
pub struct Statement(pub Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(String),
    Block(Vec<Statement>),
    /// An expression for which a small number can stand.
    Value(Vec<Piece>),
}

impl Program {
    /// Deletes statements and expressions, outermost first, for as long as the program still `fails`.
    pub fn shrink(&mut self, fails: &mut dyn FnMut(&Program) -> bool) {
        let mut progressed = true;
        while std::mem::take(&mut progressed) {
            let mut position = 0;
            while let Some(candidate) = self.without(position) {
                if fails(&candidate) {
                    (*self, progressed) = (candidate, true);
                } else {
                    position += 1;
                }
            }
        }
    }

    fn without(&self, mut position: usize) -> Option<Program> {
        let mut copy = self.clone();
        cut_block(&mut copy.0, &mut position).then_some(copy)
    }
}

/// Counts down to the part that is to be cut.
fn is_next(skip: &mut usize) -> bool {
    skip.checked_sub(1).map(|left| *skip = left).is_none()
}

/// Cuts the part that comes after `skip` others, if there is one. Blocks are counted from their end, so that callers go
/// before the functions that they call.
fn cut_block(block: &mut Vec<Statement>, skip: &mut usize) -> bool {
    (0..block.len()).rev().any(|index| {
        if is_next(skip) {
            block.remove(index);
            return true;
        }
        cut_pieces(&mut block[index].0, skip)
    })
}

fn cut_pieces(pieces: &mut [Piece], skip: &mut usize) -> bool {
    pieces.iter_mut().any(|piece| match piece {
        Piece::Text(_) => false,
        Piece::Block(inner) => cut_block(inner, skip),
        Piece::Value(_) if is_next(skip) => {
            *piece = Piece::Text("(1)".into());
            true
        }
        Piece::Value(inner) => cut_pieces(inner, skip),
    })
}

impl fmt::Display for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write_block(f, &self.0, 0)
    }
}

fn write_block(f: &mut fmt::Formatter, block: &[Statement], indent: usize) -> fmt::Result {
    block.iter().try_for_each(|statement| {
        write!(f, "{:indent$}", "")?;
        write_pieces(f, &statement.0, indent)?;
        writeln!(f)
    })
}

fn write_pieces(f: &mut fmt::Formatter, pieces: &[Piece], indent: usize) -> fmt::Result {
    pieces.iter().try_for_each(|piece| match piece {
        Piece::Text(text) => f.write_str(text),
        Piece::Value(inner) => write_pieces(f, inner, indent),
        Piece::Block(inner) => {
            writeln!(f, "{{")?;
            write_block(f, inner, indent + 2)?;
            write!(f, "{:indent$}}}", "")
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_keeps_only_what_the_failure_needs() {
        let text = |text: &str| Piece::Text(text.into());
        let plain = |line| Statement(vec![text(line)]);
        let inner = Piece::Block(vec![plain("B;"), plain("KEEP1;")]);
        let nested = Statement(vec![text("if "), Piece::Value(vec![text("(x + y)")]), inner]);
        let mut program = Program(vec![plain("A;"), nested, plain("C;"), plain("KEEP2;")]);
        program.shrink(&mut |candidate| candidate.to_string().matches("KEEP").count() == 2);
        assert_eq!(program.to_string(), "if (1){\n  KEEP1;\n}\nKEEP2;\n");
    }
}
