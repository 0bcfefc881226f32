//! The ways to run a program, all of which must agree.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use process_control::{ChildExt, Control};

/// The first is the reference, since it has the least machinery. `N` stands for an interval that the seed picks.
const WINDLASS_MODES: [&str; 7] = [
    "--jit=off --no-caches",
    "--jit=off",
    "--jit=auto",
    "--jit=eager",
    "--jit=eager --deopt-every=N",
    "--jit=off --gc-stress=N",
    "--jit=eager --gc-stress=N",
];
const INTERVALS: [u32; 5] = [7, 23, 61, 199, 1009];
/// Node would otherwise wrap the file in a function, and its globals would become locals.
const NODE_CLASSIC: &str = "vm.runInThisContext(fs.readFileSync(process.argv[1], 'utf8'))";

pub struct Mode {
    program: PathBuf,
    arguments: Vec<String>,
}

pub fn for_seed(seed: u64, windlass: &Path, node: Option<&Path>) -> Vec<Mode> {
    let interval = INTERVALS[(seed % INTERVALS.len() as u64) as usize].to_string();
    let own = WINDLASS_MODES.map(|flags| Mode {
        program: windlass.into(),
        arguments: flags.split(' ').chain(["--stats"]).map(|flag| flag.replace('N', &interval)).collect(),
    });
    let peer = node.map(|node| Mode { program: node.into(), arguments: vec!["-e".into(), NODE_CLASSIC.into()] });
    own.into_iter().chain(peer).collect()
}

impl Mode {
    pub fn run(&self, file: &Path, time_limit: Duration) -> Result<Run> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(file).stdout(Stdio::piped()).stderr(Stdio::piped());
        let child = command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        let Some(output) = child.controlled_with_output().time_limit(time_limit).terminate_for_timeout().wait()? else {
            return Ok(Run { end: End::TimedOut, optimized_functions: 0 });
        };
        let errors = String::from_utf8_lossy(&output.stderr);
        let count = errors.lines().find_map(|line| line.strip_prefix("optimized functions: ")?.parse().ok());
        let end = if output.status.success() {
            End::Printed(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            End::Failed(format!("{}: {}", output.status, errors.trim().lines().take(2).collect::<Vec<_>>().join(" ")))
        };
        Ok(Run { end, optimized_functions: count.unwrap_or(0) })
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.program.display(), self.arguments.join(" "))
    }
}

pub struct Run {
    end: End,
    pub optimized_functions: u32,
}

enum End {
    Printed(String),
    Failed(String),
    TimedOut,
}

impl Run {
    pub fn timed_out(&self) -> bool {
        matches!(self.end, End::TimedOut)
    }

    /// What is wrong with this run. Programs catch their exceptions, so to fail is a fault even if all modes do.
    pub fn fault(&self, reference: &Run) -> Option<String> {
        match (&self.end, &reference.end) {
            (End::TimedOut, _) => Some("timed out".into()),
            (End::Failed(reason), _) => Some(reason.clone()),
            (End::Printed(actual), End::Printed(expected)) if actual != expected => {
                let same = actual.lines().zip(expected.lines()).take_while(|(a, b)| a == b).count();
                let [actual, expected] = [actual, expected].map(|text| text.lines().nth(same).unwrap_or("nothing"));
                Some(format!("line {} is `{actual}`, not `{expected}`", same + 1))
            }
            (End::Printed(_), _) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_or_a_shared_failure_is_a_fault() {
        let ends = [End::Printed("a\nb".into()), End::Printed("a\nc".into()), End::Failed("crashed".into())];
        let [good, other, failed] = ends.map(|end| Run { end, optimized_functions: 0 });
        assert_eq!(good.fault(&good), None);
        assert_eq!(other.fault(&good).as_deref(), Some("line 2 is `c`, not `b`"));
        assert_eq!(failed.fault(&failed).as_deref(), Some("crashed"));
    }
}
