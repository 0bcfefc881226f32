//! Runs jobs in a child copy of this executable. A child serves job after job, so there is no process for each test;
//! it is replaced only after a panic, a crash or a time-out, any of which fails the one job that it was running.

use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{self, Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;
use std::{env, panic, thread};

use anyhow::{Context, Result, anyhow, bail};

use crate::host;
use crate::job::{Job, Outcome};

const CHILD_VARIABLE: &str = "WINDLASS_TEST_WORKER";
/// Sets replies apart from anything else that the engine prints.
const REPLY_MARK: &str = "\u{1}reply ";
const SLICES: u32 = 100;

/// An outcome, or the message of a panic.
type Reply = Result<Outcome, String>;

/// Call this first in `main`. In a child it serves jobs and never returns.
pub fn serve_if_child() {
    if env::var_os(CHILD_VARIABLE).is_none() {
        return;
    }
    // A hook also sees the panics that cannot be caught: those on other threads and those under compiled frames.
    panic::set_hook(Box::new(|panic| {
        send(&Err(panic.to_string()));
        process::exit(101);
    }));
    for line in io::stdin().lines().map_while(Result::ok) {
        send(&Ok(host::run(&serde_json::from_str(&line).expect("the parent sends jobs"))));
    }
    process::exit(0);
}

fn send(reply: &Reply) {
    println!("{REPLY_MARK}{}", serde_json::to_string(reply).expect("a reply is plain data"));
}

pub struct Worker {
    command: Command,
    time_limit: Duration,
    child: Option<Connection>,
}

impl Worker {
    pub fn new(time_limit: Duration) -> Self {
        let mut command = Command::new(env::current_exe().expect("the running executable has a path"));
        command.env(CHILD_VARIABLE, "1");
        Worker { command, time_limit, child: None }
    }

    /// A worker that runs classic scripts in Node 22.8 or later, each job in a fresh context and whatever its mode.
    pub fn node(program: &Path, time_limit: Duration) -> Self {
        let mut command = Command::new(program);
        // Jobs are short, and the reference should be V8's plainest tiers.
        command.args([
            "--no-turbofan",
            "--no-maglev",
            "--single-threaded",
            "-e",
            include_str!("node_worker.js"),
            REPLY_MARK,
        ]);
        Worker { command, time_limit, child: None }
    }

    /// Fails if the engine panicked, crashed or ran out of time.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        let mut child = self.child.take().map_or_else(|| Connection::open(&mut self.command), Ok)?;
        let outcome = child.ask(job, self.time_limit)?;
        self.child = Some(child);
        Ok(outcome)
    }
}

struct Connection {
    process: Child,
    jobs: ChildStdin,
    replies: Receiver<String>,
}

impl Connection {
    fn open(command: &mut Command) -> Result<Self> {
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot run {}", command.get_program().display()))?;
        let jobs = process.stdin.take().expect("stdin is piped");
        let output = BufReader::new(process.stdout.take().expect("stdout is piped"));
        let (sender, replies) = mpsc::channel();
        thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                match line.split_once(REPLY_MARK) {
                    Some((_, reply)) => _ = sender.send(reply.to_owned()),
                    None => eprintln!("{line}"),
                }
            }
        });
        Ok(Connection { process, jobs, replies })
    }

    fn ask(&mut self, job: &Job, time_limit: Duration) -> Result<Outcome> {
        // A write fails only if the child is dead, and then its exit status says more.
        _ = self.jobs.write_all((serde_json::to_string(job)? + "\n").as_bytes());
        // A run that is suspended, for however long, loses only one of these slices.
        for _ in 0..SLICES {
            match self.replies.recv_timeout(time_limit / SLICES) {
                Ok(reply) => return serde_json::from_str::<Reply>(&reply)?.map_err(|panic| anyhow!(panic)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => bail!("crashed ({})", self.process.wait()?),
            }
        }
        bail!("timed out after {time_limit:?}")
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::job::Mode;

    /// A worker whose child is a shell script that acts on a word in each job.
    fn shell_worker(time_limit: Duration) -> impl FnMut(&str) -> String {
        let script = format!(
            r#"served=0; while read -r job; do served=$((served + 1)); case $job in
                *crash*) exit 7;;
                *hang*) read -r job;;
                *panic*) echo '{REPLY_MARK}{{"Err":"panicked"}}';;
                *) echo '{REPLY_MARK}{{"Ok":{{"output":["job '$served'"]}}}}';;
            esac; done"#
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script]);
        let mut worker = Worker { command, time_limit, child: None };
        move |text| {
            let job = Job::script(Mode::default(), &[], text.into());
            worker.run(&job).map_or_else(|error| error.to_string(), |outcome| outcome.output.concat())
        }
    }

    #[test]
    fn a_child_is_reused_until_it_fails() {
        let results = ["a", "b", "crash", "c", "panic", "d"].map(shell_worker(Duration::from_secs(600)));
        assert_eq!(results, ["job 1", "job 2", "crashed (exit status: 7)", "job 1", "panicked", "job 1"]);
    }

    #[test]
    fn a_silent_child_is_given_up() {
        assert_eq!(shell_worker(Duration::from_millis(1))("hang"), "timed out after 1ms");
    }
}
