import { Secret } from "../module/taes_web.js";
import { asBytes, checked, EMPTY } from "./bytes.js";
import { TaesError } from "./error.js";
import { lend } from "./module.js";
import { type OpenOptions, refuseUnknown, type SealOptions } from "./options.js";

const SHARED = ["password", "key", "keyFile", "context"];
const KNOWN = { seal: [...SHARED, "recipients", "onWarning"], open: [...SHARED, "identity", "passphrase"] };

/** Lends `work` the secrets in `options`, and their context. */
export function withSecret<T>(
  purpose: keyof typeof KNOWN,
  options: SealOptions & OpenOptions,
  work: (secret: Secret, context: Uint8Array) => Promise<T>,
): Promise<T> {
  refuseUnknown(options, KNOWN[purpose]);
  const { password, key, keyFile, recipients, identity, passphrase, context = EMPTY } = options;
  return lend(new Secret(), (secret) => {
    if (password !== undefined) asBytes(password, "password", secret.addPassword.bind(secret));
    if (key !== undefined) secret.addKey(checked(key, "key"));
    if (keyFile !== undefined) asBytes(keyFile, "key file", secret.addKeyFile.bind(secret));
    if (recipients !== undefined) secret.addRecipients(lines(recipients));
    if (identity !== undefined) asBytes(identity, "identity", secret.addIdentity.bind(secret));
    if (passphrase !== undefined) asBytes(passphrase, "passphrase", secret.addPassphrase.bind(secret));
    return work(
      secret,
      asBytes(context, "context", (bytes) => Uint8Array.from(bytes)),
    );
  });
}

function lines(recipients: unknown): string {
  const all: unknown[] = [recipients].flat();
  if (all.every((each) => typeof each === "string" && each.trim())) return all.join("\n");
  throw new TaesError("usage", "A public key is missing, or is not text. Give each as a string.");
}
