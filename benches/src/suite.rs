//! The suites, and how each case becomes one classic script that needs only `console.log` and `performance.now`.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use serde::Serialize;

use crate::engine::{self, Engine, excerpt};
use crate::workspace::{self, read};

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Suite {
    /// Property access
    Properties,
    /// The 15 programs of Octane 2
    Octane,
    /// npm libraries doing a real job from a cold start
    Libraries,
    /// Further npm packages, run as the libraries are
    Packages,
    /// Everyday operations, each on a small and a large input
    Everyday,
    /// Patterns of allocation and survival, for the collector
    Allocation,
}

/// Each Octane program, with the files that it loads after `base.js`.
const OCTANE: [(&str, &[&str]); 15] = [
    ("richards", &["richards"]),
    ("deltablue", &["deltablue"]),
    ("crypto", &["crypto"]),
    ("raytrace", &["raytrace"]),
    ("earley-boyer", &["earley-boyer"]),
    ("regexp", &["regexp"]),
    ("splay", &["splay"]),
    ("navier-stokes", &["navier-stokes"]),
    ("pdfjs", &["pdfjs"]),
    ("mandreel", &["mandreel"]),
    ("gameboy", &["gbemu-part1", "gbemu-part2"]),
    ("code-load", &["code-load"]),
    ("box2d", &["box2d"]),
    ("zlib", &["zlib", "zlib-data"]),
    ("typescript", &["typescript", "typescript-input", "typescript-compiler"]),
];

pub const SIZES: [&str; 2] = ["small", "large"];

/// How to make a case's script.
enum Recipe {
    /// Join these files under a line of settings. The script times itself.
    Join { settings: String, files: Vec<PathBuf> },
    /// Bundle this module with its imports. The harness times the whole process.
    Bundle(PathBuf),
}

pub struct Case {
    pub name: String,
    pub script: PathBuf,
    /// Node's output, for a script that does not check itself.
    expected: Option<String>,
}

impl Suite {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no suite is hidden").get_name().to_owned()
    }

    pub fn unit(self) -> &'static str {
        match self {
            Suite::Properties | Suite::Everyday | Suite::Allocation => "items/s",
            Suite::Octane => "score",
            Suite::Libraries | Suite::Packages => "runs/s",
        }
    }

    /// Writes the scripts of the cases that match `filters`. `quick` scripts check their results and time nothing.
    pub fn prepare(self, filters: &[String], quick: bool) -> Result<Vec<Case>> {
        let mut recipes = self.recipes(quick)?;
        recipes.retain(|(name, _)| filters.is_empty() || filters.iter().any(|filter| name.contains(filter)));
        ensure!(!recipes.is_empty(), "no case of {} matches {}", self.name(), filters.join(" or "));
        let folder = workspace::output().join(self.name() + if quick { "-quick" } else { "" });
        fs::create_dir_all(&folder)?;
        recipes.into_iter().map(|(name, recipe)| recipe.make(name, &folder)).collect()
    }

    fn recipes(self, quick: bool) -> Result<Vec<(String, Recipe)>> {
        let driver = |file| workspace::sources().join("drivers").join(file);
        let join = |settings: &str, files| Recipe::Join { settings: format!("var QUICK = {quick}{settings};"), files };
        let measured = |settings: &str, file: &Path| join(settings, vec![driver("measure.js"), file.to_owned()]);
        Ok(match self {
            Suite::Properties | Suite::Allocation => {
                self.files()?.into_iter().map(|(name, file)| (name, measured("", &file))).collect()
            }
            Suite::Everyday => {
                let sized = |(name, file): (String, PathBuf)| {
                    SIZES.map(|size| (format!("{name}-{size}"), measured(&format!(", SIZE = {size:?}"), &file)))
                };
                self.files()?.into_iter().flat_map(sized).collect()
            }
            Suite::Octane => {
                let folder = workspace::npm_packages()?.join("benchmark-octane/lib/octane");
                let program = |(name, parts): (&str, &[&str])| {
                    let parts = ["base"].iter().chain(parts).map(|part| folder.join(format!("{part}.js")));
                    (name.to_owned(), join("", parts.chain([driver("octane.js")]).collect()))
                };
                OCTANE.map(program).into()
            }
            Suite::Libraries | Suite::Packages => {
                self.files()?.into_iter().map(|(name, file)| (name, Recipe::Bundle(file))).collect()
            }
        })
    }

    /// The `.js` files in the suite's folder, by name.
    fn files(self) -> Result<Vec<(String, PathBuf)>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(workspace::sources().join(self.name()))? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".js") {
                files.push((name.to_owned(), entry.path()));
            }
        }
        files.sort();
        Ok(files)
    }
}

impl Recipe {
    fn make(self, name: String, folder: &Path) -> Result<Case> {
        let script = folder.join(format!("{name}.js"));
        let expected = match self {
            Recipe::Join { settings, files } => {
                let texts = [Ok(settings)].into_iter().chain(files.iter().map(|file| read(file)));
                fs::write(&script, texts.collect::<Result<Vec<_>>>()?.join("\n"))?;
                None
            }
            Recipe::Bundle(entry) => {
                fs::write(&script, bundle(&entry)?)?;
                let expected = engine::reference_output(&script)?;
                fs::write(script.with_extension("expected"), &expected)?;
                Some(expected)
            }
        };
        Ok(Case { name, script, expected })
    }
}

/// `process` is hidden so that a library takes the same paths on Node as on every other engine.
fn bundle(entry: &Path) -> Result<String> {
    let packages = workspace::npm_packages()?;
    let mut esbuild = workspace::command(packages.join(".bin/esbuild"));
    esbuild.arg(entry).args(["--bundle", "--format=iife", "--platform=browser", "--log-level=error"]);
    esbuild.args(["--define:process=undefined", "--define:process.env.NODE_ENV=\"production\""]);
    workspace::run_tool(esbuild.env("NODE_PATH", &packages).current_dir(workspace::root()))
}

impl Case {
    /// Runs a quick script, and returns how long it took.
    pub fn check(&self, engine: &Engine) -> Result<Duration> {
        let (output, elapsed) = engine.run(&self.script)?;
        compare_output(&output, self.expected.as_deref().unwrap_or("ok\n"))?;
        Ok(elapsed)
    }

    /// Runs the case once. A higher score is faster.
    pub fn score(&self, engine: &Engine) -> Result<f64> {
        if self.expected.is_some() {
            return Ok(self.check(engine)?.as_secs_f64().recip());
        }
        let (output, _) = engine.run(&self.script)?;
        printed_score(&output).with_context(|| format!("no score in the output: {}", excerpt(&output)))
    }
}

fn printed_score(output: &str) -> Option<f64> {
    let score: f64 = output.lines().find_map(|line| line.strip_prefix("score: "))?.parse().ok()?;
    (score.is_finite() && score > 0.0).then_some(score)
}

fn compare_output(actual: &str, expected: &str) -> Result<()> {
    if actual == expected {
        return Ok(());
    }
    let same = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
    let line = |text: &str| text.lines().nth(same).map_or("the end".into(), |line| format!("`{}`", excerpt(line)));
    bail!("line {} of the output: expected {}, got {}", same + 1, line(expected), line(actual))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_positive_finite_score_counts() {
        assert_eq!(printed_score("noise\nscore: 1.5e3\n"), Some(1500.0));
        for output in ["", "score: NaN", "score: Infinity", "score: 0"] {
            assert_eq!(printed_score(output), None);
        }
    }

    #[test]
    fn a_mismatch_names_its_first_line() {
        let message = |actual| compare_output(actual, "a\nb\n").unwrap_err().to_string();
        assert_eq!(message("a\nc\n"), "line 2 of the output: expected `b`, got `c`");
        assert_eq!(message("a\n"), "line 2 of the output: expected `b`, got the end");
    }
}
