//! A run on a file or a folder must either succeed with the right files, or fail with the old ones and nothing else.

use std::fs;
use std::io::Read;

use taes_file::sealed::{Reader, Secret};

use super::*;

/// If one of these fails, the data may not be on disk.
const VITAL: [&str; 2] = ["write", "fsync"];

/// Rust's library gives up where Linux never fails: in closing a folder, and in seeding a hash table. The files must be
/// right even then.
const RUSTS_OWN_PANICS: [&str; 2] = ["during closedir", "failed to generate random data"];

#[derive(Clone, Debug, PartialEq)]
enum Content {
    Plain(String),
    Sealed(String),
}

use Content::*;

type Files = BTreeMap<String, Content>;

/// A call, and the files in the folder `w` before and after it.
struct Case {
    call: &'static str,
    before: Files,
    after: Files,
}

fn case(call: &'static str, before: &[(&str, Content)], written: &[(&str, Content)]) -> Case {
    let files = |list: &[(&str, Content)]| {
        Vec::from_iter(
            list.iter()
                .map(|(name, content)| (name.to_string(), content.clone())),
        )
    };
    Case {
        call,
        before: Files::from_iter(files(before)),
        after: Files::from_iter([files(before), files(written)].concat()),
    }
}

fn file_cases() -> Vec<Case> {
    let (plain, sealed, old) = (
        || Plain("new".into()),
        || Sealed("new".into()),
        || Plain("old".into()),
    );
    vec![
        case("decrypt w/s -o w/p", &[("s", sealed())], &[("p", plain())]),
        case(
            "decrypt w/s -o w/p --force",
            &[("s", sealed()), ("p", old())],
            &[("p", plain())],
        ),
        case(
            "encrypt w/f -o w/f --force",
            &[("f", plain())],
            &[("f", sealed())],
        ),
    ]
}

/// Enough files to be flushed together: one is up to date, one is replaced, and two have names that could clash.
fn folder_case() -> Case {
    let names = ["a", "A", "b", "c", "d", "sub/e"];
    let mut case = case(
        "decrypt w/in -o w/out --force",
        &[("out/b", Plain("b".into())), ("out/c", Plain("old".into()))],
        &[],
    );
    for name in names {
        case.before
            .insert(format!("in/{name}.taes"), Sealed(name.into()));
        case.after
            .insert(format!("in/{name}.taes"), Sealed(name.into()));
        case.after.insert(format!("out/{name}"), Plain(name.into()));
    }
    case
}

struct Bench<'a> {
    sandbox: &'a Sandbox,
    case: Case,
    secret: Secret,
}

impl Bench<'_> {
    fn is_folder(&self) -> bool {
        self.case.call.contains("w/in")
    }

    fn reset(&self) {
        for entry in fs::read_dir(self.sandbox.path("w")).unwrap() {
            let path = entry.unwrap().path();
            fs::remove_file(&path)
                .or_else(|_| fs::remove_dir_all(&path))
                .unwrap();
        }
        for (name, content) in &self.case.before {
            let bytes = match content {
                Plain(text) => text.clone().into_bytes(),
                Sealed(text) => {
                    let mut writer =
                        taes_file::sealed::Writer::new(Vec::new(), &self.secret).unwrap();
                    std::io::Write::write_all(&mut writer, text.as_bytes()).unwrap();
                    writer.finish().unwrap()
                }
            };
            self.sandbox.write(format!("w/{name}"), bytes);
        }
    }

    /// The files in `w`.
    fn files(&self) -> Files {
        let root = self.sandbox.path("w");
        let entries = walkdir::WalkDir::new(&root).into_iter().map(Result::unwrap);
        let describe = |entry: walkdir::DirEntry| {
            let (bytes, mut text) = (fs::read(entry.path()).unwrap(), String::new());
            let content = match Reader::new(&bytes[..], &self.secret)
                .and_then(|mut reader| reader.read_to_string(&mut text))
            {
                Ok(_) => Sealed(text),
                Err(_) => Plain(String::from_utf8_lossy(&bytes).into()),
            };
            let name = entry.path().strip_prefix(&root).unwrap().to_str().unwrap();
            (name.to_owned(), content)
        };
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(describe)
            .collect()
    }

    /// Runs the call from its first state, and returns the run and its trace.
    fn run(&self, injection: Option<&str>) -> (Run, String) {
        self.reset();
        traced(self.sandbox, self.case.call, injection)
    }

    fn calls(&self) -> Vec<(String, usize)> {
        let (run, trace) = self.run(None);
        run.ok();
        assert_eq!(self.files(), self.case.after);
        calls_in(&trace)
    }

    /// Whether each file is as it was or as it should become, and none is missing or extra.
    fn is_between(&self, files: &Files) -> bool {
        let Case { before, after, .. } = &self.case;
        let mut names = files.keys().chain(after.keys());
        names.all(|name| [before.get(name), after.get(name)].contains(&files.get(name)))
    }

    fn fail(&self, call: &str, how: &str) {
        let injection = format!("{call}:{how}");
        let (run, trace) = self.run(Some(&injection));
        let (mut files, is_folder) = (self.files(), self.is_folder());
        // Some faults leave no way to remove a hidden file. An empty one gives nothing away.
        files.retain(|name, content| !name.contains(".taes-") || *content != Plain(String::new()));
        let context = format!(
            "{}, {injection}: {:?} {}{files:?}",
            self.case.call, run.status, run.stderr
        );
        assert!(trace.contains("(INJECTED)"), "{context}");
        let is_excused = RUSTS_OWN_PANICS
            .iter()
            .any(|panic| run.stderr.contains(panic));
        assert!(!run.stderr.contains("panicked") || is_excused, "{context}");
        let is_right = match run.status {
            Some(0) => files == self.case.after && !(VITAL.contains(&call) && how.contains("EIO")),
            // A folder's files succeed or fail one by one. A mount cannot take a rename back, and the message says so.
            _ if is_folder || run.stderr.contains("the new file is in place") => {
                self.is_between(&files)
            }
            _ => files == self.case.before,
        };
        assert!(is_right, "{context}");
    }

    fn signal(&self, call: &str, number: usize, signal: &str) {
        let injection = format!("{call}:signal={signal}:when={number}");
        let (_, trace) = self.run(Some(&injection));
        assert!(trace.contains(&format!("SIG{signal}")), "{injection}");
        if signal == "KILL" {
            let next = if self.is_folder() {
                self.case.call
            } else {
                "decrypt key --bare -o w/next"
            };
            let _ = self.sandbox.taes(&format!("{next} --key-file key"));
        }
        let files = self.files();
        assert!(
            self.is_between(&files),
            "{}, {injection}: {files:?}",
            self.case.call
        );
    }
}

fn try_everything(sandbox: &Sandbox, cases: Vec<Case>) {
    for case in cases {
        let bench = Bench {
            sandbox,
            case,
            secret: Secret::key(&hex(KEY)).unwrap(),
        };
        let calls = bench.calls();
        assert!(
            calls.iter().any(|(call, _)| call.contains("sync")),
            "{calls:?}"
        );
        for (call, number) in &calls {
            bench.fail(call, &format!("error=EIO:when={number}"));
            bench.fail(call, &format!("error=EIO:when={number}+"));
            bench.fail(call, &format!("error=EPERM:when={number}"));
            bench.signal(call, *number, "HUP");
            bench.signal(call, *number, "KILL");
        }
        println!("{}: {} calls", bench.case.call, calls.len());
    }
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_file_on_a_local_disk() {
    with_folder(false, |sandbox| try_everything(sandbox, file_cases()));
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_file_on_a_mount() {
    with_folder(true, |sandbox| try_everything(sandbox, file_cases()));
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_folder_on_a_local_disk() {
    with_folder(false, |sandbox| {
        try_everything(sandbox, vec![folder_case()])
    });
}

#[test]
#[ignore = "takes a while, and needs strace"]
fn a_folder_on_a_mount() {
    with_folder(true, |sandbox| try_everything(sandbox, vec![folder_case()]));
}
