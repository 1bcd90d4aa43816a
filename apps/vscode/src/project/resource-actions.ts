// What can be done with a `defineResource`: its CodeLenses, and the commands behind them.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Crd } from "@trimtab/crd/input";
import { kebab } from "@trimtab/crd/scaffold";
import { writeYaml } from "@trimtab/yaml";
import { CodeLens, ProgressLocation, Uri, ViewColumn, window, workspace, type TextDocument } from "vscode";
import { rangeOf } from "../range.ts";
import { tick } from "../walkthrough.ts";
import { applyPlan } from "./apply-plan.ts";
import { outputOf } from "./child.ts";
import { installedCli, setting } from "./cli.ts";
import { inert } from "../inert.ts";
import type { Modules } from "./modules.ts";
import { PREVIEWS } from "./projects.ts";
import { siteOf, sitesIn } from "./sites.ts";

/** A module, and which of its calls of `defineResource`. From the palette, it is the one at the cursor. */
export interface Target {
  readonly file: string;
  readonly index: number;
}

const INSTALL_SECONDS = 120;
const LENSES = { previewCrd: "Preview CRD", createSample: "Create sample", applyCrd: "Apply to cluster" };

/** The lenses of a module. */
export function lensesOf(modules: Modules, document: TextDocument): CodeLens[] {
  const file = document.uri.fsPath;
  if (!modules.get(file)) return [];
  return (sitesIn(document.getText()) ?? []).flatMap(({ span }, index) =>
    Object.entries(LENSES).map(
      ([name, title]) =>
        new CodeLens(rangeOf(span), { title, command: `trimtab.${name}`, arguments: [{ file, index }] }),
    ),
  );
}

/** The text of a preview, whose query is the module's path. */
export function previewText(modules: Modules, { query: file, path }: Uri): string {
  const { crds = [], error } = modules.get(file) ?? {};
  const named = crds.filter(({ metadata }) => `/${metadata.name}.yaml` === path);
  // After a change of the kind or the group, the preview follows.
  const shown = named.length > 0 ? named : crds;
  if (shown.length === 0) return "# The module exports no resource now.\n";
  return (
    (error === undefined ? "" : "# Out of date: the module has an error. See Problems.\n") + writeYaml(shown)
  );
}

/** Opens a resource's CRD beside it. */
export async function previewCrd(modules: Modules, target?: Target): Promise<void> {
  const { crd, file } = await resolve(modules, target);
  const uri = Uri.from({ scheme: PREVIEWS, path: `/${crd.metadata.name}.yaml`, query: file });
  await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true, preview: false });
}

/** Writes an object of a resource into `samples`, under a name that is free. */
export async function createSample(modules: Modules, target?: Target): Promise<void> {
  const { crd, project } = await resolve(modules, target);
  const { manifest, errors } = (await import("@trimtab/crd/sample")).sampleOf(crd);
  const pathOf = (suffix: string) => `samples/${kebab(crd.spec.names.kind)}${suffix}.yaml`;
  let suffix = "";
  for (let count = 2; existsSync(join(project, pathOf(suffix))); count++) suffix = `-${count}`;
  const note =
    errors > 0 ? "# Some values do not meet the schema's rules yet. Mend those that are underlined.\n" : "";
  const text = note + writeYaml([{ ...manifest, metadata: { name: `example${suffix}` } }]);
  await applyPlan(project, { files: [{ path: pathOf(suffix), text }], insertions: [], byHand: [] });
}

/** Applies a resource's CRD, once the user has seen where to. */
export async function applyCrd(modules: Modules, signal: AbortSignal, target?: Target): Promise<void> {
  const { crd, project, file } = await resolve(modules, target);
  const cli = installedCli(project);
  if (!cli) throw new Error("Trimtab is not installed in this project. Run npm install.");
  const flags = (["kubeconfig", "context"] as const).flatMap((it) =>
    setting(it) ? `--${it}=${setting(it)}` : [],
  );
  const install = (...words: string[]) =>
    outputOf([...cli, "install", ...flags, ...words], { cwd: project, seconds: INSTALL_SECONDS, signal });
  const { name } = crd.metadata;
  const cluster = await install("--where");
  const question = { modal: true, detail: inert(cluster) };
  if (!(await window.showWarningMessage(`Apply ${name} to this cluster?`, question, "Apply"))) return;
  // The current context may have been switched while the question was open.
  if ((await install("--where")) !== cluster) {
    throw new Error("Nothing was applied, since the kubeconfig now names another cluster. Try again.");
  }
  const progress = { location: ProgressLocation.Notification, title: `Applying ${name}…` };
  const output = await window.withProgress(progress, () => install(file, `--crd=${name}`));
  void window.showInformationMessage(inert(output.split("\n").at(-1) ?? ""));
}

async function resolve(
  modules: Modules,
  target?: Target,
): Promise<{ crd: Crd; project: string; file: string }> {
  const editor = window.activeTextEditor;
  const document = target?.file ? await workspace.openTextDocument(target.file) : editor?.document;
  const sites = sitesIn(document?.getText() ?? "");
  const cursor = (editor?.selection.active.line ?? 0) + 1;
  if (!sites) throw new Error("This module has a syntax error. Mend it first.");
  const site = sites[target?.index ?? sites.findLastIndex(({ span }) => span.line <= cursor)] ?? sites[0];
  if (!document || !site) throw new Error("Open a module that calls defineResource first.");
  if (document.isDirty) await document.save();
  const file = document.uri.fsPath;
  const module = await modules.fresh(file);
  if (!module) throw new Error(`${basename(file)} is no source of a package that depends on trimtab.`);
  if (module.error !== undefined) throw new Error(module.error);
  const crd = module.crds.find((it) => siteOf(it, sites) === site);
  if (!crd)
    throw new Error(`${basename(file)} does not export ${site.identifier ?? "this resource"}. Export it.`);
  tick("resource");
  return { crd, project: module.project, file };
}
