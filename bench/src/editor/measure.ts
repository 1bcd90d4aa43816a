import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Editor, openEditor } from "../../../e2e/support/editor.ts";
import { waitFor } from "../../../packages/testing/src/wait/wait-for.ts";
import type { Subject } from "../crd/subjects.ts";
import type { Samples } from "./probe.ts";

/** Milliseconds, in one start of the editor. */
export interface Times extends Samples {
  readonly activation: number[];
}

/** Starts VS Code on a workspace of one CRD and one manifest, and times the installed extension. */
export async function measureEditor({ crd, manifest }: Subject): Promise<Times> {
  const scratch = mkdtempSync(join(tmpdir(), "trimtab-bench-editor-"));
  const folder = join(scratch, "workspace");
  let editor: Editor | undefined;
  try {
    mkdirSync(join(folder, "crds"), { recursive: true });
    writeFileSync(join(folder, "crds/large.yaml"), crd);
    writeFileSync(join(folder, "manifest.yaml"), manifest);
    editor = await openEditor(folder, { extensions: [await packProbe(join(scratch, "probe"))] });
    await editor.command("Measure Trimtab");
    const file = join(folder, "samples.json");
    await waitFor(() => existsSync(file), { description: "the samples", timeout: { seconds: 180 } });
    const samples = JSON.parse(readFileSync(file, "utf8")) as Samples | { error: string };
    if ("error" in samples) throw new Error(samples.error);
    return { ...samples, activation: [await activationIn(editor)] };
  } finally {
    await editor?.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

// VS Code's own figure: loading the code, and calling `activate`.
async function activationIn(editor: Editor): Promise<number> {
  await editor.command("Developer: Show Running Extensions");
  const row = editor.page
    .locator(".runtime-extensions-editor .monaco-list-row")
    .filter({ hasText: "Trimtab" });
  await editor.see(row);
  const text = await row.innerText();
  const [, time] = /Activation: (\d+)ms/.exec(text) ?? [];
  if (time === undefined) throw new Error(`VS Code gives no activation time: ${text}`);
  return Number(time);
}

async function packProbe(folder: string): Promise<string> {
  const { build } = await import("esbuild");
  const entryPoints = [join(import.meta.dirname, "probe.ts")];
  await build({ entryPoints, outfile: join(folder, "probe.cjs"), format: "cjs", platform: "node" });
  const manifest = {
    name: "probe",
    publisher: "bench",
    version: "0.0.0",
    engines: { vscode: "^1.110.0" },
    main: "./probe.cjs",
    files: ["probe.cjs"],
    activationEvents: [],
    contributes: { commands: [{ command: "probe.measure", title: "Measure Trimtab" }] },
  };
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  const packagePath = `${folder}.vsix`;
  // In a process of its own, since it prints much.
  const vsce = createRequire(import.meta.url).resolve("@vscode/vsce/vsce");
  const flags = ["--no-dependencies", "--allow-missing-repository", "--skip-license", "--out", packagePath];
  execFileSync(process.execPath, [vsce, "package", ...flags], { cwd: folder, stdio: "pipe" });
  return packagePath;
}
