// A real VS Code, with the packed extension installed. A test file that uses it is named *.editor.test.ts.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { lastLines, Scratch } from "../../packages/testing/src/process/scratch.ts";
import { waitFor } from "../../packages/testing/src/wait/wait-for.ts";
import { ensureCondaPrefix } from "./conda.ts";

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  // With no GPU, each frame costs.
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "security.workspace.trust.startupPrompt": "never",
  "extensions.ignoreRecommendations": true,
  "remote.autoForwardPorts": false,
  "files.autoSave": "off",
  "git.openRepositoryInParentFolders": "never",
  "typescript.disableAutomaticTypeAcquisition": true,
  // Else the terminal's text is in a canvas, and not in the page.
  "terminal.integrated.gpuAcceleration": "off",
};

export interface CodeServerOptions {
  /** Added to the environment of the extension host. */
  readonly env?: NodeJS.ProcessEnv;
  /** The user's own settings. */
  readonly settings?: Record<string, unknown>;
  /** By default every folder is trusted. */
  readonly workspaceTrust?: boolean;
  /** More .vsix files to install. */
  readonly extensions?: readonly string[];
  /** The only built-in extensions to have, besides the themes. By default it has them all. */
  readonly builtIn?: readonly string[];
  /** A folder that lasts for one run. Those who name the same one pack and install the extension once. */
  readonly shared?: string;
  /** Lets the browser reach loopback ports through code-server, as its users' browsers do. */
  readonly proxy?: boolean;
}

export interface CodeServer extends AsyncDisposable {
  readonly address: string;
  /** Has `user/logs`. */
  readonly folder: string;
}

/** The prefix that code-server is installed in. */
export function ensureCodeServer(): Promise<string> {
  return ensureCondaPrefix("code-server-4.114", ["code-server=4.114"]);
}

/** Packs the extension, installs it in a new profile, and serves that on loopback. */
export async function startCodeServer(options: CodeServerOptions = {}): Promise<CodeServer> {
  const prefix = await ensureCodeServer();
  const scratch = new Scratch(tmpdir(), "trimtab-editor-");
  const inside = (name: string) => join(scratch.folder, name);
  const run = promisify(execFile);
  try {
    mkdirSync(inside("user/User"), { recursive: true });
    writeFileSync(inside("user/User/settings.json"), JSON.stringify({ ...SETTINGS, ...options.settings }));
    writeFileSync(inside("config.yaml"), "auth: none\n");

    const node = join(prefix, "bin/node");
    const profile = [
      join(prefix, "share/code-server/out/node/entry.js"),
      ...["--config", inside("config.yaml"), "--user-data-dir", inside("user")],
      ...["--extensions-dir", inside("extensions")],
    ];
    // Unless a test gives a kubeconfig there is none, so that the user's own is never read.
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", KUBECONFIG: inside("none"), ...options.env };
    const install = (file: string) => run(node, [...profile, "--install-extension", file], { env });
    await fillOnce(inside("extensions"), options.shared ?? scratch.folder, async () => {
      await run(process.execPath, [
        join(import.meta.dirname, "../../scripts/vsix.js"),
        inside("trimtab.vsix"),
      ]);
      await install(inside("trimtab.vsix"));
    });
    for (const file of options.extensions ?? []) await install(file);

    if (options.builtIn) {
      mkdirSync(inside("built-in"));
      for (const name of ["theme-defaults", "theme-seti", ...options.builtIn]) {
        symlinkSync(
          join(prefix, "share/code-server/lib/vscode/extensions", name),
          inside(`built-in/${name}`),
        );
      }
      profile.push("--builtin-extensions-dir", inside("built-in"));
    }
    const flags = [
      ...["--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"],
      ...(options.proxy ? [] : ["--disable-proxy"]),
      ...(options.workspaceTrust ? [] : ["--disable-workspace-trust"]),
    ];
    const server = scratch.spawn(node, [...profile, ...flags], env);
    const listening = () => /listening on (http:\/\/127\.0\.0\.1:\d+)/.exec(server.output)?.[1];
    await waitFor(() => listening() ?? !server.running, {
      description: "code-server",
      timeout: { seconds: 60 },
    });
    const address = listening();
    if (!address) throw new Error(`code-server did not start:\n${lastLines(server)}`);
    return { address, folder: scratch.folder, [Symbol.asyncDispose]: () => scratch[Symbol.asyncDispose]() };
  } catch (error) {
    await scratch[Symbol.asyncDispose]();
    throw error;
  }
}

// The first process to come fills its folder, and the others copy that.
async function fillOnce(folder: string, shared: string, fill: () => Promise<void>): Promise<void> {
  const home = join(shared, "installed-extension");
  const [draft, done, failed] = [join(home, "draft"), join(home, "done"), join(home, "failed")];
  try {
    mkdirSync(home);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    await waitFor(() => existsSync(done) || existsSync(failed), {
      description: "the installed extension",
      timeout: { seconds: 100 },
    });
    if (existsSync(failed)) throw new Error(readFileSync(failed, "utf8"), { cause: error });
    return cpSync(done, folder, { recursive: true });
  }
  try {
    await fill();
    cpSync(folder, draft, { recursive: true });
    renameSync(draft, done);
  } catch (error) {
    writeFileSync(failed, String(error));
    throw error;
  }
}
