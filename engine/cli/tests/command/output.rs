use crate::Project;
use insta::assert_snapshot;
use std::io::Read;
use std::process::Stdio;

const SHAPES: &[u8] = b"function area(r) {\n  return r.w * r.h;\n}\narea({ w: 1, h: 2 });\narea({ h: 2, w: 1 });\n";

#[test]
fn errors_show_their_line() {
    let minified = format!("{}null.oops;{}", "1 + 1;".repeat(500), "2 + 2;".repeat(500));
    let project = Project::with(&[
        ("thrown.js", b"function f(o) {\n\treturn o.a.b;\n}\nf({});\n"),
        ("syntax.js", b"let a = 1;\nlet a = 2;\n"),
        ("minified.js", minified.as_bytes()),
    ]);
    assert_snapshot!(["thrown.js", "syntax.js", "minified.js"].map(|file| project.run(&[file])).join("\n"));
}

#[test]
fn what_cannot_be_read_gets_a_reason() {
    let project = Project::with(&[("folder/a.js", b""), ("picture.js", b"\x89PNG\r\n\x1a\n\xff")]);
    assert_snapshot!(["missing.js", "folder", "picture.js"].map(|file| project.run(&[file])).join("\n"));
    assert!(project.run(&["--no-such-flag"]).ends_with("[exit status: 2]"));
}

#[test]
fn files_run_however_they_were_saved() {
    let clean = "#!/usr/bin/env windlass\nconsole.log(`é\n`.length)\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [clean.into(), format!("\u{feff}{clean}").into(), clean.replace('\n', "\r\n").into(), utf16] {
        assert_eq!(Project::with(&[("a.js", &bytes)]).run(&["a.js"]), "2\n");
    }
}

#[test]
fn standard_input_runs_as_a_script() {
    assert_eq!(Project::with(&[]).feed(&[], "setTimeout(console.log, 1, 6 * 7)"), "42\n");
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let project = Project::with(&[]);
    let mut command = project.command();
    let mut child =
        command.args(["-e", "for (;;) console.log(1)"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 2]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn a_closed_pipe_for_errors_causes_no_panic() {
    let project = Project::with(&[]);
    for (code, status) in [("for (;;) console.error(1)", 0), ("({}).a; throw 1", 1)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ended = project.command().args(["--trace=ic", "-e", code]).stderr(writer).status().unwrap();
        assert_eq!(ended.code(), Some(status));
    }
}

#[test]
fn the_host_module_gives_arguments_files_and_a_status() {
    let script = b"import * as host from 'windlass:host';
        host.writeFile('out.txt', host.readInput().toUpperCase());
        console.log(host.args, host.env.GREETING, host.readText('out.txt'), host.readBytes('out.txt'));
        try { host.readText('none') } catch (error) { host.write(error.message + '\\n') }
        try { host.exit(7) } finally { console.log('not reached') }";
    assert_snapshot!(Project::with(&[("a.js", script)]).feed(&["a.js", "one", "--two"], "hi"));
}

#[test]
fn rejections_and_limits_set_the_status() {
    let project = Project::with(&[]);
    let rejected = |mode| project.run(&[mode, "-e", "Promise.reject('no')"]);
    assert_snapshot!(
        [
            rejected("--unhandled-rejections=throw"),
            rejected("--unhandled-rejections=warn"),
            rejected("--unhandled-rejections=none"),
            project.run(&["--time-limit", "50ms", "-e", "for (;;);"]),
            project.run(&["--memory-limit", "4M", "-e", "for (var a = [];;) a = [a]"]),
        ]
        .join("\n")
    );
}

#[test]
fn code_and_caches_can_be_seen() {
    let project = Project::with(&[("a.js", SHAPES)]);
    let dump = |stage, name| project.run(&["dump", stage, "a.js", "--function", name]);
    let trace = project.run(&["--trace=ic", "a.js"]).replace(|c: char| c.is_ascii_digit(), "");
    assert_snapshot!([dump("ast", "area"), dump("bytecode", "area"), dump("bytecode", "other"), trace].join("\n"));
}

#[test]
fn the_optimizer_s_stages_can_be_seen() {
    let project =
        Project::with(&[("a.js", b"function square(x) { return x * x } for (let i = 0; i < 9; i++) square(i)")]);
    for (stage, text) in [("ir", "Multiply"), ("clif", "imul"), ("asm", "mul")] {
        let listing = project.run(&["dump", stage, "a.js", "--function", "square"]);
        assert!(listing.contains(text) && listing.contains("; 1: function square(x)"), "{listing}");
    }
    assert!(project.run(&["dump", "ir", "a.js", "--function", "other"]).ends_with("[exit status: 2]"));
}

#[test]
fn a_method_is_found_with_or_without_its_class() {
    let project = Project::with(&[("a.js", b"class A { run() { first } }\nB.prototype.run = function () { second }")]);
    for stage in ["ast", "bytecode"] {
        let found =
            |name| ["first", "second"].map(|it| project.run(&["dump", stage, "a.js", "--function", name]).contains(it));
        assert_eq!(["run", "A.run", "B.run"].map(found), [[true, true], [true, false], [false, true]]);
    }
}

#[test]
fn compilations_and_deoptimizations_are_traced_apart_and_reported() {
    let project = Project::with(&[("a.js", b"function add(a, b) { return a + b }\n[1, 2, 3, 4, 5, 'x'].forEach(add)")]);
    let events = |kinds| {
        let trace = project.run(&["--jit=eager", "--report=r.html", kinds, "a.js"]);
        ["[tier] optimized add", "[deopt] deoptimized add"].map(|event| trace.contains(event))
    };
    let traces = ["--trace=tier", "--trace=deopt", "--trace=tier,deopt"].map(events);
    assert_eq!(traces, [[true, false], [false, true], [true, true]]);
    let page = project.read("r.html");
    assert!(page.contains("<mark class=deoptimized>+</mark>") && page.contains("a value has a type not seen before"));
}

#[test]
fn what_is_thrown_shows_its_properties() {
    let project = Project::with(&[]);
    let thrown =
        ["throw { a: [1] }", "class BadError extends Error { code = 3 }\nthrow new BadError('x')", "require('fs')"];
    assert_snapshot!(thrown.map(|code| project.run(&["-e", code])).join("\n"));
}

#[cfg(unix)]
#[test]
fn recursion_does_not_depend_on_the_shell_s_stack_limit() {
    let code = "let depth = 0; function f() { depth++; [0].flatMap(f) } try { f() } catch {} depth";
    let [small, usual] = ["256", "8192"].map(|limit| {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            r#"ulimit -s "$0"; exec "$1" --jit=off -p "$2""#,
            limit,
            env!("CARGO_BIN_EXE_windlass"),
            code,
        ]);
        String::from_utf8(shell.output().unwrap().stdout).unwrap().trim().parse::<u32>().unwrap()
    });
    assert!(usual > 300 && small == usual, "{small} and {usual}");
}

#[test]
fn a_profile_names_the_running_function_and_a_report_escapes_it() {
    let script =
        b"const o = { '<i>busy'() { for (const end = Date.now() + 200; Date.now() < end; ) '</table><script>' } };
        o['<i>busy']()";
    let project = Project::with(&[("<b>.js", script)]);
    assert_eq!(project.run(&["--profile=p.cpuprofile", "--report=r.html", "<b>.js"]), "");
    let profile: serde_json::Value = serde_json::from_str(&project.read("p.cpuprofile")).unwrap();
    let name =
        |id: &serde_json::Value| &profile["nodes"][id.as_u64().unwrap() as usize - 1]["callFrame"]["functionName"];
    let samples = profile["samples"].as_array().unwrap();
    assert!(samples.iter().filter(|id| name(id) == "<i>busy").count() > samples.len() / 2);
    let page = project.read("r.html");
    assert!(page.contains("&lt;i&gt;busy") && page.contains("&lt;script&gt;"));
    assert!(!page.contains("<i>") && !page.contains("<script") && !page.contains("<b>"));
}

#[test]
fn completions_know_the_flags() {
    assert!(Project::with(&[]).run(&["completions", "bash"]).contains("--memory-limit"));
}

#[test]
fn imports_resolve_as_in_node() {
    let project = Project::with(&[
        ("node_modules/dual/package.json", br#"{ "exports": { ".": { "require": "./a.cjs", "import": "./a.mjs" } } }"#),
        ("node_modules/dual/a.mjs", b"export default 'dual'"),
        ("node_modules/plain/package.json", br#"{ "type": "module", "main": "lib/main" }"#),
        ("node_modules/plain/lib/main.js", b"export default 'plain'"),
        ("node_modules/old/index.js", b"module.exports = 1"),
        ("src/data.json", b"\xef\xbb\xbf[1]"),
        (
            "src/a b.js",
            b"import dual from 'dual'; import plain from 'plain'; import data from './data.json' with { type: 'json' };
            console.log(dual, plain, data, import.meta.url.split('/').pop());
            for (const name of ['old', 'node:fs', 'fs', 'absent', './absent.js', 'dual/a.mjs'])
                await import(name).catch(error => console.log(error.message.split('\\n')[0]))",
        ),
    ]);
    assert_snapshot!(project.run(&["src/a b.js"]));
}

#[test]
fn a_mistake_with_json_names_the_file_or_the_remedy() {
    let project = Project::with(&[("good.json", br#"{ "a": 1 }"#), ("bad.json", b"[1,]")]);
    let malformed = project.run(&["-e", "import './bad.json' with { type: 'json' }"]);
    assert!(malformed.starts_with("Uncaught SyntaxError: Cannot load module 'bad.json': "), "{malformed}");
    assert!(project.run(&["-e", "import './good.json'"]).contains("with { type"));
}
