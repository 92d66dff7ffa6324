//! What a header shows of the secrets that open its file.

use serde_json::{Value, json};
use taes_file::sealed::{Addressee, Hashing, Lock, addressees};

/// A slot for programs and for people. A key gets no fingerprint: that would tell which files share it.
pub fn describe_slot((lock, body): (Lock, &[u8])) -> (Value, String) {
    match lock {
        Lock::Key => (json!({ "secret": "key" }), "secret:  key\n".into()),
        Lock::Password(Hashing { cost, salt }) => {
            let memory = cost.memory_kib();
            let passes = cost.passes();
            let lanes = cost.lanes();
            let salt = base16ct::lower::encode_string(&salt);
            let hash =
                json!({ "memory_kib": memory, "passes": passes, "lanes": lanes, "salt": salt });
            let text = format!(
                "secret:  password\nhash:    Argon2id, {memory} KiB, {passes} passes, {lanes} lanes\nsalt:    {salt}\n"
            );
            (json!({ "secret": "password", "argon2id": hash }), text)
        }
        Lock::Age => {
            let each = addressees(body)
                .into_iter()
                .map(|Addressee { kind, fingerprint }| {
                    let known_as = fingerprint
                        .as_ref()
                        .map(|start| format!(", {start}…"))
                        .unwrap_or_default();
                    (
                        json!({ "type": kind, "fingerprint": fingerprint }),
                        format!("secret:  identity of a public key ({kind}{known_as})\n"),
                    )
                });
            let (recipients, text): (Vec<_>, String) = each.unzip();
            (
                json!({ "secret": "identity", "recipients": recipients }),
                text,
            )
        }
    }
}
