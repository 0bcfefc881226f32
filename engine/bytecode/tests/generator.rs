//! What the generator makes of each construct, and that it copes with giant programs.

use std::fmt::Write;
use std::sync::Arc;
use windlass_bytecode::{
    CompileError, CompileErrorKind, Function, Limits, Liveness, Opcode, Register, Source, compile_module,
    compile_script, stored,
};

/// Runs a compilation that may use one megabyte of the stack.
fn limited<T>(compile: impl FnOnce(&Limits) -> T) -> T {
    let marker = 0_u8;
    compile(&Limits { stack_limit: (&raw const marker).addr() - (1 << 20), proceed: &|_| true })
}

fn script(text: &str) -> Result<Arc<Function>, CompileError> {
    limited(|limits| compile_script(&Source::new("test.js", text), limits))
}

/// The function and all those inside it, compiled and verified.
fn with_inner(function: &Arc<Function>) -> Vec<Arc<Function>> {
    let body = limited(|limits| function.compile(limits)).unwrap();
    body.verify().unwrap();
    std::iter::once(function.clone()).chain(body.functions.iter().flat_map(with_inner)).collect()
}

fn functions(text: &str) -> Vec<Arc<Function>> {
    with_inner(&script(text).unwrap()).split_off(1)
}

fn listing(functions: &[Arc<Function>]) -> String {
    functions.iter().fold(String::new(), |mut listing, function| {
        writeln!(listing, "{}", function.disassemble(true)).unwrap();
        listing
    })
}

#[test]
fn listings() {
    for name in ["operators", "control", "access", "scopes", "patterns", "classes", "coroutines"] {
        let text = std::fs::read_to_string(format!("tests/programs/{name}.js")).unwrap();
        insta::assert_snapshot!(name, listing(&functions(&text)));
    }
}

#[test]
fn a_module_is_hoisted_apart_from_its_body() {
    let text = "import { a } from 'a';\nexport function f() { return a + count++; }\nexport let count = await a;";
    let module = limited(|limits| compile_module(&Source::new("test.mjs", text), limits)).unwrap();
    insta::assert_snapshot!("module", listing(&[with_inner(&module.hoist), with_inner(&module.body)].concat()));
}

#[test]
fn errors_point_where_v8_does_and_name_the_callee() {
    let function = &functions("function f(a) {\n  a.b(1)\n   .c[0]();\n}")[0];
    let body = function.body().unwrap();
    let calls = body.instructions().filter(|(_, it)| matches!(it.opcode(), Opcode::Call0 | Opcode::Call1));
    let describe = |offset: u32| {
        let location = function.source.location(body.position(offset + 1));
        format!("{}:{} {}", location.line, location.column, function.subject_text(offset + 1).unwrap())
    };
    assert_eq!(calls.map(|(offset, _)| describe(offset)).collect::<Vec<_>>(), ["2:5 a.b", "3:9 a.b(...).c[0]"]);
}

#[test]
fn what_a_handler_reads_is_live_throughout_its_range() {
    let function = &functions("function f(a, b, c) { try { c(); b = 1; c(); } catch { return b; } }")[0];
    let body = function.body().unwrap();
    let live = Liveness::of(body).before(body, 0);
    assert_eq!([4, 5, 6].map(|index| live.contains(Register(index))), [false, true, true]);
}

#[test]
fn long_chains_need_neither_stack_nor_registers() {
    let links = ["+ a", "&& a", "?? a", ".b", "(a)", ".b()", "?.[a]", ", a"];
    let mut bodies = links.map(|link| format!("return a {}", link.repeat(20_000))).to_vec();
    bodies.push(format!("if (a {}) a()", "|| a".repeat(20_000)));
    bodies.push("if (a) a(); else ".repeat(20_000) + ";");
    bodies.push(format!("return [{0}].concat({0})", "a + 1,".repeat(70_000)));
    bodies.push(format!("return `{}`", "${a},".repeat(70_000)));
    for body in bodies {
        let function = &functions(&format!("(function (a) {{ {body} }})()"))[0];
        assert!(function.body().unwrap().registers < 100, "{}", &body[..30]);
    }
}

#[test]
fn variables_that_do_not_fit_the_frame_are_spilled() {
    let declarations: String = (0..70_000).map(|index| format!("var v{index} = {index};")).collect();
    let function = &functions(&format!("(function () {{ {declarations} return v69999; }})()"))[0];
    assert!(function.body().unwrap().registers < 10_000);
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("[", "]"), ("a = ", ""), ("`${", "}`"), ("(function () {", "})()")] {
        let text = format!("{}a{}", open.repeat(100_000), close.repeat(100_000));
        assert_eq!(script(&text).unwrap_err().kind, CompileErrorKind::TooDeep);
    }
    let tags = format!("a{}", "``".repeat(100_000));
    assert_eq!(script(&tags).unwrap_err().kind, CompileErrorKind::TooDeep);
}

#[test]
fn a_stopped_compilation_publishes_nothing() {
    let text = format!("function f(a) {{ {} }}", "a();".repeat(50_000));
    let function = script(&text).unwrap().body().unwrap().functions[0].clone();
    let error = function.compile(&Limits { stack_limit: 0, proceed: &|_| false }).unwrap_err();
    assert_eq!((error.kind, function.body().is_none()), (CompileErrorKind::Aborted, true));
    assert!(limited(|limits| function.compile(limits)).is_ok());
}

#[test]
fn the_verifier_finds_damage() {
    let function = script("(function (a) { return a + 1; })()").unwrap();
    let good = function.body().unwrap().functions[0].body().unwrap();
    let problem = |damage: fn(&mut Vec<u16>)| {
        let mut body = windlass_bytecode::Body::default();
        let mut code = good.code.to_vec();
        damage(&mut code);
        (body.code, body.registers, body.parameters) = (code.into(), good.registers, good.parameters);
        body.verify().err().map(|fault| fault.problem)
    };
    assert_eq!(problem(|_| {}), None);
    assert_eq!(problem(|code| code[0] = u16::MAX), Some("no instruction starts here"));
    assert_eq!(problem(|code| code[1] = 0), Some("a bad register is written"));
    assert_eq!(problem(|code| code[2] = 900), Some("a register is outside the frame"));
    assert_eq!(problem(|code| code[2] = code[1]), Some("a register is read before it is written"));
    assert_eq!(problem(|code| code.truncate(5)), Some("the code runs off its end"));
}

#[test]
fn nested_functions_are_dropped_without_recursion() {
    let source = Source::new("test.js", format!("{}{}", "(function () {".repeat(2000), "})()".repeat(2000)));
    let on_stack = |bytes| std::thread::Builder::new().stack_size(bytes);
    let compile = move || compile_script(&source, &Limits { stack_limit: 0, proceed: &|_| true }).unwrap();
    let script = on_stack(256 << 20).spawn(compile).unwrap().join().unwrap();
    let source = Arc::downgrade(&script.source);
    on_stack(32 << 10).spawn(|| drop(script)).unwrap().join().unwrap();
    assert!(source.upgrade().is_none());
}

#[test]
fn stored_functions_are_decoded_on_demand_and_unchanged() {
    for entry in std::fs::read_dir("tests/programs").unwrap() {
        let original = script(&std::fs::read_to_string(entry.unwrap().path()).unwrap()).unwrap();
        let bytes = limited(|limits| stored::encode_script(&original, limits)).unwrap();
        let decoded = stored::decode_script(&original.source, &bytes.into()).unwrap();
        assert!(decoded.body().is_none());
        assert!(limited(|limits| decoded.compile(limits)).unwrap().functions.iter().all(|it| it.body().is_none()));
        assert_eq!(listing(&with_inner(&decoded)), listing(&with_inner(&original)));
    }
}

#[test]
fn damage_to_stored_code_gives_an_error_or_code_that_verifies() {
    let original = script(&std::fs::read_to_string("tests/programs/control.js").unwrap()).unwrap();
    let bytes = limited(|limits| stored::encode_script(&original, limits)).unwrap();
    let mut messages = String::new();
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[index] ^= 0x55;
        let decode = |limits: &Limits| {
            let mut pending = vec![stored::decode_script(&original.source, &damaged.clone().into())?];
            while let Some(function) = pending.pop() {
                pending.extend(function.compile(limits)?.functions.iter().cloned());
            }
            Ok::<(), CompileError>(())
        };
        messages.extend(limited(decode).err().map(|error| error.message));
    }
    assert!(messages.contains("The stored bytecode of test.js is damaged: invalid bytecode at offset"));
    assert!(messages.contains("a function lies outside it"));
}
