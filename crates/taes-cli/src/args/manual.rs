//! Shell completions and the manual page, both made from the definition of the options.

use std::collections::BTreeSet;
use std::io::{self, Write};

use clap::{Arg, Command, ValueHint};
use clap_complete::Shell;
use clap_mangen::Man;

pub fn completions(mut cli: Command, shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut cli, "taes", &mut script);
    match shell {
        Shell::Bash => with_file_names(&cli, &String::from_utf8_lossy(&script)).into(),
        _ => script,
    }
}

/// Puts a function that completes file names in front of the generated one for bash.
fn with_file_names(cli: &Command, generated: &str) -> String {
    let is_file = |option: &Arg| option.get_value_hint() == ValueHint::AnyPath;
    let mut take_files = BTreeSet::new();
    let mut take_words = BTreeSet::new();

    for command in cli.get_subcommands() {
        if command.get_arguments().any(is_file) {
            take_files.insert(command.get_name());
        }
        let with_words = command
            .get_opts()
            .filter(|option| !option.get_possible_values().is_empty());
        take_words.extend(
            with_words
                .filter_map(Arg::get_long)
                .map(|name| format!("--{name}")),
        );
    }
    let front = include_str!("completion.bash")
        .replace("@TAKE_FILES@", &Vec::from_iter(take_files).join(" "))
        .replace("@TAKE_WORDS@", &Vec::from_iter(take_words).join(" "));
    generated.replacen("_taes()", "_taes_words()", 1) + &front
}

/// One page for all the commands. The generator would write a page for each.
pub fn page(cli: Command) -> io::Result<Vec<u8>> {
    let mut command = cli.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    render_subcommands(&command, &mut page)?;
    let examples = command.get_after_help().unwrap_or_default().to_string();
    writeln!(
        page,
        ".SH NOTES\n.nf\n{}\n.fi",
        examples.replace('-', "\\-")
    )?;
    Ok(page)
}

fn render_subcommands(parent: &Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands() {
        let man = Man::new(command.clone());
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        let title = command.get_bin_name().unwrap_or_default().to_uppercase();
        let subsections = String::from_utf8_lossy(&sections).replace(".SH ", ".SS ");
        write!(page, ".SH \"{title}\"\n{subsections}")?;
        render_subcommands(command, page)?;
    }
    Ok(())
}
