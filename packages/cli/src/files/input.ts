// The YAML and JSON files that commands are given.
import type { SourceObject } from "@trimtab/crd/finding";
import { crdsIn, InputError, LARGEST_INPUT_BYTES, readObjects, type SourceCrd } from "@trimtab/crd/input";
import { Failure, UsageError } from "../failure.ts";
import { tell } from "../terminal/output.ts";
import { nameOf, readBytes } from "./bytes.ts";

// Reading more than this takes a second or so.
const LONG_BYTES = 4 * 2 ** 20;

/** A file and its objects. `file` is the name to show. */
export interface Input<TObject = SourceObject> {
  readonly file: string;
  readonly objects: readonly TObject[];
}

/** A file holds what cannot be read. */
export class InputFailure extends Failure {
  readonly file: string;
  override readonly cause: InputError;

  constructor(file: string, cause: InputError) {
    const place = [file, cause.line, cause.column].filter((part) => part !== undefined).join(":");
    super(`${place}: ${cause.message}.`);
    this.file = file;
    this.cause = cause;
  }
}

/** The objects in a file, or on standard input for `-`. */
export async function readInput(path: string): Promise<Input> {
  if (path === "-" && process.stdin.readableEnded) throw new UsageError("Only one of the files can be -.");
  if (path === "-" && process.stdin.isTTY) tell(["Reading standard input. End it with Ctrl-D."]);
  const file = nameOf(path);
  const bytes = await readBytes(path, LARGEST_INPUT_BYTES);
  if (bytes.length > LONG_BYTES && process.stderr.isTTY) tell([`Reading ${file}…`]);
  return { file, objects: inFile(file, () => readObjects(bytes)) };
}

/** The CRDs in a file, which must hold one at least. Its other objects are passed over. */
export async function readCrds(path: string): Promise<Input<SourceCrd>> {
  const { file, objects } = await readInput(path);
  const crds = inFile(file, () => crdsIn(objects));
  if (crds.length > 0) return { file, objects: crds };
  const kinds = new Set(objects.flatMap(({ value }) => (typeof value.kind === "string" ? value.kind : [])));
  const found = kinds.size > 0 ? `, only ${[...kinds].slice(0, 5).join(", ").slice(0, 200)}` : "";
  throw new InputFailure(file, new InputError(`It holds no CustomResourceDefinition${found}`, undefined));
}

/** Does some work on a file's objects, and blames the file for an `InputError`. */
export function inFile<T>(file: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputFailure(file, error) : error;
  }
}
