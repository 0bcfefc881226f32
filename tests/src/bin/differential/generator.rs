//! Expands the grammar into a program: a few functions, then phases that each make one hot, break an assumption and
//! report the state.
//!
//! Compiling is most of what a program costs to test, so functions are few and small, and run just long enough.

use fastrand::Rng;

use crate::grammar::{SYMBOLS, Symbol};
use crate::program::{Piece, Program, Statement};
use crate::themes::{THEMES, Theme};

/// The functions that only drive and observe a program.
pub const SCAFFOLDING: &str = "repeat,drive,record,caught,effect,clip,fold,foldEntry,state,report,settle";
/// The functions that all programs share, which need not be compiled alone for each.
pub const COMMON: &str = "Base,Derived,<instance_members_initializer>,get d,set d,m,helper,saved,pair,get,set,has";

const EXPRESSION_DEPTH: u32 = 2;
const BLOCK_DEPTH: u32 = 2;
/// The assumed count of a loop, and the statements that one call may run, in estimating what a call costs.
const LOOP_WEIGHT: u32 = 6;
const CALL_BUDGET: u32 = 100;

const FUNCTION: &str = "function NAME(x, y, o, a) { STRICT let z = 1; const i = tick & 63; @B return @V; }";
const CALLS: &str = "repeat(COUNT, function CALLER(i) { return NAME(ARGUMENTS); });";
/// Entered once, so that it can only be optimized in mid-loop.
const LONG_LOOP: &str = "try { (function (x, y, o, a) { let z = 0; for (let i = 0; i < 100; i++) { tick++; @B } \
                         record(x); record(y); record(z); })(1, 2, @G, @R); } catch (error) { caught(error); }";
const BREAK: &str = "try { let x, y, z, i = 1, o = @G, a = @R; @X } catch (error) { caught(error); }";

pub fn generate(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let count = random.usize(..3);
    let themes = random.choose_multiple(THEMES, count);
    let mut generator = Generator { random, themes, costs: Vec::new(), cost: 0, weight: 1, nesting: 0, ticks: 0 };
    let mut statements = Vec::new();
    for theme in generator.themes.clone() {
        statements.extend(theme.setup.iter().map(|template| generator.statement(template)));
        statements.push(generator.statement(&format!("watched.push(function state() {{ return {}; }});", theme.state)));
    }
    statements.extend((0..generator.random.u32(1..3)).map(|_| generator.function()));
    for _ in 0..generator.random.u32(1..3) {
        generator.phase(&mut statements);
    }
    statements.push(generator.statement("settle();"));
    Program(statements)
}

struct Generator {
    random: Rng,
    themes: Vec<&'static Theme>,
    /// The estimated cost of each function so far, and of the code being written.
    costs: Vec<u32>,
    cost: u32,
    /// How often the code being written runs in one call, and how many blocks enclose it.
    weight: u32,
    nesting: u32,
    /// The value of `tick` when the code being written starts.
    ticks: u32,
}

impl Generator {
    fn function(&mut self) -> Statement {
        let strict = if self.random.bool() { "'use strict'; " } else { "" };
        self.cost = 0;
        let name = format!("f{}", self.costs.len());
        let function = self.statement(&FUNCTION.replace("NAME", &name).replace("STRICT ", strict));
        self.costs.push(self.cost);
        function
    }

    fn phase(&mut self, statements: &mut Vec<Statement>) {
        let name = format!("f{}", self.random.usize(..self.costs.len()));
        // Unlike `drive`, a `caller` is compiled, and may inline the function.
        let caller = if self.random.u32(..5) == 0 { "caller" } else { "drive" };
        let calls = |count: u32, arguments| {
            let template = CALLS.replace("COUNT", &count.to_string()).replace("CALLER", caller);
            (template.replace("NAME", &name).replace("ARGUMENTS", arguments), count)
        };
        let mut steps = vec![calls(self.random.u32(24..40), "@H")];
        for _ in 0..self.random.u32(1..4) {
            match self.random.u32(..12) {
                0 => steps.push((LONG_LOOP.into(), 100)),
                1..5 => steps.push(calls(self.random.u32(1..6), "@U")),
                _ => steps.extend([(BREAK.into(), 0), calls(self.random.u32(2..8), "@H")]),
            }
        }
        steps.push(("report();".into(), 0));
        for (template, ticks) in steps {
            self.cost = 0;
            statements.push(self.statement(&template));
            self.ticks += ticks;
        }
    }

    fn statement(&mut self, template: &str) -> Statement {
        let outer_weight = self.weight;
        let loops = ["for (", "for await", "while (", "forEach"].map(|word| template.matches(word).count() as u32);
        self.weight *= LOOP_WEIGHT.pow(loops.iter().sum());
        self.cost += self.weight;
        let pieces = self.expand(template, EXPRESSION_DEPTH);
        self.weight = outer_weight;
        Statement(pieces)
    }

    fn block(&mut self) -> Vec<Statement> {
        let length = if self.nesting == 0 { self.random.u32(2..6) } else { self.random.u32(1..3) };
        let mut statements = Vec::new();
        self.nesting += 1;
        for _ in 0..length {
            let may_nest = self.nesting <= BLOCK_DEPTH && self.cost + self.weight * LOOP_WEIGHT <= CALL_BUDGET;
            let branches = may_nest && self.random.u32(..2 + 2 * self.nesting) == 0;
            let template = self.template('S', branches);
            statements.push(self.statement(template));
        }
        self.nesting -= 1;
        statements
    }

    fn expand(&mut self, template: &str, depth: u32) -> Vec<Piece> {
        let mut parts = template.split('@');
        let mut pieces = vec![Piece::Text(parts.next().unwrap_or_default().into())];
        for part in parts {
            let (letter, rest) = part.split_at(1);
            pieces.extend(self.symbol(letter.parse().expect("one letter"), depth));
            pieces.push(Piece::Text(rest.into()));
        }
        pieces
    }

    fn symbol(&mut self, letter: char, depth: u32) -> Vec<Piece> {
        let template = match letter {
            'B' => return vec![Piece::Block(self.block())],
            // A moment at which the code is likely to be optimized.
            'T' => (self.ticks + self.random.u32(12..60)).to_string(),
            'F' => self.call(),
            _ => {
                let branches = self.random.u32(..=depth) > 0;
                self.template(letter, branches).into()
            }
        };
        let pieces = self.expand(&template, depth.saturating_sub(1));
        if "NVC".contains(letter) { vec![Piece::Value(pieces)] } else { pieces }
    }

    /// The template of a call to an earlier function, or of a plain value if none is cheap enough.
    fn call(&mut self) -> String {
        let affordable =
            self.costs.iter().enumerate().filter(|(_, cost)| self.cost + *cost * self.weight <= CALL_BUDGET);
        let Some((callee, cost)) = self.random.choice(affordable.collect::<Vec<_>>()) else { return "@L".into() };
        self.cost += cost * self.weight;
        format!("f{callee}(@V, @V, @O, @A)")
    }

    /// The program's themes together get as many turns as the core grammar, and all of those that only they have.
    fn template(&mut self, letter: char, branches: bool) -> &'static str {
        let find = |symbols: &'static [Symbol]| symbols.iter().find(|symbol| symbol.letter == letter);
        let themed: Vec<_> = self.themes.iter().filter_map(|theme| find(theme.symbols)).collect();
        let themed = self.random.choice(themed);
        let lists = |symbol: &Symbol| if branches { symbol.branches } else { symbol.leaves };
        let symbol = match (find(SYMBOLS), themed) {
            (Some(core), Some(themed))
                if self.random.bool() && (core.branches.is_empty() || !lists(themed).is_empty()) =>
            {
                themed
            }
            (core, themed) => core.or(themed).expect("the grammar defines every symbol"),
        };
        let templates = if lists(symbol).is_empty() { symbol.leaves } else { lists(symbol) };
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
    fn programs_are_valid() {
        let engine = windlass::Engine::new();
        for seed in 0..300 {
            let program = generate(seed).to_string();
            assert!(engine.compile("main.js", &program).is_ok(), "{program}");
        }
    }
}
