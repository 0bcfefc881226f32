//! A test's front matter, and the verdict that it demands of an outcome, as test262's `INTERPRETING.md` lays down.

use anyhow::{Context, Result, bail};
use windlass_tests::job::{Outcome, Phase};
use yaml_rust2::{Yaml, YamlLoader};

pub struct Metadata {
    pub features: Vec<String>,
    flags: Vec<String>,
    includes: Vec<String>,
    /// When the test must throw, and the name of the error's constructor.
    negative: Option<(Phase, String)>,
}

impl Metadata {
    pub fn parse(source: &str) -> Result<Self> {
        let (_, rest) = source.split_once("/*---").context("no front matter")?;
        let (text, _) = rest.split_once("---*/").context("unclosed front matter")?;
        let yaml = YamlLoader::load_from_str(text).context("bad front matter")?.pop().unwrap_or(Yaml::Null);
        let list = |key: &str| yaml[key].clone().into_iter().filter_map(Yaml::into_string).collect();
        let negative = match (yaml["negative"]["phase"].as_str(), yaml["negative"]["type"].as_str()) {
            (None, None) => None,
            (Some("parse"), Some(name)) => Some((Phase::Parse, name.into())),
            (Some("resolution"), Some(name)) => Some((Phase::Resolution, name.into())),
            (Some("runtime"), Some(name)) => Some((Phase::Runtime, name.into())),
            other => bail!("bad `negative` in the front matter: {other:?}"),
        };
        Ok(Metadata { features: list("features"), flags: list("flags"), includes: list("includes"), negative })
    }

    pub fn has_flag(&self, flag: &str) -> bool {
        self.flags.iter().any(|present| present == flag)
    }

    /// The harness files to run first.
    pub fn preludes(&self) -> Vec<&str> {
        if self.has_flag("raw") {
            return Vec::new();
        }
        let done = self.has_flag("async").then_some("doneprintHandle.js");
        ["assert.js", "sta.js"].into_iter().chain(done).chain(self.includes.iter().map(String::as_str)).collect()
    }

    /// One entry for each run: whether to put `"use strict"` before the source.
    pub fn strictness(&self) -> &'static [bool] {
        if ["raw", "module", "noStrict"].iter().any(|flag| self.has_flag(flag)) {
            &[false]
        } else if self.has_flag("onlyStrict") {
            &[true]
        } else {
            &[false, true]
        }
    }

    pub fn judge(&self, outcome: &Outcome) -> Result<()> {
        match (&self.negative, &outcome.error) {
            (Some((phase, name)), Some(thrown)) if (*phase, name) == (thrown.phase, &thrown.name) => Ok(()),
            (Some((phase, name)), Some(thrown)) => {
                bail!("expected {name} at {phase:?}, got at {:?} {thrown}", thrown.phase)
            }
            (Some((phase, name)), None) => bail!("expected {name} at {phase:?}, but nothing was thrown"),
            (None, Some(thrown)) => bail!("{thrown}"),
            (None, None) if self.has_flag("async") => judge_async(&outcome.output),
            (None, None) => Ok(()),
        }
    }
}

fn judge_async(output: &[String]) -> Result<()> {
    if let Some(failure) = output.iter().find_map(|line| line.strip_prefix("Test262:AsyncTestFailure:")) {
        bail!("{failure}");
    }
    output.iter().any(|line| line == "Test262:AsyncTestComplete").then_some(()).context("$DONE was never called")
}

#[cfg(test)]
mod tests {
    use windlass_tests::job::Thrown;

    use super::*;

    fn metadata(yaml: &str) -> Metadata {
        Metadata::parse(&format!("// A comment\n/*---\n{yaml}\n---*/\n1;")).unwrap()
    }

    #[test]
    fn flags_choose_the_runs_and_the_preludes() {
        let test = metadata("info: |\n  flags: [raw]\nflags: [async, onlyStrict]\nincludes:\n  - a.js");
        assert_eq!(test.preludes(), ["assert.js", "sta.js", "doneprintHandle.js", "a.js"]);
        assert_eq!(test.strictness(), [true]);
        assert_eq!(metadata("description: plain").strictness(), [false, true]);
        assert_eq!(metadata("flags: [module]").strictness(), [false]);
        assert!(metadata("flags: [raw]").preludes().is_empty());
    }

    #[test]
    fn a_negative_test_needs_the_right_error_in_the_right_phase() {
        let test = metadata("negative:\n  phase: parse\n  type: SyntaxError");
        let passes = |phase, name: &str| {
            let error = Some(Thrown { phase, name: name.into(), message: String::new() });
            test.judge(&Outcome { output: Vec::new(), error, ..Outcome::default() }).is_ok()
        };
        assert!(passes(Phase::Parse, "SyntaxError"));
        assert!(!passes(Phase::Runtime, "SyntaxError") && !passes(Phase::Parse, "TypeError"));
        assert!(test.judge(&Outcome::default()).is_err());
    }

    #[test]
    fn an_async_test_must_complete_and_never_fail() {
        let test = metadata("flags: [async]");
        let passes = |lines: &str| {
            test.judge(&Outcome { output: lines.lines().map(Into::into).collect(), error: None, ..Outcome::default() })
        };
        assert!(passes("Test262:AsyncTestComplete").is_ok());
        assert!(passes("").is_err());
        assert!(passes("Test262:AsyncTestComplete\nTest262:AsyncTestFailure:late").is_err());
    }
}
