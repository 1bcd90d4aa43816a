// A replay runs no command. It gives the answer of the test's `exec`, or else the recorded one.
import type { ExecResult } from "@trimtab/core";
import type { ApiRequest } from "@trimtab/core/client";
import { describeObject } from "@trimtab/protocol";
import type { Gaps } from "./gaps.ts";
import type { Journal } from "./journal.ts";
import { guard, marksIn } from "./marks.ts";
import type { ReplayOptions } from "./options.ts";
import { errorFrom, type Recording, type Write } from "./recording.ts";

const SUPPLY = 'Supply it with exec: ({ pod, argv }) => ({ stdout: "…" }).';

/** What a command's answer comes from. */
export interface ExecParts {
  readonly recording: Recording;
  readonly journal: Journal;
  readonly gaps: Gaps;
  readonly exec: ReplayOptions["exec"];
}

/** The result of a command. Throws the recorded error, or a gap. */
export function answerExec(
  { recording, journal, gaps, exec }: ExecParts,
  request: ApiRequest,
  target: Write["target"],
): ExecResult {
  const { write } = journal.begin(request, target);
  const { command: argv, container } = request.body as { command: string[]; container?: string };
  const recorded = recording.execOf(write);
  const given = exec?.({ pod: target.name, namespace: target.namespace ?? "", container, argv });
  if (given) return { exitCode: given.exitCode ?? 0, stdout: given.stdout ?? "", stderr: given.stderr ?? "" };
  if (recorded?.error) throw errorFrom(recorded.error, request);
  if (recorded?.result) return { ...recorded.result } as unknown as ExecResult;
  const what = `${JSON.stringify(argv)} in ${describeObject(target)}`;
  throw gaps.note("missing", `The run asked for the answer of ${what}, which the record lacks. ${SUPPLY}`);
}

/** Has a command's result report a look at output that the record hides. */
export async function guardedExec(gaps: Gaps, running: Promise<ExecResult>): Promise<ExecResult> {
  const result = await running;
  guard(result, marksIn(result), ({ type, path }) =>
    gaps.note(
      type,
      `The run used the ${path.join()} of a command, which is ${type} in the record. ${SUPPLY}`,
    ),
  );
  return result;
}
