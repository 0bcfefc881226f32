//! The command under a filter of system calls, such as a service manager or a container sets.

use std::mem::offset_of;
use std::os::unix::process::CommandExt;

use libc::{BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JMP, BPF_K, BPF_LD, BPF_RET, BPF_W, seccomp_data, sock_filter};
use libc::{MAP_ANONYMOUS, PROT_EXEC, PROT_WRITE, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO, SECCOMP_RET_KILL_PROCESS};

use crate::Project;

/// Gives work to every thread of the engine: the compiler, the marker, the loaders and the watchdog.
const MAIN: &str = r#"
    import { step } from "./step.js";
    import { pattern } from "./pattern.js";
    const kept = [];
    let sum = 0;
    for (let i = 0; i < 150000; i++) kept.push([i, { i }]), sum = step(sum, i);
    for (let i = 0; i < 5000; i++) sum += pattern.exec(`item ${i}`)[1].length;
    await new Promise(resolve => setTimeout(resolve, 1));
    console.log(sum, kept.length);"#;
const EXPECTED: &str = "468884 150000\n";

/// A system call, and the bits that must all be set in its third and fourth arguments for the rule to apply.
type Rule = (libc::c_long, [libc::c_int; 2]);

fn filter(rules: &[Rule], verdict: u32) -> Vec<sock_filter> {
    let step = |code: u32, k: u32, jf: u8| sock_filter { code: code as u16, jt: 0, jf, k };
    let mut program = Vec::new();
    for &(call, [third, fourth]) in rules {
        let argument = |index: usize| offset_of!(seccomp_data, args) + 8 * index;
        let tests = [
            (offset_of!(seccomp_data, nr), -1, call as i32),
            (argument(2), third, third),
            (argument(3), fourth, fourth),
        ];
        for ((offset, mask, wanted), to_next_rule) in tests.into_iter().zip([7, 4, 1]) {
            program.push(step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0));
            program.push(step(BPF_ALU | BPF_AND | BPF_K, mask as u32, 0));
            program.push(step(BPF_JMP | BPF_JEQ | BPF_K, wanted as u32, to_next_rule));
        }
        program.push(step(BPF_RET | BPF_K, verdict, 0));
    }
    program.push(step(BPF_RET | BPF_K, SECCOMP_RET_ALLOW, 0));
    program
}

/// Gives what the command prints, and its errors and statistics.
fn run_confined(rules: &[Rule], verdict: u32, arguments: &[&str]) -> (String, String) {
    let project = Project::with(&[
        ("main.js", MAIN.as_bytes()),
        ("step.js", b"export const step = (sum, i) => sum + i % 7"),
        ("pattern.js", br"export const pattern = /\w+ (\d+)/"),
    ]);
    let (mut command, mut program) = (project.command(), filter(rules, verdict));
    let confine = move || {
        let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
        // SAFETY: the arguments are those of prctl(2), and the filter outlives the call.
        let failed = unsafe {
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0
                || libc::prctl(libc::PR_SET_SECCOMP, libc::SECCOMP_MODE_FILTER, &raw const program) != 0
        };
        if failed { Err(std::io::Error::last_os_error()) } else { Ok(()) }
    };
    // SAFETY: the closure only makes system calls.
    let output = unsafe { command.pre_exec(confine) }.args(arguments).output().unwrap();
    let [printed, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (printed, format!("{errors}[{}]", output.status))
}

fn is_optimized(rules: &[Rule], verdict: u32, jit: &str) -> bool {
    let (printed, errors) = run_confined(rules, verdict, &[jit, "--stats", "--time-limit=600s", "main.js"]);
    assert!(
        printed == EXPECTED && errors.ends_with("[exit status: 0]") && !errors.contains("panic"),
        "{printed}{errors}"
    );
    errors.lines().find_map(|line| line.strip_prefix("optimized functions: ")).expect("there are statistics") != "0"
}

/// Memory that becomes executable other than by loading a library.
const NEW_CODE: &[Rule] = &[(libc::SYS_mprotect, [PROT_EXEC, 0]), (libc::SYS_mmap, [PROT_EXEC, MAP_ANONYMOUS])];
const THREADS: &[Rule] = &[(libc::SYS_clone, [0, 0]), (libc::SYS_clone3, [0, 0])];
const REFUSE: u32 = SECCOMP_RET_ERRNO | libc::EPERM as u32;

#[test]
fn no_memory_is_writable_and_executable_at_once() {
    let both =
        [libc::SYS_mmap, libc::SYS_mprotect, libc::SYS_pkey_mprotect].map(|call| (call, [PROT_WRITE | PROT_EXEC, 0]));
    // Nor may a second mapping of the same pages stand in for that.
    let rules = [&both[..], &[(libc::SYS_mmap, [0, libc::MAP_SHARED])]].concat();
    assert!(is_optimized(&rules, SECCOMP_RET_KILL_PROCESS, "--jit=eager"));
}

#[test]
fn without_its_jit_the_engine_asks_for_no_executable_memory() {
    assert!(!is_optimized(NEW_CODE, SECCOMP_RET_KILL_PROCESS, "--jit=off"));
    let (_, errors) = run_confined(NEW_CODE, SECCOMP_RET_KILL_PROCESS, &["--jit=eager", "main.js"]);
    assert!(errors.contains("SIGSYS"), "the filter lets compiled code through: {errors}");
}

#[test]
fn scripts_are_interpreted_where_executable_memory_or_threads_are_refused() {
    for rules in [NEW_CODE, THREADS] {
        assert!(!is_optimized(rules, REFUSE, "--jit=auto"));
        assert!(!is_optimized(rules, REFUSE, "--jit=eager"));
    }
}

#[test]
fn limits_hold_where_threads_are_refused() {
    let (_, errors) = run_confined(THREADS, REFUSE, &["--time-limit=20ms", "-e", "for (;;);"]);
    assert!(errors.contains("time limit") && !errors.contains("panic"), "{errors}");
    let recursion = "try { (function deeper() { [0].sort.call([1, 2], deeper) })() } catch (error) { error.name }";
    assert_eq!(run_confined(THREADS, REFUSE, &["-p", recursion]).0, "RangeError\n");
}
