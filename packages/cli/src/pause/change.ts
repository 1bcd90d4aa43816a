// What `trimtab pause` and `trimtab resume` share: they edit the annotation, and wait for an operator's answer.
import { setTimeout as sleep } from "node:timers/promises";
import type { Kind, KubeObject } from "@trimtab/core";
import { Client, refOf } from "@trimtab/core/client";
import { NO_REASON, pauseOf, setPause } from "@trimtab/core/pause";
import { describeObject } from "@trimtab/protocol/record";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { addClusterOptions, type ClusterOptions, openConnection, orFailure } from "../cluster/connect.ts";
import { Failure, UsageError } from "../failure.ts";
import { parseSpelling } from "../operator/spelling.ts";
import { print, styled } from "../terminal/output.ts";
import { isAcknowledged, type Signs, signsOf } from "./acknowledgement.ts";
import { servedKind } from "./served-kind.ts";

/** The options that {@link addObjectArguments} adds. */
export interface ChangeOptions extends ClusterOptions {
  readonly namespace?: string;
  readonly wait: number;
}

const POLL_INTERVAL = 200;

/** Lets a command's user name an object in a cluster. */
export function addObjectArguments(command: Command): Command {
  command
    .usage("KIND/NAME [options]")
    .argument("<KIND/NAME>", "the object, spelt as for kubectl")
    .argument("[NAME]", "the name, in the form KIND NAME")
    .option("-n, --namespace <namespace>", "its namespace, in place of the context's")
    .option(
      "--wait <seconds>",
      "how long to wait for an operator to acknowledge it, or 0",
      wholeNumber(0, 3600),
      10,
    );
  return addClusterOptions(command);
}

/** Gives the object that the words name this pause, or with `undefined` none. */
export async function changePause(
  words: readonly [string, string | undefined],
  pause: string | undefined,
  options: ChangeOptions,
): Promise<void> {
  const spelling = parseSpelling(...words);
  const { name } = spelling;
  if (name === undefined) throw new UsageError("Name both the kind and the object, as in website/hello.");
  const connection = await openConnection(options);
  const client = new Client(connection, { fieldManager: "trimtab", namespace: options.namespace });
  const cluster = connection.context ? `the context ${connection.context}` : connection.server;
  try {
    const kind = await orFailure(servedKind(connection, spelling.kind));
    const object = await orFailure(client.get(kind, name));
    if (!object) {
      const namespace = kind.scope === "Cluster" ? undefined : (options.namespace ?? connection.namespace);
      const hints =
        namespace && !options.namespace ? ["If it is in another namespace, give that with -n."] : [];
      throw new Failure(
        `${describeObject({ kind: kind.kind, namespace, name })} does not exist in ${cluster}.`,
        ...hints,
      );
    }
    await orFailure(change({ client, kind, object, cluster }, pause, options.wait));
  } finally {
    connection.close();
  }
}

interface Target {
  readonly client: Client;
  readonly kind: Kind;
  readonly object: KubeObject;
  readonly cluster: string;
}

async function change(target: Target, pause: string | undefined, seconds: number): Promise<void> {
  const { client, kind, object, cluster } = target;
  const named = describeObject(refOf(object));
  const before = await signsOf(client, object);
  const changed = await setPause(client, kind, object, pause);
  if (!changed) throw new Failure(`${named} has just been deleted.`);
  const isSame = changed === object;
  const reason = pauseOf(changed);
  const why = reason === undefined || reason === NO_REASON ? "" : `: ${reason}`;
  const state =
    pause === undefined
      ? isSame
        ? "is not paused"
        : "is resumed"
      : isSame
        ? "was already paused"
        : "is paused";
  print([[styled("bold", `${named} ${state}`), ` in ${cluster}${why || "."}`]]);
  if (pause === undefined && isSame) return;
  if (seconds === 0) return print([["Whether an operator has seen that was not checked."]]);

  const answer = await awaitAnswer(target, before, pauseOf(changed), seconds);
  if (answer === "gone") return print([["It has been deleted since."]]);
  if (answer === "undone")
    throw new Failure(
      "Someone else has changed its pause since.",
      "A GitOps tool may have put the annotation back as it was.",
    );
  if (answer === "none") {
    const meaning = pause === undefined ? "so it may not have run yet" : "so a run may still be writing";
    throw new Failure(
      `No operator has acknowledged that in ${seconds} s, ${meaning}.`,
      `The annotation stays ${pause === undefined ? "off" : "on"}, and an operator obeys that when it next sees the object.`,
      `Check that one is running, that it has a controller for this ${kind.kind}, and that its Trimtab is up to date.`,
    );
  }
  if (pause === undefined) return print([["The operator has acknowledged that, and runs it again."]]);
  const deletion = changed.metadata.deletionTimestamp ? " Its deletion waits too." : "";
  print([[`The operator has acknowledged the pause, and leaves it alone until trimtab resume.${deletion}`]]);
}

async function awaitAnswer(
  { client, kind, object: { metadata } }: Target,
  before: Signs,
  pause: string | undefined,
  seconds: number,
): Promise<"acknowledged" | "gone" | "undone" | "none"> {
  for (const deadline = performance.now() + seconds * 1000; ; await sleep(POLL_INTERVAL)) {
    const live = await client.get(kind, metadata.name);
    if (live?.metadata.uid !== metadata.uid) return "gone";
    if (pauseOf(live) !== pause) return "undone";
    if (isAcknowledged(before, await signsOf(client, live))) return "acknowledged";
    if (performance.now() >= deadline) return "none";
  }
}
