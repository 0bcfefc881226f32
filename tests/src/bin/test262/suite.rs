//! A checkout of test262. A test's name is its path below `test`, with forward slashes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::WalkDir;
use windlass_tests::job::{Job, Mode, Outcome, Source};

use crate::metadata::Metadata;
use crate::scope::Scope;

pub enum Verdict {
    Passed,
    /// With a reason of one line.
    Failed(String),
    Skipped,
}

pub struct Suite {
    tests: PathBuf,
    harness: HashMap<String, Source>,
    scope: Scope,
}

impl Suite {
    pub fn open(root: &Path) -> Result<Self> {
        let root = std::path::absolute(root)?;
        let features = Source::read(&root.join("features.txt")).context("not a checkout of test262")?;
        let folder = root.join("harness");
        let load = |name: String| Source::read(&folder.join(&name)).map(|source| (name, source));
        let harness = scripts_below(&folder)?.into_iter().map(load).collect::<Result<_>>()?;
        Ok(Suite { tests: root.join("test"), harness, scope: Scope::new(&features.text) })
    }

    /// The sorted names of the tests that match `filters`.
    pub fn tests(&self, filters: &[String]) -> Result<Vec<String>> {
        let mut names = scripts_below(&self.tests)?;
        names.retain(|name| {
            let path = format!("test/{name}");
            !name.contains("_FIXTURE") && (filters.is_empty() || filters.iter().any(|filter| path.contains(filter)))
        });
        ensure!(!names.is_empty(), "no test in {} matches {filters:?}", self.tests.display());
        names.sort();
        Ok(names)
    }

    pub fn run(&self, name: &str, mode: Mode, execute: impl FnMut(&Job) -> Result<Outcome>) -> Verdict {
        self.try_run(name, mode, execute).unwrap_or_else(|error| {
            let reason = format!("{error:#}");
            Verdict::Failed(reason.chars().map(|c| if c.is_control() { ' ' } else { c }).take(240).collect())
        })
    }

    fn try_run(&self, name: &str, mode: Mode, mut execute: impl FnMut(&Job) -> Result<Outcome>) -> Result<Verdict> {
        let main = Source::read(&self.tests.join(name))?;
        let metadata = Metadata::parse(&main.text)?;
        if !self.scope.includes(name, &metadata.features, &main) {
            return Ok(Verdict::Skipped);
        }
        let prelude = |file| self.harness.get(file).cloned().with_context(|| format!("no harness file {file}"));
        let preludes = metadata.preludes().into_iter().map(prelude).collect::<Result<_>>()?;
        let mut job = Job { mode, preludes, main, is_module: metadata.has_flag("module") };
        for &strict in metadata.strictness() {
            if strict {
                job.main.text.insert_str(0, "\"use strict\";\n");
            }
            let result = execute(&job).and_then(|outcome| metadata.judge(&outcome));
            if strict { result.context("strict")? } else { result? }
        }
        Ok(Verdict::Passed)
    }
}

fn scripts_below(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "js") {
            names.push(path.strip_prefix(folder)?.to_string_lossy().replace('\\', "/"));
        }
    }
    Ok(names)
}
