use crate::Project;
use std::process::Command;

const FILES: &[(&str, &[u8])] = &[
    (
        "src/main.js",
        b"import { greet } from '../lib/greet.js'; import data from './data.json' with { type: 'json' };
        const { late } = await import('./late.js');
        console.log(greet(data.who), late, scriptArgs);",
    ),
    ("src/data.json", br#"{ "who": "world" }"#),
    ("src/late.js", b"export const late = 'late'"),
    (
        "lib/greet.js",
        b"export function greet(who) {\n  if (scriptArgs[0] == 'fail') who.a.b;\n  return 'hello ' + who }",
    ),
];

fn delete_sources(project: &Project) {
    ["src", "lib"].iter().for_each(|folder| std::fs::remove_dir_all(project.path().join(folder)).unwrap());
}

fn compiled(project: &Project) -> Vec<u8> {
    assert_eq!(project.run(&["compile", "src/main.js", "-o", "app.wlc"]), "");
    std::fs::read(project.path().join("app.wlc")).unwrap()
}

#[test]
fn a_compiled_file_runs_without_its_sources() {
    let project = Project::with(FILES);
    compiled(&project);
    delete_sources(&project);
    for jit in ["--jit=off", "--jit=eager"] {
        assert_eq!(project.run(&[jit, "app.wlc", "a", "--b"]), "hello world late [ 'a', '--b' ]\n");
    }
    let failure = project.run(&["app.wlc", "fail"]);
    assert!(failure.contains("who.a.b;") && failure.contains("at greet (lib/greet.js:2:"), "{failure}");
}

#[test]
fn a_computed_import_finds_only_what_was_included() {
    let main = b"for (const name of 'ab') console.log(await import(`./${name}.js`).then(it => it.default, String))";
    let project = Project::with(&[("main.js", main), ("a.js", b"export default 1"), ("b.js", b"export default 2")]);
    assert_eq!(project.run(&["compile", "main.js", "--include", "a.js"]), "");
    assert_eq!(project.run(&["main.wlc"]), "1\nError: Cannot load module 'b.js': it is not in the compiled program\n");
    assert!(project.run(&["compile", "main.js", "--include", "c.js"]).contains("Cannot load module 'c.js'"));
}

#[test]
fn the_bytes_do_not_depend_on_the_folder() {
    assert!(compiled(&Project::with(FILES)) == compiled(&Project::with(FILES)));
}

#[test]
fn a_failed_compilation_leaves_the_old_file_and_nothing_else() {
    let project = Project::with(FILES);
    let before = compiled(&project);
    std::fs::remove_file(project.path().join("lib/greet.js")).unwrap();
    let failure = project.run(&["compile", "src/main.js", "-o", "app.wlc"]);
    assert!(failure.contains("greet.js") && failure.contains("src/main.js:1"), "{failure}");
    assert!(std::fs::read(project.path().join("app.wlc")).unwrap() == before);
    assert_eq!(std::fs::read_dir(project.path()).unwrap().count(), 3);
}

#[test]
fn bad_outputs_are_refused() {
    let project = Project::with(FILES);
    for (arguments, reason) in [
        (&["-o", "app.js"][..], "must end in .wlc"),
        (&["--exe", "-o", "app.wlc"], "must not end in .wlc"),
        (&["--exe", "-o", "lib/greet.js"], "one of the program's sources"),
        (&["--exe", "-o", "lib"], "not a regular file"),
        (&["-o", "nowhere/app.wlc"], "no such file or folder"),
    ] {
        let failure = project.run(&[&["compile", "src/main.js"], arguments].concat());
        assert!(failure.starts_with("windlass: cannot write") && failure.contains(reason), "{failure}");
    }
}

#[test]
fn only_the_name_chooses_bytecode() {
    let bytes = compiled(&Project::with(FILES));
    let project = Project::with(&[
        ("app.wlc", &bytes),
        ("app.js", &bytes),
        ("short.wlc", &bytes[..bytes.len() / 2]),
        ("text.wlc", b"console.log('hello world')"),
        ("import.js", b"import './app.wlc'"),
    ]);
    for (file, reason) in [
        ("app.js", "cannot read app.js"),
        ("short.wlc", "cannot run short.wlc: the compiled file is truncated"),
        ("text.wlc", "cannot run text.wlc: this is not a compiled Windlass file"),
        ("import.js", "Cannot load module"),
    ] {
        let failure = project.run(&[file]);
        assert!(failure.contains(reason) && !failure.contains("hello world"), "{failure}");
    }
}

#[test]
fn a_program_runs_alone_and_gets_every_argument() {
    let project = Project::with(FILES);
    assert_eq!(project.run(&["compile", "--exe", "src/main.js"]), "");
    delete_sources(&project);
    let mut program = Command::new(project.path().join("main").with_extension(std::env::consts::EXE_EXTENSION));
    let output = program.env_clear().args(["--help", "--", "-e", "compile"]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "hello world late [ '--help', '--', '-e', 'compile' ]\n");
}
