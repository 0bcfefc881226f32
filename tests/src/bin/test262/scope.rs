//! Which tests lie outside the language that Windlass implements.

use windlass_tests::job::Source;

/// A name also stands for the features that extend it: `Atomics` covers `Atomics.pause`.
const UNSUPPORTED_FEATURES: [&str; 7] =
    ["Intl", "Temporal", "SharedArrayBuffer", "Atomics", "cross-realm", "tail-call-optimization", "IsHTMLDDA"];
const UNSUPPORTED_FOLDERS: [&str; 5] =
    ["intl402/", "staging/", "built-ins/Temporal/", "built-ins/SharedArrayBuffer/", "built-ins/Atomics/"];
const SUPPORTED_PROPOSALS: [&str; 1] = ["legacy-regexp"];

pub struct Scope {
    proposals: Vec<String>,
}

impl Scope {
    /// Takes the suite's `features.txt`, whose first section lists the proposals.
    pub fn new(features: &str) -> Self {
        let lines = features.lines().take_while(|line| !line.starts_with("## Standard language features"));
        let names = lines.filter_map(|line| line.split('#').next()?.split_whitespace().next());
        Scope { proposals: names.filter(|name| !SUPPORTED_PROPOSALS.contains(name)).map(Into::into).collect() }
    }

    pub fn includes(&self, name: &str, features: &[String], source: &Source) -> bool {
        let unsupported = |feature: &String| {
            self.proposals.contains(feature) || UNSUPPORTED_FEATURES.iter().any(|stem| feature.starts_with(stem))
        };
        // A few tests make a second realm without declaring the feature.
        !(UNSUPPORTED_FOLDERS.iter().any(|folder| name.starts_with(folder))
            || features.iter().any(unsupported)
            || source.text.contains("$262.createRealm("))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn proposals_are_out_but_for_the_legacy_statics() {
        let scope =
            Scope::new("## Proposed\n# Note\ndecorators # x\nlegacy-regexp\n## Standard language features\nlet");
        let source = Source { path: "a.js".into(), text: String::new() };
        let includes = |feature: &str| scope.includes("language/a.js", &[feature.into()], &source);
        assert_eq!(["let", "legacy-regexp", "decorators", "Atomics.pause"].map(includes), [true, true, false, false]);
    }
}
