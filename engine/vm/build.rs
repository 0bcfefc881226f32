//! Chooses how the interpreter dispatches. Only an optimizing build turns the call that ends a handler into a jump.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(sibling_calls)");
    let optimized = std::env::var("OPT_LEVEL").is_ok_and(|level| matches!(&*level, "2" | "3"));
    if optimized && std::env::var_os("CARGO_CFG_DEBUG_ASSERTIONS").is_none() {
        println!("cargo::rustc-cfg=sibling_calls");
    }
}
