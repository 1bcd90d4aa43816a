// The commands that add to a project. Each asks its questions, and hands `addTo` a plan.
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, join, relative, sep } from "node:path";
import {
  BUILT_IN_KINDS,
  groupOf,
  isSample,
  kindsOf,
  planCrd,
  planResource,
  planWebhook,
  type Plan,
  type Project,
} from "@trimtab/crd/scaffold";
import { workspace } from "vscode";
import { tick } from "../walkthrough.ts";
import { applyPlan } from "./apply-plan.ts";
import { sourcesOf } from "./modules.ts";
import { chooseFolder, chooseOperator, chooseProject, ENTRY, findOperators } from "./projects.ts";
import { askChoice, askResource, askText } from "./questions.ts";

/** "New Custom Resource": TypeScript in a Trimtab project, and elsewhere a CRD in YAML. */
export async function newResource(): Promise<void> {
  const title = "New Custom Resource";
  const projects = await findOperators();
  if (projects.length === 0) {
    const folder = await chooseFolder("Open a folder first, or run Trimtab: New Operator Project.");
    return applyPlan(folder, planCrd(await askResource(`${title}, in YAML`, {})));
  }
  await addTo(await chooseProject(projects), async (project) => {
    const group = groupOf(project.sources);
    const request = await askResource(title, { group }, (names) => planResource(project, names));
    return (current) => planResource(current, request);
  });
  tick("resource");
}

/** "New Webhook", of one of the project's kinds or of a built-in one. */
export async function newWebhook(): Promise<void> {
  const title = "New Webhook";
  const folder = await chooseOperator();
  await addTo(folder, async (project) => {
    const { label: kind } = await askChoice(title, "The kind to validate and mutate", [
      ...kindsOf(project.sources).map((label) => ({ label, description: "This project's" })),
      ...BUILT_IN_KINDS.map((label) => ({ label, description: "Built in" })),
    ]);
    const usual = kind.toLowerCase();
    const request = (name: string) => ({
      kind,
      name: name === usual ? undefined : name,
      builtIn: BUILT_IN_KINDS,
    });
    const name = await askText(
      { title, prompt: "The webhook's name.", value: usual },
      (text) => void planWebhook(project, request(text)),
    );
    const samples = await readSamples(folder);
    return (current) => planWebhook({ ...current, samples }, request(name));
  });
}

async function addTo(folder: string, ask: (project: Project) => Promise<(current: Project) => Plan>) {
  const plan = await ask(await readProject(folder));
  // Read again, since files may have changed while the questions were open.
  await applyPlan(folder, plan(await readProject(folder)));
}

async function readProject(folder: string): Promise<Project> {
  const entry = await workspace.openTextDocument(join(folder, ENTRY));
  const sources = await readTexts(folder, (await sourcesOf(dirname(entry.uri.fsPath))).filter(existsSync));
  return { entry: ENTRY, sources: { ...sources, [ENTRY]: entry.getText() } };
}

async function readSamples(folder: string): Promise<Record<string, string>> {
  const items = await readdir(join(folder, "samples"), { withFileTypes: true }).catch(() => []);
  const samples = items.filter((item) => item.isFile() && isSample(item.name));
  return readTexts(
    folder,
    samples.map(({ name }) => join(folder, "samples", name)),
  );
}

// An open file counts as it is on the screen, saved or not.
async function readTexts(folder: string, files: string[]): Promise<Record<string, string>> {
  const texts = files.map(async (file) => {
    const open = workspace.textDocuments.find(({ uri }) => uri.scheme === "file" && uri.fsPath === file);
    return [
      relative(folder, file).replaceAll(sep, "/"),
      open?.getText() ?? (await readFile(file, "utf8")),
    ] as const;
  });
  return Object.fromEntries(await Promise.all(texts));
}
