//! Limits on memory are kept: those of `--memory`, of `ulimit` and of a control group.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};

use crate::helpers::{Run, Scratch, large_table};

/// The peak resident bytes of `impute`, taken when it has written its table and waits for its mask to be read.
fn peak_bytes(scratch: &Scratch, args: &[&str]) -> u64 {
    let mut command = scratch.command(&["impute", "-m", "row-mean", "--mask", "-"]);
    let mut child = command.args(args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    child.stdout.as_mut().unwrap().read_exact(&mut [0; 10]).unwrap();
    let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    1024 * peak.trim_end_matches("kB").trim().parse::<u64>().unwrap()
}

#[test]
fn workbooks_are_written_and_read_within_the_limit() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(30_000, 40));
    // The first run leaves the gaps for the second.
    let created = peak_bytes(&scratch, &["in.tsv", "-o", "gapped.xlsx", "--memory", "50MB", "--max-missing", "0"]);
    let patched = peak_bytes(&scratch, &["gapped.xlsx", "-o", "filled.xlsx", "--memory", "50MB"]);
    assert!(created.max(patched) < 50_000_000, "{created} and {patched} bytes");
    scratch.run(&["impute", "filled.xlsx", "-o", "out.tsv"]).ok().says(&["30000 features", "no gaps"]);
}

fn under_ulimit(scratch: &Scratch, limit: &str, call: &str) -> Run {
    Run::of(&mut scratch.shell(&format!(r#"ulimit {limit}; exec "$0" {call}"#)))
}

#[test]
fn under_ulimit_a_small_run_works_at_any_thread_count() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(500, 6));
    // How much `auto` reserves for its matrix products depends on the processor's caches.
    for (method, limit) in [("row-mean", "-v 200000"), ("auto", "-v 4000000")] {
        let expected = scratch.run(&["impute", "in.tsv", "-m", method]).ok().stdout;
        for threads in [1, 4, 1024] {
            let run = under_ulimit(&scratch, limit, &format!("impute in.tsv -m {method} --threads {threads}"));
            assert_eq!(run.ok().stdout, expected);
        }
    }
}

#[test]
fn under_ulimit_a_large_run_is_refused() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(60_000, 60));
    for limit in ["-v 200000", "-d 200000"] {
        under_ulimit(&scratch, limit, "impute in.tsv -m knn -o out.tsv").fails(1, &["needs about", "ulimit leaves"]);
    }
    // `compare` makes no plan, and finds out on the way.
    let run = under_ulimit(&scratch, "-v 200000", "compare in.tsv --methods bpca --json out.json");
    run.fails(1, &["more memory than ulimit leaves"]);
    assert_eq!(scratch.files(), ["in.tsv"]);
}

#[test]
fn the_limit_of_a_group_above_the_process_counts() {
    let scratch = Scratch::new();
    scratch.write("in.tsv", large_table(60_000, 6)).write("membership", "0::/job/task\n");
    scratch.write("mounts", "30 25 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n");
    fs::create_dir_all(scratch.path("groups/job/task")).unwrap();
    scratch.write("groups/cgroup.controllers", "memory\n");
    for (group, limit) in [("job", "40000000"), ("job/task", "max")] {
        scratch.write(&format!("groups/{group}/memory.max"), limit);
        scratch.write(&format!("groups/{group}/memory.current"), "1000000");
        scratch.write(&format!("groups/{group}/memory.stat"), "anon 1000000\n");
    }
    // These files stand in for the kernel's, in a mount namespace that only this call sees.
    let with_mock_groups = |call: &str| {
        let script = format!(
            "mount --bind groups /sys/fs/cgroup && mount --bind membership /proc/$$/cgroup \
             && mount --bind mounts /proc/$$/mountinfo && {call}"
        );
        let mut command = Command::new("unshare");
        command.args(["-rm", "sh", "-c", &script, env!("CARGO_BIN_EXE_genefill")]).current_dir(scratch.path(""));
        command
    };
    if !with_mock_groups("true").status().is_ok_and(|status| status.success()) {
        eprintln!("skipped: this system allows no mount namespace");
        return;
    }
    Run::of(&mut with_mock_groups(r#"exec "$0" impute in.tsv -m knn"#))
        .fails(1, &["needs about", "the job or container has 39.0 MB"]);
}
