// `exec`: one request, which counts as a write, since nobody can know what a command does.
import { checkOptionNames } from "../../json/option-names.ts";
import type { RequestBuilder } from "../request-builder.ts";
import type { Channel } from "../request.ts";
import { execUpgrade } from "./exec-session.ts";
import type { ExecOptions, ExecResult, PodOrName } from "./options.ts";
import { targetOf } from "./target.ts";

const MEBIBYTE = 1024 * 1024;
const LONGEST_STDIN = 16 * MEBIBYTE;
const LONGEST_OUTPUT = 64 * MEBIBYTE;
// The arguments travel in the URL, and proxies refuse one that is much longer.
const LONGEST_QUERY = 64 * 1024;
const LONGEST_QUOTE = 1000;

const OPTIONS: Record<Exclude<keyof ExecOptions, "~origin">, true> = {
  container: true,
  stdin: true,
  timeout: true,
  maxOutput: true,
  allowFailure: true,
  namespace: true,
  signal: true,
};

/** A command that ran, and ended with an exit code other than 0. */
export class ExecError extends Error implements ExecResult {
  override readonly name = "ExecError";
  readonly exitCode: number;
  readonly stdout: string;
  readonly stderr: string;

  /** @internal */
  constructor(what: string, { exitCode, stdout, stderr }: ExecResult) {
    // A terminal would obey control characters. Line breaks stay, so that a secret of several lines is recognised.
    const said = lastLines(stderr).replace(/[^\P{Cc}\n\t]/gu, "");
    super(`${what} ended with exit code ${exitCode}${said ? `: ${said}` : "."}`);
    this.exitCode = exitCode;
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

/** @internal Runs a command in a Pod, and waits for its end. */
export async function exec(
  channel: Channel,
  requests: RequestBuilder,
  { pod, argv, options }: { pod: PodOrName; argv: readonly string[]; options: ExecOptions },
): Promise<ExecResult> {
  const target = targetOf(pod, "exec");
  const request = requests.intoPod("exec", target, options);
  checkOptionNames(options, OPTIONS, "exec");
  const command = checkCommand(argv);
  const { container = target.container, maxOutput = MEBIBYTE } = options;
  const stdin = checkStdin(options.stdin);
  if (!Number.isSafeInteger(maxOutput) || maxOutput < 0 || maxOutput > LONGEST_OUTPUT)
    throw new TypeError("maxOutput must be a whole number of bytes, up to 64 MiB.");

  const query = new URLSearchParams({
    stdout: "true",
    stderr: "true",
    ...(stdin && { stdin: "true" }),
    ...(container !== undefined && { container }),
  });
  for (const argument of command) query.append("command", argument);
  if (String(query).length > LONGEST_QUERY)
    throw new TypeError("The command is longer than 64 KiB in a URL. Pass long text as stdin.");

  const upgrade = execUpgrade(request, String(query), { stdin, maxOutput });
  const { body } = await channel.send({ ...request, body: { command, container }, upgrade });
  const result = body as ExecResult;
  if (result.exitCode === 0 || options.allowFailure) return result;
  throw new ExecError(`${command[0]} in Pod ${request.namespace}/${request.name}`, result);
}

function checkCommand(argv: unknown): string[] {
  const isText = (argument: unknown): argument is string => typeof argument === "string";
  if (Array.isArray(argv) && argv[0] && argv.every(isText)) return [...argv];
  throw new TypeError(
    'A command is a list of strings, such as ["psql", "-c", "select 1"]. No shell reads it: for one, give ["sh", "-c", script].',
  );
}

function checkStdin(stdin: unknown): Buffer | undefined {
  if (stdin === undefined) return undefined;
  if (typeof stdin !== "string" && !(stdin instanceof Uint8Array))
    throw new TypeError("stdin must be a string or a Uint8Array.");
  if (Buffer.byteLength(stdin) > LONGEST_STDIN)
    throw new TypeError("stdin is longer than 16 MiB. Move that much data with a Job or portForward.");
  return stdin.length > 0 ? Buffer.from(stdin) : undefined;
}

// Only whole lines, since half of a secret would not be known for one.
function lastLines(text: string): string {
  const end = text.trim();
  if (end.length <= LONGEST_QUOTE) return end;
  const start = end.indexOf("\n", end.length - LONGEST_QUOTE);
  return start < 0 ? "" : `… ${end.slice(start + 1)}`;
}
