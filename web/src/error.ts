/** What went wrong, by the names that the command's `--json` uses. */
export type Kind = "usage" | "read" | "wrong_format" | "wrong_secret" | "damaged" | "limit" | "other";

/** A failure. Its message may be reworded, but its kind keeps its meaning. */
export class TaesError extends Error {
  override readonly name = "TaesError";
  readonly kind: Kind;

  constructor(kind: Kind, message: string, options?: ErrorOptions) {
    super(message, options);
    this.kind = kind;
  }
}
