use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Barrier, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;
use windlass::{Engine, EngineOptions, Error, ModuleLoader, ModuleSource, Result, Runtime, RuntimeBuilder};

/// Makes up each module from its name, and notes who asked.
struct Generated<F> {
    text: F,
    is_parallel: bool,
    loads: Mutex<HashMap<String, Vec<ThreadId>>>,
}

impl<F: Fn(&str) -> Option<String> + Send + Sync + 'static> ModuleLoader for Generated<F> {
    fn load(&self, name: &str) -> Result<ModuleSource> {
        self.loads.lock().unwrap().entry(name.into()).or_default().push(thread::current().id());
        (self.text)(name).map(ModuleSource::from).ok_or_else(|| Error::host("no such module"))
    }

    fn is_parallel(&self) -> bool {
        self.is_parallel
    }
}

fn generated<F: Fn(&str) -> Option<String>>(text: F) -> Generated<F> {
    Generated { text, is_parallel: true, loads: Mutex::default() }
}

fn on_threads(threads: usize, loader: impl ModuleLoader) -> RuntimeBuilder {
    let engine = Engine::with_options(EngineOptions { load_threads: Some(threads), ..EngineOptions::default() });
    Runtime::builder(&engine).module_loader(loader)
}

/// Module `n` imports three others, so the graph has diamonds and cycles.
fn tangle(name: &str) -> Option<String> {
    let n: usize = name.parse().ok()?;
    let imports = [2 * n + 1, 2 * n + 2, 7 * n].map(|other| format!("import '{}'\n", other % 200));
    Some(imports.concat() + &format!("globalThis.order ??= []; order.push({n})"))
}

#[test]
fn each_module_is_loaded_once_and_runs_in_the_same_order() {
    let orders = [1, 2, 4, 8].map(|threads| {
        let loader = Arc::new(generated(tangle));
        let mut rt = on_threads(threads, loader.clone()).build();
        rt.import("0").unwrap();
        assert_eq!(loader.loads.lock().unwrap().values().map(Vec::len).collect::<Vec<_>>(), [1; 200]);
        rt.get::<Vec<u32>>("order").unwrap()
    });
    assert!(orders.iter().all(|order| order.len() == 200 && *order == orders[0]));
}

#[test]
fn two_modules_load_at_the_same_time() {
    let both = Barrier::new(2);
    let text = move |_: &str| Some(format!("export default {}", both.wait().is_leader()));
    let mut rt = on_threads(2, generated(text)).build();
    let main = rt.eval_module("main", "import a from 'a'; import b from 'b'; export default a != b").unwrap();
    assert!(main.get::<bool>(&mut rt, "default").unwrap());
}

#[test]
fn a_loader_can_keep_to_the_runtime_s_thread() {
    let loader = Arc::new(Generated { is_parallel: false, ..generated(tangle) });
    on_threads(4, loader.clone()).build().import("0").unwrap();
    assert!(loader.loads.lock().unwrap().values().all(|threads| *threads == [thread::current().id()]));
}

#[test]
fn the_error_is_the_first_in_source_order_on_any_number_of_threads() {
    let text = |name: &str| match name {
        "7" => None,
        "2" | "6" | "20" => Some("let let".into()),
        _ => tangle(name),
    };
    for threads in [1, 2, 4, 8].repeat(5) {
        let error = on_threads(threads, generated(text)).build().import("0").unwrap_err();
        let message = error.exception().unwrap().message();
        assert_eq!(message, "Cannot load module '7': no such module (imported from 3:1, from 1:1, from 0:1)");
    }
}

#[test]
fn limits_end_a_graph_without_end() {
    let text = |name: &str| match name.parse::<u64>() {
        Ok(n) => Some([1, 2].map(|side| format!("import '{}';", n.wrapping_mul(2).wrapping_add(side))).concat()),
        Err(_) => Some("export default 'fine'".into()),
    };
    let mut rt = on_threads(4, generated(text)).memory_limit(2 << 20).build();
    assert!(matches!(rt.import("0"), Err(Error::MemoryLimit)));
    let mut rt = on_threads(4, generated(text)).time_limit(Duration::from_millis(50)).build();
    assert!(matches!(rt.import("0"), Err(Error::TimeLimit)));
    rt.set_time_limit(None);
    rt.set_memory_limit(64 << 20);
    assert_eq!(rt.import("other").unwrap().get::<String>(&mut rt, "default").unwrap(), "fine");
}

#[test]
fn a_loader_s_panic_reaches_the_host_s_thread() {
    let text = |name: &str| if name == "150" { std::panic::resume_unwind(Box::new(150)) } else { tangle(name) };
    let mut rt = on_threads(4, generated(text)).build();
    let panic = catch_unwind(AssertUnwindSafe(|| rt.import("0"))).unwrap_err();
    assert_eq!(panic.downcast_ref(), Some(&150));
}

#[test]
fn the_hook_supplies_what_the_loader_lacks() {
    struct Guarded;

    impl ModuleLoader for Guarded {
        fn resolve(&self, specifier: &str, referrer: &str) -> Result<String> {
            if specifier == "secret" && referrer != "trusted" { Err(Error::host("no")) } else { Ok(specifier.into()) }
        }

        fn load(&self, name: &str) -> Result<ModuleSource> {
            match name {
                "secret" => Ok(String::from("export default 'real'").into()),
                "late" => Ok(ModuleSource::later(async { Err(Error::host("gone")) })),
                _ => Err(Error::host("gone")),
            }
        }
    }

    let hook = |name: &str| (name != "nowhere").then(|| format!("export default 'stub of {name}'").into());
    let mut rt = on_threads(2, Guarded).on_missing_module(hook).build();
    let mut import = |importer: &str, specifier: &str| {
        let module = rt.eval_module(importer, &format!("export {{ default }} from '{specifier}'"))?;
        module.get::<String>(&mut rt, "default")
    };
    assert_eq!(import("trusted", "secret").unwrap(), "real");
    for (importer, name) in [("a", "secret"), ("b", "secret"), ("c", "absent"), ("d", "late")] {
        assert_eq!(import(importer, name).unwrap(), format!("stub of {name}"));
    }
    assert!(import("e", "nowhere").unwrap_err().to_string().contains("'nowhere': gone"));
}
