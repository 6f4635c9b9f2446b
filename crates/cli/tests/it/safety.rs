//! Whatever stops a run, earlier files stay whole.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};

use crate::helpers::{Run, Scratch, large_table};

const EARLIER: &str = "the result of an earlier run";

fn prepared() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(40_000, 6)).write("out.tsv", EARLIER);
    scratch
}

/// A run that has written its table beside `out.tsv`, and now waits for its mask to be read.
fn stalled_in_the_write(scratch: &Scratch) -> Child {
    stalled_after(scratch, "")
}

/// The same, once the shell has run `setup`.
fn stalled_after(scratch: &Scratch, setup: &str) -> Child {
    let mut command = scratch.shell(&format!(r#"{setup} exec "$0" impute in.tsv -m row-mean -o out.tsv --mask -"#));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    child
}

#[test]
fn a_kill_during_the_write_leaves_the_old_file() {
    let scratch = prepared();
    let mut child = stalled_in_the_write(&scratch);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.read("out.tsv"), EARLIER);
}

fn send(signal: &str, child: &Child) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap().success());
}

#[test]
fn an_interrupt_also_removes_the_unfinished_file() {
    for signal in ["TERM", "HUP"] {
        let scratch = prepared();
        // The tests themselves may run under `nohup`.
        // SAFETY: no other test depends on this process's handling of the signal.
        unsafe { libc::signal(libc::SIGHUP, libc::SIG_DFL) };
        let mut child = stalled_in_the_write(&scratch);
        assert_eq!(scratch.files().len(), 3);
        send(signal, &child);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(scratch.read("out.tsv"), EARLIER);
        assert_eq!(scratch.files(), ["in.tsv", "out.tsv"]);
    }
}

#[test]
fn a_hang_up_that_was_ignored_at_the_start_stays_ignored() {
    let scratch = prepared();
    let child = stalled_after(&scratch, r#"trap "" HUP;"#);
    send("HUP", &child);
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(0));
    assert_ne!(scratch.read("out.tsv"), EARLIER);
}

#[test]
fn a_closed_pipe_is_no_error_in_any_format() {
    let scratch = prepared();
    let with_closed_pipe = |args: &[&str]| {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = scratch.command(&["impute", "-q", "-m", "row-mean"]);
        assert_eq!(Run::of(command.args(args).stdout(writer)).ok().stderr, "", "{args:?}");
    };
    for format in ["tsv", "parquet", "arrow", "xlsx"] {
        let converted = format!("converted.{format}");
        with_closed_pipe(&["in.tsv", "--output-format", format]);
        with_closed_pipe(&["in.tsv", "-o", &converted, "--summary", "-"]);
        with_closed_pipe(&[&converted]);
    }
}

#[test]
fn no_output_overwrites_an_input_under_another_name() {
    let scratch = Scratch::new();
    let table = large_table(50, 4);
    scratch.write("in.tsv", &table).write("other.tsv", &table);
    fs::hard_link(scratch.path("in.tsv"), scratch.path("link.tsv")).unwrap();
    let calls = [
        "impute - --mask in.tsv < in.tsv",
        "impute - --mask link.tsv < in.tsv",
        "impute in.tsv --summary link.tsv",
        "impute - -o in.tsv --output-format csv < in.tsv",
        "impute other.tsv --reference - -o in.tsv < in.tsv",
        "impute in.tsv >> in.tsv",
        "inspect - --json in.tsv < in.tsv",
        "compare - --report in.tsv < in.tsv",
        "score - --truth other.tsv --gapped other.tsv --json in.tsv < in.tsv",
    ];
    for call in calls {
        Run::of(&mut scratch.shell(&format!(r#""$0" {call}"#))).fails(2, &["is an input"]);
        assert_eq!(scratch.read("in.tsv"), table, "{call}");
    }
    Run::of(&mut scratch.shell(r#""$0" impute - -o in.tsv < in.tsv"#)).ok();
    assert!(!scratch.read("in.tsv").contains("NA"));
    assert_eq!(scratch.files(), ["in.tsv", "link.tsv", "other.tsv"]);
}

#[test]
fn a_closed_pipe_is_no_error_and_the_other_outputs_are_written() {
    let scratch = prepared();
    let mut child = stalled_in_the_write(&scratch);
    drop(child.stdout.take());
    assert_eq!(child.wait().unwrap().code(), Some(0));
    assert_eq!(scratch.read("out.tsv").lines().filter(|line| !line.contains("NA")).count(), 40_001);
}

#[test]
fn a_write_that_fails_midway_leaves_the_old_file() {
    let scratch = prepared();
    // A limit on file size fails the write as a full disk does.
    let script = r#"trap "" XFSZ; ulimit -f 100; exec "$0" impute in.tsv -m row-mean -o out.tsv"#;
    Run::of(&mut scratch.shell(script)).fails(1, &["out.tsv: "]);
    assert_eq!(scratch.read("out.tsv"), EARLIER);
    assert_eq!(scratch.files(), ["in.tsv", "out.tsv"]);
}

#[test]
#[cfg(target_os = "linux")]
fn no_output_is_replaced_if_a_later_one_meets_a_full_disk() {
    let scratch = prepared();
    let mut command = scratch.command(&["impute", "in.tsv", "-m", "row-mean", "-o", "out.tsv", "--mask", "-"]);
    Run::of(command.stdout(File::options().write(true).open("/dev/full").unwrap()))
        .fails(1, &["standard output: No space"]);
    assert_eq!(scratch.read("out.tsv"), EARLIER);
}

#[test]
fn the_output_may_be_the_input_and_keeps_its_link_and_permissions() {
    let scratch = Scratch::new();
    scratch.write("in.csv", "id,a,b\ng,1,\nh,2,3\n");
    fs::set_permissions(scratch.path("in.csv"), Permissions::from_mode(0o640)).unwrap();
    symlink("in.csv", scratch.path("link.csv")).unwrap();
    scratch.run(&["impute", "in.csv", "-m", "row-mean", "-o", "link.csv"]).ok();
    assert_eq!(scratch.read("in.csv"), "id,a,b\ng,1,1\nh,2,3\n");
    assert!(scratch.path("link.csv").is_symlink());
    assert_eq!(fs::metadata(scratch.path("in.csv")).unwrap().permissions().mode() & 0o777, 0o640);
}
