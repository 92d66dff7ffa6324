//! Copies to another machine that are interrupted. `make test-faults` runs this.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use super::*;

struct Killed(Child);

impl Drop for Killed {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
#[ignore = "takes a while, and needs rclone"]
fn a_copy_by_sftp_that_is_interrupted_leaves_the_earlier_snapshots_whole() {
    if !have("rclone version") {
        return;
    }
    let (sandbox, mut random) = (Sandbox::new(), fastrand::Rng::with_seed(1));
    let rclone = |args: &str| {
        let mut command = sandbox.command("rclone");
        command
            .env("HOME", sandbox.path("home"))
            .env("RCLONE_CONFIG", "/dev/null")
            .env_remove("XDG_CACHE_HOME")
            .env_remove("SSH_AUTH_SOCK");
        command.args(args.split(' ')).stdin(Stdio::null());
        command
    };
    sandbox.sh("mkdir home far").ok();
    let serve = "serve sftp far --addr 127.0.0.1:0 --user me --pass secret --dir-cache-time 0";
    let mut server = Killed(rclone(serve).stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap())
        .lines()
        .map_while(Result::ok);
    let port = log
        .find_map(|line| {
            Some(
                line.split_once("listening on 127.0.0.1:")?
                    .1
                    .trim()
                    .to_owned(),
            )
        })
        .unwrap();
    std::thread::spawn(|| log.count());
    let password = run(&mut rclone("obscure secret"), b"").text();
    let copy = format!(
        "copy v :sftp,host=127.0.0.1,port={port},user=me,pass={}:v -q",
        password.trim()
    );

    let (mut arrived, mut interrupted) = (Vec::new(), 0);
    let count = || {
        walkdir::WalkDir::new(sandbox.path("far"))
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
            .count()
    };
    for night in 0..8 {
        sandbox.write(format!("in/{}", night % 3), data((6 << 20) + night));
        update(&sandbox, "").ok();
        if night % 4 == 3 {
            sandbox.taes(&format!("{PRUNE} --keep-last 1")).ok();
        }
        let before = count();
        let slow = Killed(rclone(&format!("{copy} --bwlimit 20M")).spawn().unwrap());
        let enough = before + random.usize(1..8);
        wait_until(|| count() >= enough);
        drop(slow);
        interrupted += usize::from(sandbox.taes("verify far/v --key-file key").status != Some(0));
        for (id, tree) in &arrived {
            sandbox
                .sh(&format!(
                    "rm -rf out && taes decrypt far/v -o out --key-file key --at {id}"
                ))
                .ok();
            assert_equal(
                &snapshot(&sandbox.path("out")),
                tree,
                &format!("night {night}"),
            );
        }
        run(&mut rclone(&copy), b"").ok();
        sandbox
            .taes("verify far/v --key-file key --against in")
            .ok();
        arrived.push((ids(&sandbox).pop().unwrap(), snapshot(&sandbox.path("in"))));
    }
    assert!(
        interrupted >= 3,
        "only {interrupted} copies were caught half-way"
    );
}
