//! What shared code costs, by counting every byte of Rust's allocator. One test, so that nothing else allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use windlass::{Engine, MemoryLoader, Runtime};

struct Counting;

static LIVE: AtomicIsize = AtomicIsize::new(0);

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size() as isize, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[test]
fn code_exists_once_and_goes_with_its_last_user() {
    const SIZE: isize = 1 << 20;
    let engine = Engine::new();
    let text = |version: u32| format!("export default {version}; function unused() {{{}}}", " ".repeat(SIZE as usize));
    let files = std::sync::Arc::new(MemoryLoader::new().with("a.js", text(0)));
    let start = || {
        let mut rt = Runtime::builder(&engine).module_loader(files.clone()).build();
        rt.import("a.js").unwrap();
        rt
    };
    // The first call on a thread makes its register stack.
    Runtime::new(&engine).eval::<()>("").unwrap();
    let before = LIVE.load(Relaxed);
    let copies = || (LIVE.load(Relaxed) - before + SIZE / 2) / SIZE;

    let mut old: Vec<Runtime> = (0..5).map(|_| start()).collect();
    assert_eq!(copies(), 1);
    for version in 1..20 {
        engine.replace_module("a.js", &text(version)).unwrap();
        start();
        assert_eq!(copies(), 2);
    }
    old.truncate(1);
    assert_eq!(copies(), 2);
    old.clear();
    assert_eq!(copies(), 1);
    engine.evict("a.js");
    assert_eq!(copies(), 0);
}
