// Between a project on disk and the plans of `@trimtab/crd/scaffold`.
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import {
  applyInsertions,
  isSample,
  isSourceFolder,
  isSourceModule,
  ScaffoldError,
  type Plan,
  type Project,
} from "@trimtab/crd/scaffold";
import { Failure } from "../failure.ts";
import { createFiles } from "../files/create.ts";
import { findEntry, projectFolderOf } from "../project/entry.ts";
import { print, styled, tell } from "../terminal/output.ts";

/** The project that an entry belongs to, and its folder. */
export function readProject(given: string | undefined): Project & { readonly folder: string } {
  const entry = findEntry(given);
  const source = dirname(entry);
  const folder = projectFolderOf(entry);
  const nameOf = (path: string) => relative(folder, path).replaceAll(sep, "/");
  const sources = Object.fromEntries(
    [entry, ...modulesIn(source)].map((path) => [nameOf(path), readFileSync(path, "utf8")]),
  );
  return { folder, entry: nameOf(entry), sources };
}

/** The bytes of each manifest in a project's `samples/`. */
export function readSamples(project: string): Record<string, Uint8Array> {
  const folder = join(project, "samples");
  const items = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const names = items.filter((item) => item.isFile() && isSample(item.name)).map(({ name }) => name);
  return Object.fromEntries(names.map((name) => [`samples/${name}`, readFileSync(join(folder, name))]));
}

/** Makes a plan, and does all of it or nothing. `binary` holds further files to create. */
export function carryOut(
  folder: string,
  makePlan: () => Plan,
  binary: Record<string, Uint8Array> = {},
): void {
  const { files, insertions, byHand } = planned(makePlan);
  const pathOf = (path: string) => relative(".", join(folder, path));
  const created = [...files.map(({ path, text }) => [path, text] as const), ...Object.entries(binary)].map(
    ([path, content]) => [pathOf(path), content] as const,
  );
  const taken = created.map(([path]) => path).filter((path) => existsSync(path));
  if (taken.length > 0) {
    throw new Failure(
      "Nothing was written, because these exist already:",
      ...taken.map((path) => `  ${path}`),
    );
  }
  // A plan edits only the entry, so its one write is the last step and needs no undoing.
  const edited = insertions[0] && pathOf(insertions[0].path);
  const text = edited && applyInsertions(readText(edited), insertions);
  createFiles(created);
  try {
    if (edited && text) writeFileSync(edited, text);
  } catch (error) {
    for (const [path] of created) rmSync(path);
    throw new Failure(`Cannot change ${edited}, so nothing was added: ${(error as Error).message}`);
  }
  print(created.map(([path]) => [styled("green", "created "), path]));
  if (edited) print([[styled("cyan", "changed "), edited]]);
  tell(...byHand.map((line, index) => (index === 0 ? [styled("yellow", "warning: "), line] : [line])));
}

function planned(makePlan: () => Plan): Plan {
  try {
    return makePlan();
  } catch (error) {
    throw error instanceof ScaffoldError ? new Failure(error.message) : error;
  }
}

function readText(path: string): string {
  const bytes = readFileSync(path);
  const text = bytes.toString();
  if (bytes.equals(Buffer.from(text))) return text;
  throw new Failure(`${path} is not in UTF-8, so an edit would damage it. Save it as UTF-8, and try again.`);
}

function modulesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((item) => {
    const path = join(folder, item.name);
    if (item.isDirectory()) return isSourceFolder(item.name) ? modulesIn(path) : [];
    return item.isFile() && isSourceModule(item.name) ? [path] : [];
  });
}
