//! A compilation's IR, CLIF and assembly as text, each with the source lines that it came from.
//!
//! Cranelift prints nothing of an instruction's origin but its debug tags. So code that is listed has a tagged
//! `sequence_point`, which takes no bytes, before each node, and here those are replaced by the source.

use crate::Log;
use crate::ir::{Graph, OriginId};
use cranelift_codegen::ir::Function as Clif;
use std::sync::Arc;
use windlass_bytecode::Source;
use windlass_vm::tier::Site;

pub struct Listing {
    log: Log,
    /// The position of each origin of the graph.
    places: Vec<(Arc<Source>, u32)>,
}

impl Listing {
    pub fn new(log: Log, sites: &[Site]) -> Listing {
        let place =
            |site: &Site| (site.function.function().source.clone(), site.feedback().body().position(site.offset));
        Listing { log, places: sites.iter().map(place).collect() }
    }

    /// Gives the comment for an origin, unless that is the one that it gave last.
    fn commenter(&self) -> impl FnMut(OriginId) -> Option<String> {
        let mut last = String::new();
        move |origin| {
            let (source, position) = &self.places[origin.index()];
            let comment = source.listing_comment(*position);
            (std::mem::replace(&mut last, comment.clone()) != comment).then_some(comment)
        }
    }

    pub fn ir(&self, name: &str, graph: &Graph) {
        let mut text = format!("IR of {name}\n");
        graph.write(&mut text, &mut self.commenter()).expect("a string takes any text");
        (self.log)(&text);
    }

    pub fn clif(&self, name: &str, function: &Clif) {
        self.annotate(format!("CLIF of {name}\n"), &function.to_string(), ["<", "> "]);
    }

    pub fn assembly(&self, name: &str, text: &str) {
        self.annotate(format!("Assembly of {name}\n"), text, ["; ^-- debug @ Pre: [User(", ")]"]);
    }

    /// Cranelift prints a tag between `open` and `close`.
    fn annotate(&self, mut text: String, printed: &str, [open, close]: [&str; 2]) {
        let mut comment = self.commenter();
        for line in printed.lines() {
            let code = line.trim_start();
            match code.strip_prefix(open).and_then(|rest| rest.split_once(close)?.0.parse().ok()) {
                Some(origin) => text.extend(comment(OriginId(origin)).map(|comment| format!("  {comment}\n"))),
                None if code == "sequence_point" => {}
                None => text.extend([if code.starts_with("block") || code == line { "" } else { "  " }, code, "\n"]),
            }
        }
        (self.log)(&text);
    }
}
