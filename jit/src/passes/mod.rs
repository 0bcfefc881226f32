//! The passes, which run on the compiler thread.

mod escape_analysis;
mod fusion;
mod hoist;
mod liveness;
mod phis;
mod simplify;

pub use liveness::Need;

use crate::ir::Graph;

type Pass = fn(&mut Graph);

/// Optimizes a graph, and says which of its nodes the code needs.
pub fn optimize(graph: &mut Graph, verify: bool) -> Vec<Need> {
    let passes: [(&str, Pass); _] = [
        ("building", |_| {}),
        ("phis", phis::run),
        ("truncated twins", phis::add_truncated_twins),
        ("simplification", |graph| simplify::run(graph, false)),
        ("escape analysis", |graph| {
            if escape_analysis::run(graph) {
                phis::run(graph);
                simplify::run(graph, false);
            }
        }),
        ("hoisting", hoist::run),
        ("range analysis", |graph| simplify::run(graph, true)),
    ];
    for (name, pass) in passes {
        pass(graph);
        if verify {
            graph.verify(name);
        }
    }
    let needs = liveness::run(graph);
    fusion::run(graph, &needs);
    needs
}
