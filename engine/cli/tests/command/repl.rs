//! Drives the REPL through a pseudo-terminal. No awaited text occurs in what is typed, since that is echoed.

use crate::Project;
use rexpect::session::PtySession;

struct Terminal(PtySession);

impl Terminal {
    fn open(project: &Project) -> Terminal {
        Terminal::open_with(project, &[])
    }

    fn open_with(project: &Project, flags: &[&str]) -> Terminal {
        let mut command = project.command();
        command.args(flags).env("TERM", "xterm").env("NO_COLOR", "1");
        let mut terminal = Terminal(rexpect::session::spawn_command(command, Some(20_000)).unwrap());
        terminal.prompt();
        terminal
    }

    /// Waits for a new prompt, which starts by asking for bracketed paste.
    fn prompt(&mut self) {
        self.expect("\x1b[?2004h");
    }

    fn press(&mut self, keys: &str) {
        self.0.send(keys).and_then(|_| self.0.flush()).unwrap();
    }

    fn expect(&mut self, text: &str) {
        self.0.exp_string(text).unwrap();
    }

    fn ask(&mut self, input: &str, answer: &str) {
        self.press(&format!("{input}\r"));
        self.expect("\x1b[?2004l");
        self.expect(answer);
        self.prompt();
    }

    fn leave(mut self) {
        self.press("\x04");
        self.0.exp_eof().unwrap();
    }
}

#[test]
fn the_parser_decides_when_input_is_complete() {
    let project = Project::with(&[]);
    let mut terminal = Terminal::open(&project);
    terminal.ask(r#""smile :(".split(/[(]/)"#, "[ 'smile :', '' ]");
    terminal.ask("function twice(x) {\rreturn 2 * x\r}", "undefined");
    terminal.ask("\x1b[200~const n = twice(21)\nn + 100\x1b[201~", "142");
    terminal.ask("{a: 1}", "{ a: 1 }");
    terminal.ask("_.a + 76", "77");
    terminal.leave();
}

#[test]
fn declarations_can_be_repeated_and_await_works() {
    let project = Project::with(&[("lib.mjs", b"export const answer = 6 * 7")]);
    let mut terminal = Terminal::open(&project);
    terminal.ask("const x = null.y", "Uncaught TypeError");
    terminal.ask("const x = _error.name.length * 11; x", "99");
    terminal.ask("let x = await Promise.resolve(5 * 5); x", "25");
    terminal.ask("import { answer } from './lib.mjs'; answer", "42");
    terminal.ask("Promise.resolve(1)", "Promise { 1 }");
    terminal.ask("void setTimeout(() => console.log('ti' + 'ck'), 500)", "undefined");
    terminal.expect("tick");
    terminal.leave();
}

#[test]
fn control_c_stops_code_and_keeps_variables() {
    let project = Project::with(&[]);
    let mut terminal = Terminal::open(&project);
    terminal.press("let n = 0; for (;;) if (++n == 1e6) console.log('h' + 'ot')\r");
    terminal.expect("hot");
    terminal.press("\x03");
    terminal.expect("Interrupted.");
    terminal.prompt();
    terminal.ask("n >= 1e6", "true");
    terminal.ask("void setTimeout(() => { console.log('st' + 'uck'); for (;;); }, 300)", "undefined");
    terminal.expect("stuck");
    terminal.press("\x03");
    terminal.expect("Interrupted.");
    terminal.press("n > 5\r");
    terminal.expect("true");
}

#[test]
fn completion_runs_no_getter_and_history_is_kept() {
    let project = Project::with(&[]);
    let mut terminal = Terminal::open(&project);
    terminal.ask("let runs = 50, thing = { property: 30 + 3, get lazy() { runs++; return thing } }", "undefined");
    terminal.ask("thi\t.prop\t", "33");
    terminal.ask("'abc'.toUp\t()", "ABC");
    terminal.ask("thing.lazy.prop\t\x15runs + 1", "51");
    terminal.leave();
    let mut terminal = Terminal::open(&project);
    terminal.press("\x12lazy()");
    terminal.expect("property");
}

#[test]
fn commands_load_save_time_and_inspect() {
    let project = Project::with(&[("a.js", b"function area(r) { return r.w * r.h }")]);
    let mut terminal = Terminal::open(&project);
    terminal.ask(".help", ".caches FUNCTION");
    terminal.ask(".load a.js", "undefined");
    terminal.ask(".time area({ w: 2, h: 3 }) + area({ h: 1, w: 1 })", "took");
    terminal.ask(".bytecode area", "GetNamed");
    terminal.ask(".caches area", "GetNamed: polymorphic");
    terminal.ask(".ir area", "has not run often enough");
    terminal.ask(".shape { w: 0.5 }", "adds w at word 2: double");
    terminal.ask("[1].length", "1");
    terminal.ask(".save b.js", "Saved");
    terminal.leave();
    assert_eq!(project.read("b.js"), "function area(r) { return r.w * r.h }\n;[1].length\n");
}

#[test]
fn the_code_of_a_hot_function_is_told_from_that_of_its_namesake() {
    let project = Project::with(&[]);
    let mut terminal = Terminal::open_with(&project, &["--jit=eager"]);
    terminal.ask("const [a, b] = [{ f: x => x * x }, { f: x => x - 7 }]", "undefined");
    terminal.ask("for (let i = 1; i < 9; i++) a.f(i), b.f(i)", "1");
    terminal.ask(".ir a.f", "Multiply");
    terminal.ask(".ir b.f", "Subtract");
    terminal.ask(".asm a.f", "; 1: const [a, b]");
    terminal.leave();
}
