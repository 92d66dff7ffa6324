//! What `--salvage` keeps of a damaged sealed file, and what `verify` says is lost.

use serde_json::{Value, json};

use crate::common::*;

const PLAIN: usize = 16 << 10;
const SEALED: usize = PLAIN + 16;
const FRONT: usize = 64;

/// Salvages and verifies `file`, by name and through a pipe. Each must report these losses.
fn salvage(sandbox: &Sandbox, file: &[u8], lost: &Value) -> Vec<u8> {
    sandbox.write("damaged", file);
    for input in ["damaged", "-"] {
        for call in ["verify", "decrypt --salvage -o out -f"] {
            let run = sandbox
                .pipe(&format!("{call} {input} --key-file key --json"), file)
                .ends(1, "");
            let report: Value = serde_json::from_slice(&run.stdout).unwrap();
            assert_eq!(
                (&report["lost"], &report["error"]["kind"]),
                (lost, &json!("damaged")),
                "{call} {input}"
            );
        }
    }
    let kept = sandbox
        .taes("decrypt damaged --salvage --key-file key")
        .ends(1, "")
        .stdout;
    assert!(kept == sandbox.read("out"));
    kept
}

fn sealed(sandbox: &Sandbox, length: usize, options: &str) -> Vec<u8> {
    sandbox
        .pipe(&format!("encrypt --key-file key {options}"), data(length))
        .ok()
}

#[test]
fn a_file_that_is_cut_gives_all_its_whole_chunks() {
    let sandbox = Sandbox::new();
    let file = sealed(&sandbox, 100_000, "");
    let lost = json!([{ "offset": 3 * PLAIN, "length": null }]);
    let armored = sealed(&sandbox, 100_000, "--armor");
    for cut in [
        &file[..50_000],
        &file[..FRONT + 3 * SEALED],
        &file[..FRONT + 3 * SEALED + 5],
        &armored[..68_000],
    ] {
        assert!(salvage(&sandbox, cut, &lost) == data(100_000)[..3 * PLAIN]);
    }
    sandbox
        .pipe("verify - --key-file key", &file[..50_000])
        .fails(1, "byte 49152 to the end");
    let _ = sandbox
        .pipe("decrypt --key-file key", &file[..50_000])
        .ends(1, "--salvage");
}

#[test]
fn any_damage_costs_just_its_chunks() {
    let sandbox = Sandbox::new();
    let (chunks, length) = (150, 150 * PLAIN + 77);
    let file = sealed(&sandbox, length, "");
    for seed in 0..4 {
        let is_hit = Vec::from_iter(
            data(chunks + seed)
                .into_iter()
                .take(chunks)
                .map(|byte| byte < [10, 30, 128, 250][seed]),
        );
        let (mut damaged, mut expected, mut lost, mut start) =
            (file.clone(), data(length), Vec::new(), 0);
        for run in is_hit.chunk_by(bool::eq) {
            let end = start + run.len();
            if run[0] {
                (start..end).for_each(|number| {
                    damaged[FRONT + number * SEALED + number * 997 % SEALED] ^= 1
                });
                expected[start * PLAIN..end * PLAIN].fill(0);
                lost.push(json!({ "offset": start * PLAIN, "length": run.len() * PLAIN }));
            }
            start = end;
        }
        assert!(salvage(&sandbox, &damaged, &lost.into()) == expected);
    }
}

#[test]
fn a_moved_chunk_is_lost_and_added_bytes_cost_nothing() {
    let sandbox = Sandbox::new();
    let (mut file, mut expected) = (sealed(&sandbox, 40_000, ""), data(40_000));
    for added in [vec![b'\n'], vec![0; 3 * SEALED]] {
        assert!(salvage(&sandbox, &[&file[..], &added].concat(), &json!([])) == expected);
    }
    file.copy_within(FRONT..FRONT + SEALED, FRONT + SEALED);
    expected[PLAIN..2 * PLAIN].fill(0);
    assert!(
        salvage(
            &sandbox,
            &file,
            &json!([{ "offset": PLAIN, "length": PLAIN }])
        ) == expected
    );
}

#[test]
fn a_sound_file_succeeds_and_nothing_else_is_put_at_risk() {
    let sandbox = Sandbox::new();
    for length in [0, PLAIN, 20_000] {
        sandbox
            .pipe(
                "decrypt --salvage --key-file key",
                sealed(&sandbox, length, ""),
            )
            .gives(data(length));
    }
    sandbox.write("cut", &sealed(&sandbox, 100, "")[..100]);
    assert!(
        !sandbox
            .taes("decrypt cut --key-file key")
            .ends(1, "cut short")
            .stderr
            .contains("--salvage")
    );
    sandbox.write("good", "good");
    sandbox
        .taes("decrypt cut --salvage --key-file key -o good -f")
        .fails(1, "byte 0 to the end");
    assert_eq!(sandbox.read("good"), b"good");
    sandbox
        .taes("decrypt cut --salvage --key-file key -o cut -f")
        .fails(2, "is also the input");
    sandbox
        .taes("decrypt . --salvage --key-file key -o ../out")
        .fails(2, "--salvage");
}

#[test]
fn a_plain_decryption_gives_a_pipe_every_chunk_before_the_damage() {
    let sandbox = Sandbox::new();
    let length = 100 * PLAIN + 77;
    let (file, plaintext) = (sealed(&sandbox, length, ""), data(length));
    for number in [0, 3, 7, 8, 9, 85, 100] {
        let start = FRONT + number * SEALED;
        let mut changed = file.clone();
        changed[start + 20] ^= 1;
        for damaged in [
            &changed[..],
            &file[..start],
            &file[..start + 5],
            &file[..start + 50],
        ] {
            sandbox.write("damaged", damaged);
            for input in ["damaged", "-"] {
                let run = sandbox
                    .pipe(&format!("decrypt {input} --key-file key"), damaged)
                    .ends(1, "");
                assert!(
                    run.stdout == plaintext[..number * PLAIN],
                    "{number} {input}"
                );
            }
        }
    }
}
