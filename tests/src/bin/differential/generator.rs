//! Expands the grammar into a program: a few functions, then phases that each make them hot, break an assumption and
//! report the state.

use fastrand::Rng;

use crate::grammar::SYMBOLS;
use crate::program::{Piece, Program, Statement};

const EXPRESSION_DEPTH: u32 = 3;
const BLOCK_DEPTH: u32 = 2;
/// The assumed count of a loop, and the statements that one call may run, in estimating what a call costs.
const LOOP_WEIGHT: u32 = 6;
const CALL_BUDGET: u32 = 300;

const FUNCTION: &str = "function NAME(x, y, o, a) { STRICT let z = 1; const i = tick & 63; @B return @V; }";
const CALLS: &str =
    "for (let i = 0; i < COUNT; i++) try { tick++; record(NAME(ARGUMENTS)); } catch (error) { caught(error); }";
/// Entered once, so that it can only be optimized in mid-loop.
const LONG_LOOP: &str = "try { (function (x, y, o, a) { let z = 0; for (let i = 0; i < 400; i++) { tick++; @B } \
                         record(x); record(y); record(z); })(1, 2, @G, @R); } catch (error) { caught(error); }";
const BREAK: &str = "try { let x, y, z, i = 1, o = @G, a = @R; @X } catch (error) { caught(error); }";

pub fn generate(seed: u64) -> Program {
    let mut generator = Generator { random: Rng::with_seed(seed), costs: Vec::new(), cost: 0, weight: 1, nesting: 0 };
    let mut statements: Vec<_> = (0..generator.random.u32(2..6)).map(|_| generator.function()).collect();
    for _ in 0..generator.random.u32(3..7) {
        generator.phase(&mut statements);
    }
    statements.push(generator.statement("Promise.resolve().then().then().then(report);"));
    Program(statements)
}

struct Generator {
    random: Rng,
    /// The estimated cost of each function so far, and of the code being written.
    costs: Vec<u32>,
    cost: u32,
    /// How often the code being written runs in one call, and how many blocks enclose it.
    weight: u32,
    nesting: u32,
}

impl Generator {
    fn function(&mut self) -> Statement {
        let strict = if self.random.bool() { "\"use strict\"; " } else { "" };
        self.cost = 0;
        let name = format!("f{}", self.costs.len());
        let function = self.statement(&FUNCTION.replace("NAME", &name).replace("STRICT ", strict));
        self.costs.push(self.cost);
        function
    }

    fn phase(&mut self, statements: &mut Vec<Statement>) {
        let name = format!("f{}", self.random.usize(..self.costs.len()));
        let calls = |count: u32, arguments| {
            CALLS.replace("COUNT", &count.to_string()).replace("NAME", &name).replace("ARGUMENTS", arguments)
        };
        let mut templates = vec![calls(self.random.u32(20..80), "@H")];
        for _ in 0..self.random.u32(1..4) {
            match self.random.u32(..8) {
                0 => templates.push(LONG_LOOP.into()),
                1..4 => templates.push(calls(self.random.u32(1..12), "@U")),
                _ => templates.extend([BREAK.into(), calls(self.random.u32(2..12), "@H")]),
            }
        }
        templates.push("report();".into());
        for template in templates {
            self.cost = 0;
            statements.push(self.statement(&template));
        }
    }

    fn statement(&mut self, template: &str) -> Statement {
        let outer_weight = self.weight;
        if template.contains("for (") || template.contains("forEach") {
            self.weight *= LOOP_WEIGHT;
        }
        self.cost += self.weight;
        let mut pieces = Vec::new();
        for (index, text) in template.split("@B").enumerate() {
            if index > 0 {
                pieces.push(Piece::Block(self.block()));
            }
            pieces.push(Piece::Text(self.expand(text, EXPRESSION_DEPTH)));
        }
        self.weight = outer_weight;
        Statement(pieces)
    }

    fn block(&mut self) -> Vec<Statement> {
        let length = if self.nesting == 0 { self.random.u32(2..8) } else { self.random.u32(1..4) };
        let mut statements = Vec::new();
        self.nesting += 1;
        for _ in 0..length {
            let branches = self.nesting <= BLOCK_DEPTH && self.random.u32(..3) == 0;
            let template = self.template('S', branches);
            statements.push(self.statement(template));
        }
        self.nesting -= 1;
        statements
    }

    fn expand(&mut self, template: &str, depth: u32) -> String {
        let mut parts = template.split('@');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (letter, rest) = part.split_at(1);
            text += &self.symbol(letter.parse().expect("one letter"), depth);
            text += rest;
        }
        text
    }

    fn symbol(&mut self, letter: char, depth: u32) -> String {
        let deeper = depth.saturating_sub(1);
        match letter {
            // A moment at which the program is likely to be running optimized code.
            'T' => self.random.u32(10..300).to_string(),
            'F' => {
                let template = self.call();
                self.expand(&template, deeper)
            }
            _ => {
                let branches = self.random.u32(..=depth) > 0;
                let template = self.template(letter, branches);
                self.expand(template, deeper)
            }
        }
    }

    /// The template of a call to an earlier function, or of a plain value if none is cheap enough.
    fn call(&mut self) -> String {
        let affordable =
            self.costs.iter().enumerate().filter(|(_, cost)| self.cost + *cost * self.weight <= CALL_BUDGET);
        let Some((callee, cost)) = self.random.choice(affordable.collect::<Vec<_>>()) else { return "@L".into() };
        self.cost += cost * self.weight;
        format!("f{callee}(@V, @V, @O, @A)")
    }

    fn template(&mut self, letter: char, branches: bool) -> &'static str {
        let symbol = SYMBOLS.iter().find(|symbol| symbol.letter == letter).expect("the grammar defines every symbol");
        let templates = if branches && !symbol.branches.is_empty() { symbol.branches } else { symbol.leaves };
        templates[self.random.usize(..templates.len())]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_fixes_its_program() {
        assert_eq!(generate(1).to_string(), generate(1).to_string());
        assert_ne!(generate(1).to_string(), generate(2).to_string());
    }

    #[test]
    fn every_symbol_is_expanded() {
        assert!((0..200).all(|seed| !generate(seed).to_string().contains('@')));
    }
}
