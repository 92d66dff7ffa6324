//! Shell completions and the manual page, both made from the definition of the options.

use std::io;

use clap::CommandFactory;
use clap_complete::Shell;
use clap_mangen::Man;

use crate::args::Cli;
use crate::error::{Error, Result, print};

pub fn completions(shell: Shell) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "taes", &mut script);
    print(script)
}

pub fn page() -> Result {
    print(render().map_err(|error| Error::about("the manual page", error))?)
}

/// One page for all the commands. The generator would write a page for each.
fn render() -> io::Result<String> {
    let mut command = Cli::command().disable_help_subcommand(true);
    command.build();
    let mut roff = Vec::new();
    let man = Man::new(command.clone());
    man.render_title(&mut roff)?;
    man.render_name_section(&mut roff)?;
    man.render_synopsis_section(&mut roff)?;
    let mut page = String::from_utf8_lossy(&roff).into_owned();

    for subcommand in command.get_subcommands() {
        let man = Man::new(subcommand.clone());
        let mut roff = Vec::new();
        man.render_synopsis_section(&mut roff)?;
        man.render_description_section(&mut roff)?;
        man.render_options_section(&mut roff)?;
        let body = String::from_utf8_lossy(&roff).replace(".SH ", ".SS ");
        page += &format!(
            ".SH \"TAES {}\"\n{body}",
            subcommand.get_name().to_uppercase()
        );
    }
    let examples = command
        .get_after_help()
        .unwrap_or_default()
        .to_string()
        .replace('-', "\\-");
    Ok(page + &format!(".SH NOTES\n.nf\n{examples}\n.fi\n"))
}
