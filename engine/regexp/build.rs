//! Writes out the emoji sequences that the properties of strings need, one to a line.
//!
//! ICU4X has only `Basic_Emoji`. Taking the list at build time leaves the names and shortcodes of the `emojis`
//! crate out of the binary.

use std::{env, fs, path::Path};

fn main() {
    let mut lines = String::new();
    for emoji in emojis::iter() {
        let variants: Vec<_> = emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect);
        for variant in variants {
            lines.push_str(variant.as_str());
            lines.push('\n');
        }
    }
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("emoji.txt"), lines).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build.rs");
}
