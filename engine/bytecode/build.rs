//! Derives the fingerprint that stored bytecode carries from all the code that decides what bytecode means, so that
//! nobody has to remember to change it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() -> std::io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // Wide operands are split into code units in the target's byte order.
    (env!("CARGO_PKG_VERSION"), std::env::var("CARGO_CFG_TARGET_ENDIAN").ok()).hash(&mut hasher);
    // The parser lays out scopes. A published crate has no neighbour, and its version stands for the parser's.
    for folder in ["src", "../syntax/src"].into_iter().filter(|folder| Path::new(folder).exists()) {
        println!("cargo::rerun-if-changed={folder}");
        for entry in walkdir::WalkDir::new(folder).sort_by_file_name() {
            let path = entry?.into_path();
            if path.extension().is_some_and(|extension| extension == "rs") {
                std::fs::read_to_string(path)?.lines().for_each(|line| line.hash(&mut hasher));
            }
        }
    }
    println!("cargo::rustc-env=WINDLASS_FINGERPRINT={}", hasher.finish());
    Ok(())
}
