//! The system refuses a thread whose stack cannot be mapped, and the watchdog's has the default size.

use crate::Project;

#[test]
fn time_limits_and_timers_work_without_the_watchdog() {
    let run = |source: &str| {
        let project = Project::with(&[]);
        let mut command = project.command();
        command.env("RUST_MIN_STACK", (1u64 << 50).to_string()).args(["--time-limit", "1s", "-e", source]);
        let output = command.output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run("setTimeout(() => { console.log('late'); for (;;); }, 5)"), (Some(3), "late\n".into()));
    assert_eq!(run("setTimeout(() => {}, 1e6)"), (Some(3), String::new()));
}
