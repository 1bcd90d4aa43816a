// A command that a run had a Pod run, or a port that it forwarded.
import type { RecordedWrite } from "../record/index.ts";
import { describeNeighbour } from "./phrases.ts";

const LONGEST_COMMAND = 80;

type PodCall = Pick<RecordedWrite, "verb" | "target" | "outcome" | "body" | "result" | "error">;

/** `Ran pg_ctl promote in Pod db-1: exit code 1`. A summary has no values, so there it is `a command`. */
export function describePodCall(
  { verb, target, outcome, body, result, error }: PodCall,
  from?: string,
): string {
  const { command, port } = (body ?? {}) as { command?: unknown; port?: unknown };
  const pod = describeNeighbour(target, from);
  const what =
    verb === "exec"
      ? `${describeCommand(command)} in ${pod}`
      : `${typeof port === "number" ? `port ${port}` : "a port"} of ${pod}`;
  if (outcome !== "written")
    return `Failed to ${verb === "exec" ? "run" : "forward"} ${what}${error ? `: ${error.message}` : ""}`;
  const exitCode = result?.exitCode;
  const ending = typeof exitCode === "number" && exitCode !== 0 ? `: exit code ${exitCode}` : "";
  return `${verb === "exec" ? "Ran" : "Forwarded"} ${what}${ending}`;
}

function describeCommand(command: unknown): string {
  if (!Array.isArray(command)) return "a command";
  const words = command.map(String).map((word) => (/^[^\s"']+$/.test(word) ? word : JSON.stringify(word)));
  const line = words.join(" ");
  return line.length > LONGEST_COMMAND ? `${line.slice(0, LONGEST_COMMAND)}…` : line;
}
