//! What to do with a file that is of another kind than was expected.

use taes_file::signature::{Family, Found};

use crate::failure::Failure;

/// What kind of file was found, and what to do with it.
pub fn describe(found: &Found) -> String {
    let remedy = match found.family {
        Family::Sealed => "it needs no --mode",
        Family::Recoded => "encrypt it again, and name the output by an option, as with `-o FILE`",
        Family::Openssl => "it needs a password and a standard --mode",
        Family::Luks => {
            "open it with `cryptsetup open`. Or cut off its header with `tail -c +$((OFFSET + 1))`, and give the rest and its \
             volume key to `--mode xts --plain64`: `cryptsetup luksDump` shows the offset and the --sector-size"
        }
        Family::Age => "open it with `age -d`",
        Family::OpenPgp => "open it with `gpg -d`",
        Family::Cms => "open it with `openssl cms -decrypt -inform PEM`",
        Family::Ansible => "open it with `ansible-vault decrypt`",
        Family::Fernet => "open it with the class `Fernet` of Python's `cryptography`",
        Family::Encrypted => "open it with that program",
        Family::Archive => "unpack it first",
        Family::Compressed => "decompress it first",
        Family::Document => "it is not encrypted as a whole",
        Family::LfsPointer => "fetch the file with `git lfs pull`",
        Family::WebPage => "if it was to be a download, that failed",
    };
    format!("{}; {remedy}", found.name)
}

pub fn failure(found: &Found) -> Failure {
    Failure::Explained(found.kind(), format!("it is {}", describe(found)))
}
