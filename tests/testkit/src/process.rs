//! Tests that need a process of their own, to set its environment or its driver.

use std::process::Command;
use std::{env, thread};

const MARKER: &str = "GLASS_TEST_CHILD";

/// Runs the current test again in a new process with `variables` set, and runs `body` there. A test
/// may call it several times, with different variables.
#[track_caller]
pub fn in_child_process(variables: &[(&str, &str)], body: impl FnOnce()) {
    let (case, done) = (format!("{variables:?}"), "the child's body ran");
    if let Ok(wanted) = env::var(MARKER) {
        if wanted == case {
            body();
            println!("{done}");
        }
        return;
    }
    let current = thread::current();
    let test = current.name().expect("a test's thread has its name");
    let output = Command::new(env::current_exe().unwrap())
        .args([test, "--exact", "--nocapture", "--include-ignored"])
        .env(MARKER, &case)
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
    assert!(
        output.status.success() && out.contains(done),
        "with {case}:\n{out}\n{err}"
    );
}
