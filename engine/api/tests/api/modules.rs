use crate::builder;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;
use windlass::{Engine, Error, FolderLoader, MemoryLoader, ModuleLoader, ModuleSource, Result, Runtime, block_on};

fn default_export(rt: &mut Runtime, specifier: &str) -> Result<String> {
    rt.import(specifier)?.get(rt, "default")
}

#[test]
fn text_json_compiled_and_rust_modules_mix() {
    let main = "import data from './data.json' with { type: 'json' }; import { shared } from '../shared.js';
        import { version } from 'host'; const { late } = await import('./late.js');
        export default [data.n, shared, version, late, import.meta.url].join()";
    let loader = MemoryLoader::new()
        .with("app/main.js", main)
        .with("app/data.json", r#"{ "n": 1 }"#)
        .with("app/late.js", "export const late = 4")
        .with_compiled(Engine::new().compile_module("shared.js", "export const shared = 2").unwrap());
    let with_host = builder().module("host", |cx, exports| exports.set(cx, "version", 3));
    let mut rt = with_host.module_loader(loader).gc_stress(3).build();
    assert_eq!(default_export(&mut rt, "app/main.js").unwrap(), "1,2,3,4,app/main.js");
}

#[test]
fn a_runtime_imports_nothing_unless_it_may() {
    let error = block_on(builder().build().eval_async::<()>("import('./a.js')")).unwrap_err();
    assert!(error.to_string().contains("this runtime has no module loader"), "{error}");
}

#[test]
fn linking_checks_imports_and_runs_nothing() {
    let loader = MemoryLoader::new().with("a.js", "globalThis.ran = true; export const a = 1");
    let mut rt = builder().module_loader(loader).build();
    let good = rt.compile_module("good.js", "import { a } from './a.js'").unwrap();
    let bad = rt.compile_module("bad.js", "import { b } from './a.js'").unwrap();
    block_on(rt.link_module(&good)).unwrap();
    assert_eq!(block_on(rt.link_module(&bad)).unwrap_err().exception().unwrap().name(), "SyntaxError");
    assert_eq!(rt.get::<Option<bool>>("ran").unwrap(), None);
}

#[test]
fn a_stuck_top_level_await_names_the_modules() {
    let loader = MemoryLoader::new().with("a.js", "import './b.js'").with("b.js", "await new Promise(() => {})");
    let error = builder().module_loader(loader).build().import("a.js").unwrap_err();
    assert_eq!(error.to_string(), "a top-level await can never finish: a.js waits for b.js, b.js is at an await");
}

#[test]
fn a_load_that_was_stopped_can_be_tried_again() {
    struct SlowAtFirst(AtomicBool);

    impl ModuleLoader for SlowAtFirst {
        fn load(&self, _: &str) -> Result<ModuleSource> {
            Ok(match self.0.swap(true, SeqCst) {
                false => ModuleSource::later(std::future::pending()),
                true => ModuleSource::later(async { Ok(String::from("export default 'here'").into()) }),
            })
        }
    }

    let mut rt = builder().module_loader(SlowAtFirst(false.into())).time_limit(Duration::from_millis(100)).build();
    assert!(matches!(rt.import("a.js"), Err(Error::TimeLimit)));
    rt.set_time_limit(None);
    assert_eq!(default_export(&mut rt, "a.js").unwrap(), "here");
}

#[test]
fn imports_cannot_leave_a_folder() {
    let top = tempfile::tempdir().unwrap();
    let (root, secret) = (top.path().join("root"), top.path().join("secret.js"));
    std::fs::create_dir_all(root.join("lib")).unwrap();
    std::fs::write(&secret, "export default 'secret'").unwrap();
    std::fs::write(root.join("lib/a.js"), "export { default } from '../b.js'").unwrap();
    std::fs::write(root.join("b.js"), "\u{feff}export default import.meta.url").unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink(&secret, root.join("link.js")).unwrap();

    let mut rt = builder().module_loader(FolderLoader::new(&root).unwrap()).build();
    assert_eq!(default_export(&mut rt, "./lib/a.js").unwrap(), "/b.js");
    for specifier in
        ["../secret.js", "lib/../../secret.js", "/../root/b.js", "link.js", "lib", secret.to_str().unwrap()]
    {
        let message = default_export(&mut rt, specifier).unwrap_err().to_string();
        assert!(message.contains("Cannot load module"), "{specifier}: {message}");
    }
}

#[test]
fn a_chain_of_ten_thousand_modules_needs_no_stack() {
    let link = |index: u32| format!("export * from './{}.js'; export const v{index} = 1", index + 1);
    let loader = (0..10_000).fold(MemoryLoader::new(), |loader, index| loader.with(format!("{index}.js"), link(index)));
    let main = "import * as all from './0.js'; export default [Object.keys(all).length, all.last].join()";
    let loader = loader.with("10000.js", "export const last = await 'end'").with("main.js", main);
    assert_eq!(default_export(&mut builder().module_loader(loader).build(), "main.js").unwrap(), "10001,end");
}
