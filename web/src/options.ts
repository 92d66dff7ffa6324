interface Options {
  password?: string;
  /** 32 random bytes. */
  key?: Uint8Array;
  /** The contents of a file from `taes keygen`. */
  keyFile?: string | Uint8Array;
  /** Bytes that the file does not hold, such as its record's name, and without which it does not open. */
  context?: string | Uint8Array;
}

/** The file opens with any one of the secrets that are given. */
export interface SealOptions extends Options {
  /** Public keys of age or SSH, as a list or one to a line. */
  recipients?: string | string[];
  /** Hears that only some of the public keys are post-quantum. By default, the console does. */
  onWarning?: (message: string) => void;
}

/** One of the secrets that are given must fit. */
export interface OpenOptions extends Options {
  /** The contents of an age identity file, or an SSH private key. */
  identity?: string | Uint8Array;
  /** What unlocks the identity, if it is locked. */
  passphrase?: string;
}
