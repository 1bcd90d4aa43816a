// Which line of the user's TypeScript made a call or threw.
import { readFileSync } from "node:fs";
import { SourceMap, type SourceMapPayload } from "node:module";
import { isAbsolute } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { SourceLine } from "@trimtab/protocol/record";

type Callable = (...given: never[]) => unknown;

const MOST_REMEMBERED = 10_000;
const FRAME = /^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):(\d+)\)?$/;

/** By file, and then by the position in it. */
const callers = new Map<unknown, Map<unknown, SourceLine | undefined>>();
let remembered = 0;
const maps = new Map<string, { map: SourceMap; base: URL } | undefined>();
let ownFolders: readonly string[] | undefined;

/** The line that called `callee`, which must be running. Formatting a stack is slow, so each place is mapped once. */
export function callerOf(callee: Callable): SourceLine | undefined {
  const frame = stackOf(callee, 1, firstFrame) as NodeJS.CallSite | undefined;
  const file = frame?.getFileName();
  const position = frame?.getPosition();
  const known = callers.get(file);
  if (known?.has(position)) return known.get(position);
  if (++remembered % MOST_REMEMBERED === 0) callers.clear();
  // The loader that compiled the file, such as tsx or Vitest, maps it when the stack is formatted.
  const [first] = framesOf(stackOf(callee, 1));
  const line = first && mapped(first);
  callers.set(file, (callers.get(file) ?? new Map<unknown, SourceLine | undefined>()).set(position, line));
  return line;
}

/** The first line of an error's stack that is neither Trimtab's nor a library's. */
export function throwerOf(error: unknown): SourceLine | undefined {
  if (!(error instanceof Error)) return undefined;
  ownFolders ??= findOwnFolders();
  for (const frame of framesOf(error.stack)) {
    const line = isLibrary(frame) ? frame : mapped(frame);
    if (!isLibrary(line) && !ownFolders.some((folder) => line.file.startsWith(folder))) return line;
  }
  return undefined;
}

function firstFrame(_error: Error, frames: NodeJS.CallSite[]): unknown {
  return frames[0];
}

// Of the core, and of what wraps a handler in a plan or a replay. They matter where Trimtab is linked, not installed.
function findOwnFolders(): string[] {
  const [here] = framesOf(new Error().stack);
  const { file = "\0" } = here && !isLibrary(here) ? mapped(here) : {};
  const core = file.replace(/record[\\/]source\.ts$/, "");
  return [core, core.replace(/core(?=[\\/]src[\\/]$)/, "plan")];
}

function isLibrary({ file }: SourceLine): boolean {
  return /[\\/]node_modules[\\/]/.test(file);
}

function stackOf(callee: Callable, limit: number, prepare?: typeof Error.prepareStackTrace): unknown {
  const settings: { stackTraceLimit: number; prepareStackTrace?: unknown } = Error;
  const { stackTraceLimit, prepareStackTrace } = settings;
  const holder: { stack?: unknown } = {};
  // Under --frozen-intrinsics it cannot be set, and a run must not fail for want of a line.
  if (!Reflect.set(settings, "stackTraceLimit", limit)) return undefined;
  try {
    if (prepare) settings.prepareStackTrace = prepare;
    Error.captureStackTrace(holder, callee);
    return holder.stack;
  } finally {
    settings.stackTraceLimit = stackTraceLimit;
    if (prepare) settings.prepareStackTrace = prepareStackTrace;
  }
}

function framesOf(stack: unknown): SourceLine[] {
  // Frames come last. The message before them is anyone's text, and may look like one.
  const lines = typeof stack === "string" ? stack.split("\n") : [];
  const first = Math.max(1, lines.findLastIndex((line) => !/^\s+at /.test(line)) + 1);
  return lines.slice(first).flatMap((text) => {
    const [, place = "", line, column] = FRAME.exec(text) ?? [];
    const file = pathOf(place);
    return isAbsolute(file) ? [{ file, line: Number(line), column: Number(column) }] : [];
  });
}

function pathOf(place: string): string {
  try {
    return place.startsWith("file:") ? fileURLToPath(place) : place;
  } catch {
    return "";
  }
}

// Node maps compiled files only under --enable-source-maps.
function mapped(frame: SourceLine): SourceLine {
  if (!/\.[cm]?js$/.test(frame.file)) return frame;
  if (!maps.has(frame.file)) maps.set(frame.file, loadMap(frame.file));
  const found = maps.get(frame.file);
  const entry = found?.map.findEntry(frame.line - 1, frame.column - 1);
  if (!found || !entry || !("originalSource" in entry) || !entry.originalSource) return frame;
  // A bundler may name its sources in any way, as in `webpack://my app/…`.
  if (!URL.canParse(entry.originalSource, found.base.href)) return frame;
  const file = pathOf(new URL(entry.originalSource, found.base).href);
  return file ? { file, line: entry.originalLine + 1, column: entry.originalColumn + 1 } : frame;
}

function loadMap(file: string): { map: SourceMap; base: URL } | undefined {
  try {
    const code = readFileSync(file, "utf8");
    const link = /^\/\/# sourceMappingURL=(\S+)/.exec(
      code.slice(code.lastIndexOf("//# sourceMappingURL=")),
    )?.[1];
    if (!link) return undefined;
    const inline = link.startsWith("data:");
    const base = new URL(inline ? "" : link, pathToFileURL(file));
    const text = inline ? Buffer.from(link.slice(link.indexOf(",") + 1), "base64") : readFileSync(base);
    return { map: new SourceMap(JSON.parse(text.toString()) as SourceMapPayload), base };
  } catch {
    // The compiled line is better than none.
    return undefined;
  }
}
