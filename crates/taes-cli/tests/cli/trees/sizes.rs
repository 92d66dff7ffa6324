//! Long paths, many patterns and many paths.

use super::*;

#[test]
fn paths_may_be_longer_than_the_system_takes_in_one_call() {
    let name = "n".repeat(200);
    let down =
        format!("for n in $(seq 30); do mkdir -p {name} && cd -P {name} 2>/dev/null || exit; done");
    for_each_kind(
        &format!("mkdir in && echo top >in/top && cd in && {down} && echo deep >f && echo gone >g"),
        |sandbox, back_up| {
            sandbox.taes(back_up).ok();
            sandbox.sh(&format!("cd in && {down} && rm g")).ok();
            sandbox
                .taes(&format!("{back_up} --delete"))
                .ends(0, "2 already up to date, 1 deleted")
                .ok();
            sandbox.sh("taes keygen -o new && taes rekey b --key-file key --new-key-file new && mv new key").ok();
            sandbox.taes("verify b --key-file key").ok();
            sandbox.taes(RESTORE).ok();
            sandbox
                .sh(&format!("cd out && {down} && cat *"))
                .gives("deep\n");
        },
    );
}

#[test]
fn thirty_thousand_wildcards_and_plain_braces_mean_what_they_say() {
    let script = "mkdir -p in/app 'in/{{app}}' && touch in/app/f 'in/{{app}}/f' in/build-29999.o in/build-30001.o \
                  && seq -f 'build-%.0f.*' 30000 >patterns";
    for_each_kind(script, |sandbox, back_up| {
        sandbox
            .taes(&format!(
                "{back_up} --exclude-from patterns --exclude {{{{app}}}}/"
            ))
            .ok();
        assert_eq!(backed_up(sandbox), "app/f build-30001.o");
    });
}

#[test]
fn many_folders_need_few_descriptors() {
    let script = "for n in $(seq 300); do mkdir -p in/$n/a/b/c && echo $n >in/$n/a/b/c/f; done";
    for_each_kind(script, |sandbox, back_up| {
        let again = format!("taes {back_up} --delete && taes {RESTORE} --threads 8");
        sandbox.sh(&format!("ulimit -n 64 && {again} && {again} && taes verify b --key-file key && diff -r in out")).ok();
    });
}
