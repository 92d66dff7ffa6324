//! `taes speed`, `taes stat` and `taes trace`, as scripts see them.

mod trace_views;

use serde_json::{Value, json};

use crate::common::{KEY, KEY_128, Sandbox};

const BLOCK: &str = "00112233445566778899aabbccddeeff";

fn trace(options: &str) -> Value {
    Sandbox::new()
        .taes(&format!("trace --json {options}"))
        .json()
}

fn states(round: &Value) -> Vec<(&str, &str)> {
    let steps = round["steps"].as_array().unwrap().iter();
    steps
        .map(|step| {
            (
                step["step"].as_str().unwrap(),
                step["state"].as_str().unwrap(),
            )
        })
        .collect()
}

#[test]
fn trace_prints_the_worked_example_as_matrices() {
    let call =
        "trace --key 0f1571c947d9e8590cb7add6af7f6798 --block 11121314151617181920212223242526";
    let text = Sandbox::new().taes(call).text();
    let mut round = text
        .lines()
        .skip_while(|line| !line.starts_with("Round 1,"))
        .skip(1);
    let column = round.next().unwrap().find("MixColumns").unwrap();
    assert!(round.next().unwrap()[column..].starts_with("ab 6e d0 35"));
    assert!(text.ends_with("Output: 62cbdb80ed3e559f90176a311b93c250\n"));
    assert!(!text.contains("tweak"));
}

#[test]
fn trace_matches_fips_197_appendix_c_both_ways() {
    let forward = trace(&format!("--key {KEY_128} --block {BLOCK}"));
    let first_round = [
        ("sub_bytes", "63cab7040953d051cd60e0e7ba70e18c"),
        ("shift_rows", "6353e08c0960e104cd70b751bacad0e7"),
        ("mix_columns", "5f72641557f5bc92f7be3b291db9f91a"),
        ("add_round_key", "89d810e8855ace682d1843d8cb128fe4"),
    ];
    assert_eq!(states(&forward["rounds"][1]), first_round);
    assert_eq!(
        forward["round_keys"][10],
        "13111d7fe3944a17f307a78b4d2b30c5"
    );

    let back = trace(&format!(
        "--key {KEY_128} --block 69c4e0d86a7b0430d8cdb78070b4c55a --decrypt"
    ));
    let first_round = [
        ("inv_shift_rows", "7a9f102789d5f50b2beffd9f3dca4ea7"),
        ("inv_sub_bytes", "bd6e7c3df2b5779e0b61216e8b10b689"),
        ("add_round_key", "e9f74eec023020f61bf2ccf2353c21c7"),
        ("inv_mix_columns", "54d990a16ba09ab596bbf40ea111702f"),
    ];
    assert_eq!(states(&back["rounds"][1]), first_round);
    assert_eq!(back["output"], BLOCK);
    assert_eq!(back["round_keys"], forward["round_keys"]);
    assert_eq!(back["rounds"][0]["round_key"], forward["round_keys"][10]);

    let long = trace(&format!("--key {KEY} --block {BLOCK}"));
    assert_eq!(
        (&long["bits"], &long["output"]),
        (&json!(256), &json!("8ea2b7ca516745bfeafc49904b496089"))
    );
}

#[test]
fn trace_marks_where_the_tweak_enters() {
    let options =
        format!("--key 0x{KEY_128} --block {BLOCK} --tweak 01000000000000000000000000000000");
    let report = trace(&options);
    assert_eq!(report["output"], "d34b2732974b436c5bee6dc3b1274686");
    assert_eq!(report["round_keys"][5], "3daaa3e8a99f9deb50f3af57adf622aa");
    for round in report["rounds"].as_array().unwrap() {
        assert_eq!(round["tweak_enters"], round["round"] == 5);
    }
    let text = Sandbox::new().taes(&format!("trace {options}")).text();
    assert!(text.contains(
        "Round 5, key 3daaa3e8a99f9deb50f3af57adf622aa\n  * The tweak enters here: 3caaa3e8"
    ));
}

#[test]
fn stat_prints_csv_and_json_that_a_seed_reproduces() {
    let sandbox = Sandbox::new();
    let report = sandbox.taes("stat --keys 100 --seed 1 --json").json();
    assert_eq!(report["samples"], 25_500);
    assert!((report["mean"].as_f64().unwrap() - 64.0).abs() < 0.2);
    assert!((report["std_dev"].as_f64().unwrap() - 5.657).abs() < 0.1);
    assert!(report["chi_square_p"].as_f64().unwrap() > 0.001);

    let counts = report["histogram"].as_array().unwrap();
    assert_eq!(counts.len(), 129);
    let rows: String = counts
        .iter()
        .enumerate()
        .map(|(distance, count)| format!("{distance},{count}\n"))
        .collect();
    let run = sandbox.taes("stat --keys 100 --seed 1 --backend bitsliced");
    run.ends(0, "consistent with chance")
        .gives(format!("hamming_distance,count\n{rows}"));
    assert_ne!(
        sandbox.taes("stat --keys 100 --seed 2 --json").json()["histogram"],
        report["histogram"]
    );
}

#[test]
fn stat_flags_a_cipher_cut_short_and_finds_the_structure() {
    let sandbox = Sandbox::new();
    for call in [
        "stat --rounds 6 --keys 5",
        "stat avalanche --rounds 6 --keys 50",
        "stat diffusion --keys 5",
    ] {
        sandbox.taes(call).ends(0, "FLAGGED").ok();
    }
    let found = sandbox.taes("stat structure --keys 3 --json").json();
    for property in ["related_tweaks", "zero_sum_round_8", "overlap"] {
        assert_eq!(
            found["properties"][property],
            json!({ "taes": 3, "xts": 0, "hctr2": 0 })
        );
    }
}

#[test]
fn diffusion_follows_the_input_that_flip_names() {
    let sandbox = Sandbox::new();
    let run = |options: &str| sandbox.taes(&format!("stat diffusion --keys 2 --seed 1 {options}"));
    let usual = run("").ends(0, "under consecutive tweaks").text();
    assert!(usual.starts_with("round,mean_bits,mean_bytes,chi_square_p\n5,"));
    run("--flip tweak").gives(usual);
    for (input, samples) in [("plaintext", 2 * 128), ("key", 2 * 192)] {
        let report = run(&format!("--flip {input} --bits 192 --json")).json();
        assert_eq!(report["flip"], input);
        assert_eq!(report["samples"], samples);
        assert_eq!(report["rounds"][12]["round"], 12);
    }
}

#[test]
fn a_long_square_attack_tells_each_verdict_as_it_comes() {
    let call = "stat square --given 5 --secret-tweak --cipher aes4,taes --seed 1 --json";
    let run = Sandbox::new().taes(call).ends(0, "4-round AES: BROKEN");
    let stderr = run.stderr.clone();
    let key = &run.json()["ciphers"]["taes"]["drawn_key"];
    assert!(stderr.ends_with(&format!("T-AES: BROKEN: {}\n", key.as_str().unwrap())));
}

#[test]
fn square_breaks_taes_and_four_rounds_but_no_control() {
    let sandbox = Sandbox::new();
    let call = "stat square --given 5 --seed 1";
    let report = sandbox.taes(&format!("{call} --json")).json();
    for (name, broken) in [
        ("aes4", true),
        ("taes", true),
        ("xts", false),
        ("hctr2", false),
    ] {
        let cipher = &report["ciphers"][name];
        let key = broken.then_some(&cipher["drawn_key"]);
        assert_eq!(cipher["broken"], broken, "{name}");
        assert_eq!(cipher["found_key"], json!(key), "{name}");
    }

    // Neither the backend nor the choice of ciphers changes a row.
    let taes = &report["ciphers"]["taes"];
    let (guesses, key) = (&taes["guesses"], taes["drawn_key"].as_str().unwrap());
    let run = sandbox.taes(&format!("{call} --cipher taes --backend bitsliced"));
    run.ends(0, "5 of the last round key's 16 bytes")
        .gives(format!(
            "cipher,blocks,given_bytes,guesses,drawn_key,found_key,broken\n\
         taes,1536,5,{guesses},{key},{key},true\n"
        ));
}

#[test]
fn speed_reports_the_backend_that_the_environment_names() {
    let call = "TAES_BACKEND=table taes speed --json --mode ctr --bits 192 --bytes 1K --iterations 3 --openssl absent.so";
    let rows = Sandbox::new()
        .sh(call)
        .ends(0, "Going on without OpenSSL")
        .json();
    assert_eq!(rows.as_array().unwrap().len(), 2);
    for (row, direction) in rows.as_array().unwrap().iter().zip(["encrypt", "decrypt"]) {
        let fields = [
            "implementation",
            "mode",
            "backend",
            "bits",
            "direction",
            "bytes",
            "measurements",
        ];
        assert_eq!(
            json!(fields.map(|field| &row[field])),
            json!(["taes", "ctr", "table", 192, direction, 1024, 3])
        );
        assert!(
            ["min_ns", "mean_ns", "max_ns"]
                .map(|field| row[field].as_f64().unwrap())
                .is_sorted()
        );
    }
}

#[test]
fn every_picture_is_drawn_in_both_formats() {
    let sandbox = Sandbox::new();
    for (call, words) in [
        ("speed --mode taes,cmac --iterations 1", "GB/s to decrypt"),
        (
            "speed --mode ctr --bytes 16,17,1K --iterations 1",
            "buffer size",
        ),
        ("speed --mode key-setup --iterations 1", "key-setup 256"),
        ("stat --keys 1 --tweaks 2", "Binomial"),
        ("stat avalanche --keys 1 --flip key --bits 192", "key bit"),
        ("stat diffusion --keys 1", "end of round"),
        (
            "stat diffusion --keys 1 --flip key",
            "the key enters in round 0",
        ),
        ("stat structure --keys 1", "HCTR2, a control"),
        ("stat square --given 5", "given away"),
        (
            &format!("trace --key {KEY} --block {BLOCK} --decrypt"),
            "InvMixColumns",
        ),
        (
            &format!("trace compare --key {KEY} --block {BLOCK} --other-tweak {BLOCK}"),
            "A xor B",
        ),
    ] {
        sandbox
            .taes(&format!("{call} --force --plot picture.svg"))
            .ok();
        assert!(
            String::from_utf8(sandbox.read("picture.svg"))
                .unwrap()
                .contains(words),
            "{call}"
        );
        sandbox
            .taes(&format!("{call} --force --plot picture.PNG"))
            .ok();
        assert!(
            sandbox.read("picture.PNG").starts_with(b"\x89PNG"),
            "{call}"
        );
    }
    assert_eq!(sandbox.list("."), "key picture.PNG picture.svg");
}

#[test]
fn wrong_calls_exit_2_and_failures_exit_1() {
    let sandbox = Sandbox::new();
    for (call, cause) in [
        (
            &*format!("trace --key 0011 --block {BLOCK}"),
            "16, 24 or 32",
        ),
        (&format!("trace --key {KEY} --block 00"), "--block has 1"),
        (
            &format!("trace --key {KEY} --block {BLOCK} --tweak xyz"),
            "--tweak takes hex",
        ),
        ("stat --keys 0", "from 1"),
        ("stat --tweaks 1", "--tweaks"),
        ("stat --rounds 11", "from 1 to 10"),
        ("stat --keys 5 structure", "structure"),
        ("stat square --bits 192", "T-AES-192 has 6 after its tweak"),
        ("stat square --given 6", "from 0 to 5"),
        ("stat --backend quantum", "backend"),
        ("speed --mode xts --bits 192", "192"),
    ] {
        sandbox.taes(call).fails(2, cause);
    }
    sandbox.write("folder.svg/file", "");
    let _ = sandbox
        .taes("stat --keys 1 --force --plot folder.svg")
        .ends(1, "cannot write folder.svg");
    assert_eq!(sandbox.list("."), "folder.svg key");
}

#[test]
fn a_picture_replaces_nothing_without_force() {
    let sandbox = Sandbox::new();
    sandbox.write("photo.png", "mine");
    let trace = format!("trace --key {KEY} --block {BLOCK}");
    for call in ["speed", "stat", "stat avalanche", &trace] {
        sandbox
            .taes(&format!("{call} --plot photo.png"))
            .fails(1, "--force");
    }
    assert_eq!(sandbox.read("photo.png"), b"mine");
}

#[test]
fn the_command_and_the_lab_take_the_same_spellings() {
    let sandbox = Sandbox::new();
    let timed = |options: &str| {
        let call = format!("speed --mode ctr --iterations 1 --json {options}");
        sandbox.taes(&call).json()[0].take()
    };
    for (spellings, bytes) in [
        ("16 016 +16 16b 16B", 16),
        ("2k 2K 2kib 2KiB 2KIB", 2 << 10),
        ("1m 1M 1mib 1MiB", 1 << 20),
    ] {
        for size in spellings.split(' ') {
            assert_eq!(sandbox.taes(&format!("rand {size}")).ok().len(), bytes);
            assert_eq!(timed(&format!("--bits 128 --bytes {size}"))["bytes"], bytes);
        }
    }
    sandbox.taes("encrypt key --key-file key -o sealed").ok();
    for size in ["1g", "1G", "1GiB", "1t", "1T", "1TiB"] {
        let bytes = 1u64 << if size.contains(['g', 'G']) { 30 } else { 40 };
        sandbox
            .taes(&format!("decrypt sealed --key-file key --offset {size}"))
            .fails(1, &format!("the offset {bytes} is past the end"));
    }
    for (text, bits) in [("128", 128), ("0192", 192), ("+256", 256)] {
        let key = sandbox.taes(&format!("keygen --bits {text}")).text();
        assert_eq!(key.trim().len(), bits / 4);
        assert_eq!(timed(&format!("--bits {text}"))["bits"], bits);
        let stat = sandbox.taes(&format!("stat --keys 1 --json --bits {text}"));
        assert_eq!(stat.json()["bits"], bits);
    }
}

#[test]
fn a_closed_pipe_ends_a_report_quietly_and_keeps_its_picture() {
    let sandbox = Sandbox::new();
    let trace = format!("trace --key {KEY} --block {BLOCK}");
    for call in [
        "speed --mode ctr --iterations 1 --csv -q",
        "stat --keys 1",
        &trace,
    ] {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = sandbox.command(crate::common::TAES);
        command
            .args(call.split(' '))
            .args(["--plot", "picture.svg"]);
        let output = command.stdout(closed).output().unwrap();
        assert_eq!(
            (output.status.code(), output.stderr),
            (Some(141), vec![]),
            "{call}"
        );
        std::fs::remove_file(sandbox.path("picture.svg")).unwrap();
    }
}

/// `speed` fails unless OpenSSL gives our bytes. Only a process of one thread can choose OpenSSL's code.
#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn software_backends_meet_the_software_of_openssl() {
    if !crate::common::have("/sbin/ldconfig -p | grep -E 'libcrypto.so.[3-9]'") {
        return;
    }
    let call = "taes speed --backend bitsliced,table --bytes 16,83,160 --iterations 1 --json";
    let rows = Sandbox::new()
        .sh(&format!("unset OPENSSL_ia32cap; {call}"))
        .json();
    let rivals = rows
        .as_array()
        .unwrap()
        .iter()
        .filter(|row| row["implementation"] == "openssl");
    let codes: std::collections::BTreeSet<_> =
        rivals.map(|row| row["backend"].as_str().unwrap()).collect();
    assert_eq!(codes, ["no-aesni", "table"].into());
}
