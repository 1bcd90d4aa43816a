/** A command could not do its job. The message names the cause, and each hint is a line of its own. */
export class Failure extends Error {
  readonly exitCode: number = 1;
  readonly hints: readonly string[];

  constructor(message: string, ...hints: string[]) {
    super(message);
    this.hints = hints;
  }
}

/** The command was used wrongly. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}
