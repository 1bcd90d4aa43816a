// What is to be replayed: the options checked, the record opened and the controller found.
import { readFile, stat } from "node:fs/promises";
import type { Controller, Kind, Operator } from "@trimtab/core";
import { kindId } from "@trimtab/core/client";
import { isJsonObject, valueAt } from "@trimtab/core/json";
import { type ControllerDefinition, definitionOf } from "@trimtab/core/replay";
import {
  LARGEST_RECORD_BYTES,
  loadRecord,
  printable,
  type RunRecord,
  type Snapshot,
} from "@trimtab/protocol";
import { checkOptions, type ReplayOptions } from "./options.ts";

/** One object, and the code to run on it. */
export interface Source {
  readonly record: RunRecord | undefined;
  readonly subject: Snapshot;
  readonly definition: ControllerDefinition;
  readonly handler: RunRecord["handler"];
}

/** Throws for options that make no sense, and for a record that is not this operator's. */
export async function sourceOf(code: Operator | Controller, options: ReplayOptions): Promise<Source> {
  if (!isJsonObject(code) || !("controllers" in code || "handlers" in code)) {
    throw new TypeError("replay takes what createOperator or defineController returned. Check the import.");
  }
  checkOptions(options);
  const definitions = ("controllers" in code ? (code as Operator).controllers : [code]).map(definitionOf);
  if (options.object) {
    const {
      kind,
      bodies: [subject = {}],
    } = options.object;
    const handler = valueAt(subject, ["metadata", "deletionTimestamp"]) ? "finalize" : "reconcile";
    return { record: undefined, subject, handler, definition: controllerOf(definitions, kind) };
  }
  const isPath = typeof options.record === "string" || options.record instanceof URL;
  const record = isPath ? await open(options.record) : options.record;
  checkRecord(record);
  const { object, controller } = record.run;
  return {
    record,
    subject: record.object,
    handler: record.handler,
    definition: controllerOf(definitions, object, controller),
  };
}

function checkRecord(record: RunRecord): void {
  if (!isJsonObject(record?.run) || !Array.isArray(record.reads)) {
    throw new TypeError("replay's record is the path of a saved record, or the record of a run-ended event.");
  }
  if (record.handler !== "reconcile" && record.handler !== "finalize") {
    throw new Error("The record is of a handler that this Trimtab does not know. Upgrade Trimtab.");
  }
  if (
    ["name", "uid", "resourceVersion"].some(
      (field) => typeof valueAt(record.object, ["metadata", field]) !== "string",
    )
  ) {
    throw new Error("The record's object lacks its name, uid or resourceVersion. Save the run again.");
  }
}

async function open(path: string | URL): Promise<RunRecord> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error("It is not a file.");
    if (file.size > LARGEST_RECORD_BYTES)
      throw new Error("It is larger than 32 MiB, the limit for a record.");
    return loadRecord(await readFile(path));
  } catch (error) {
    throw new Error(`Cannot replay ${String(path)}. ${(error as Error).message}`, { cause: error });
  }
}

function controllerOf(
  definitions: readonly ControllerDefinition[],
  kind: Pick<Kind, "apiVersion" | "kind">,
  name?: string,
): ControllerDefinition {
  const fitting = definitions.filter((definition) => kindId(definition.kind) === kindId(kind));
  const found = fitting.length === 1 ? fitting[0] : fitting.find((definition) => definition.name === name);
  if (found) return found;
  const wanted = printable(`${kind.kind} (${kind.apiVersion})`);
  const known = definitions.map(({ kind: own }) => `${own.kind} (${own.apiVersion})`).join(", ");
  throw new TypeError(
    fitting.length > 1
      ? `Several controllers reconcile ${wanted}. Give replay one of them in place of the operator.`
      : `The object is a ${wanted}, and the code given to replay reconciles only ${known}.`,
  );
}
