//! The checked-in list of tests that fail, one `name: cause` to a line. It is the same in every mode.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::{Context, Result};

use crate::suite::Verdict;

const HEADER: &str = "# The test262 tests in scope that fail, as `path: cause`. `test262 --update` rewrites this list.";

pub struct KnownFailures {
    causes: BTreeMap<String, String>,
}

impl KnownFailures {
    pub fn parse(text: &str) -> Result<Self> {
        let entry = |line: &str| {
            let (name, cause) = line.split_once(": ").with_context(|| format!("`{line}` gives no cause"))?;
            Ok((name.to_owned(), cause.to_owned()))
        };
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        Ok(KnownFailures { causes: lines.map(entry).collect::<Result<_>>()? })
    }

    /// Brings a test's entry up to date, keeping a cause already written. Returns whether the list was wrong.
    pub fn record(&mut self, name: &str, verdict: &Verdict) -> bool {
        match verdict {
            Verdict::Failed(_) if self.causes.contains_key(name) => false,
            Verdict::Failed(reason) => self.causes.insert(name.to_owned(), reason.clone()).is_none(),
            Verdict::Passed | Verdict::Skipped => self.causes.remove(name).is_some(),
        }
    }

    /// Removes and returns the entries that are not among the sorted `names`.
    pub fn remove_absent(&mut self, names: &[String]) -> Vec<String> {
        self.causes.extract_if(.., |name, _| names.binary_search(name).is_err()).map(|(name, _)| name).collect()
    }
}

impl fmt::Display for KnownFailures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{HEADER}")?;
        self.causes.iter().try_for_each(|(name, cause)| writeln!(f, "{name}: {cause}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn new_failures_and_stale_entries_are_surprises() {
        let mut known = KnownFailures::parse("a.js: needs: care\nb.js: fixed since\ngone.js: deleted").unwrap();
        let failed = Verdict::Failed("TypeError".into());
        let runs = [("a.js", &failed), ("b.js", &Verdict::Passed), ("c.js", &failed), ("d.js", &Verdict::Passed)];
        assert_eq!(runs.map(|(name, verdict)| known.record(name, verdict)), [false, true, true, false]);
        assert_eq!(known.remove_absent(&runs.map(|(name, _)| name.to_owned())), ["gone.js"]);
        assert_eq!(known.to_string(), format!("{HEADER}\na.js: needs: care\nc.js: TypeError\n"));
    }

    #[test]
    fn an_entry_needs_a_cause() {
        assert!(KnownFailures::parse("a.js").is_err() && KnownFailures::parse("a.js: ").is_err());
    }
}
