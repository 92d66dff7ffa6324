use super::case::{Case, Task};
use super::openssl::{Code, OpenSsl};
use super::results::{Results, Row, Times};
use super::who::{Who, is_hardware};
use super::*;
use clap::Parser;
use serde_json::Value;
use taes::{Backend, Direction};

#[derive(Parser)]
struct Call {
    #[command(flatten)]
    args: Args,
}

fn plan(options: &str) -> Result<Plan, Error> {
    let words = ["speed"].into_iter().chain(options.split(' '));
    Plan::new(&Call::try_parse_from(words).map_err(Error::usage)?.args)
}

fn has_openssl() -> bool {
    let found = OpenSsl::load(None, Code::Default).is_ok();
    if !found {
        assert!(
            std::env::var_os("TAES_NO_SKIPS").is_none(),
            "CI needs libcrypto"
        );
        taes_terminal::note("SKIPPED: the comparison with OpenSSL needs libcrypto");
    }
    found
}

/// `measure` fails unless OpenSSL gives our bytes, so this is also a differential test.
#[test]
fn every_task_runs_on_every_backend_and_agrees_with_openssl() {
    let results = timer::measure(
        &plan("--backend all --bytes 16,83,160 --iterations 2").unwrap(),
        true,
    )
    .unwrap();
    // Ten modes both ways and CMAC, less XTS-192 and partial blocks of ECB and CBC; two set-ups.
    let cases = (21 * 3 - 2) * 3 - 4 * 3 + 2 * 3;
    assert_eq!(results.ours().count(), cases * Backend::available().count());
    let with_openssl = has_openssl();
    for (row, backend) in results.ours() {
        let (case, times) = (row.case, row.times);
        assert!(times.count == 2 && times.min <= times.mean && times.mean <= times.max);
        let has_limit = is_hardware(backend) && !case.task.is_setup();
        assert_eq!(results.find(case, Who::Limit(backend)).is_some(), has_limit);
        let has_rival = with_openssl && case.counterpart().is_some();
        assert_eq!(results.openssl(case, backend).is_some(), has_rival);
    }
}

#[test]
fn a_missing_library_leaves_our_own_rows() {
    let rows = plan("--mode taes --bits 128 --backend bitsliced --openssl no-such-library")
        .unwrap()
        .rows;
    assert_eq!(
        rows.iter().map(|row| row.1.label()).collect::<Vec<_>>(),
        ["taes bitsliced"; 2]
    );
}

#[test]
fn the_sweep_runs_from_a_block_to_a_gibibyte() {
    let rows = plan("--sweep").unwrap().rows;
    let sizes = plan::unique(rows.iter().map(|row| row.0.bytes));
    assert_eq!((sizes[0], sizes[13], sizes.len()), (16, 1 << 30, 14));
}

#[test]
fn impossible_requests_are_wrong_calls() {
    for (options, cause) in [
        ("--mode xts --bits 192", "no 192-bit form"),
        ("--mode taes --bytes 15", "whole block"),
        ("--mode ctr,cbc --bytes 20", "multiple of 16"),
        ("--mode xts --bytes 16777217", "data unit"),
        ("--mode hctr2 --bytes 15", "whole block"),
        ("--bytes 0", "from 1 to 1G"),
        ("--bytes 2G", "from 1 to 1G"),
        ("--bytes 99999999999999G", "from 1 to 1G"),
        ("--bits 64", "128, 192 or 256"),
        ("--iterations 0", "not in 1.."),
        ("--backend quantum", "backend"),
        ("--plot speed.pdf", ".svg or .png"),
        ("--plot no/such/folder.svg", "folder"),
    ] {
        let error = plan(options).err().expect(options);
        assert!(
            error.kind() == taes_terminal::Kind::Usage && error.to_string().contains(cause),
            "{options}: {error}"
        );
    }
}

#[test]
fn the_limit_is_given_the_rounds_that_the_mode_needs() {
    let case = |task, bits| Case {
        task,
        bits,
        direction: Direction::Decrypt,
        bytes: 4096,
    };
    assert_eq!(case(Task::Taes, 128).block_rounds(), 2560);
    assert_eq!(case(Task::Cfb8, 256).block_rounds(), 4096 * 14);
    assert_eq!(case(Task::Cbc, 128).cipher_direction(), Direction::Decrypt);
    assert_eq!(case(Task::Ctr, 128).cipher_direction(), Direction::Encrypt);
}

#[test]
fn reports_derive_their_figures_from_the_times() {
    let who = Who::Taes(Backend::by_name("bitsliced").unwrap());
    let row = |(task, direction, best): (Task, Direction, f64)| {
        let mut times = Times::default();
        [best + 30.0, best, best + 60.0]
            .into_iter()
            .for_each(|time| times.add(time));
        Row {
            case: Case {
                task,
                bits: 192,
                direction,
                bytes: 4096,
            },
            who,
            times,
        }
    };
    let rows = [
        (Task::Taes, Direction::Encrypt, 512.0),
        (Task::Taes, Direction::Decrypt, 1024.0),
        (Task::Ecb, Direction::Encrypt, 256.0),
        (Task::Ecb, Direction::Decrypt, 256.0),
    ];
    let results = Results {
        rows: rows.map(row).into(),
    };

    let csv = report::csv(&results);
    assert_eq!(
        csv.lines().nth(1),
        Some("taes,taes,bitsliced,192,encrypt,4096,512.0,542.0,572.0,8.0,3")
    );
    let json: Value = serde_json::from_str(&report::json(&results)).unwrap();
    assert_eq!(
        (&json[1]["direction"], &json[1]["min_ns"]),
        (&"decrypt".into(), &1024.0.into())
    );
    let text = report::tables(&results)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ");
    assert!(
        text.contains("taes, taes bitsliced 4 KiB - 1536.0 -"),
        "{text}"
    );
    assert!(
        text.contains("Tweak against none, bitsliced 4 KiB - 0.50 0.25 -"),
        "{text}"
    );
}
