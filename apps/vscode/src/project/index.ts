// Trimtab projects: making them, adding to them, evaluating their resources, and running them.
import { basename, sep } from "node:path";
import { commands, EventEmitter, languages, workspace } from "vscode";
import type { ExtensionContext, Uri } from "vscode";
import { registerCommand } from "../command.ts";
import type { Kinds } from "../kinds.ts";
import { tick } from "../walkthrough.ts";
import type { Modules } from "./modules.ts";
import { findProjects, PREVIEWS, requireTrust } from "./projects.ts";
import type { Target } from "./resource-actions.ts";
import { DebugSessions } from "./running.ts";

const SETTLE_MS = 300;

/** Registers the commands, and evaluates the workspace's resources once it is trusted. */
export function activateProjects({ subscriptions }: ExtensionContext, kinds: Kinds): void {
  const lifetime = new AbortController();
  const { signal } = lifetime;
  const [lensesChanged, previewChanged] = [new EventEmitter<void>(), new EventEmitter<Uri>()];
  const actions = () => import("./resource-actions.ts");
  const sessions = new DebugSessions();
  let loaded: Promise<Modules> | undefined;
  let timer: NodeJS.Timeout | undefined;

  const load = async (projects?: string[]) => {
    const modules = new (await import("./modules.ts")).Modules(kinds);
    subscriptions.push(modules);
    modules.onDidChange((file) => {
      lensesChanged.fire();
      for (const { uri } of workspace.textDocuments) {
        if (uri.scheme === PREVIEWS && uri.query === file) previewChanged.fire(uri);
      }
    });
    await modules.reset(projects ?? (await findProjects()));
    return modules;
  };
  const modules = (projects?: string[]) => (loaded ??= load(projects));
  const discover = async () => {
    const projects = await findProjects();
    await commands.executeCommand("setContext", "trimtab.hasProject", projects.length > 0);
    if (projects.length > 0) tick("project");
    if (loaded) await (await loaded).reset(projects);
    else if (workspace.isTrusted && projects.length > 0) await modules(projects);
  };
  const rediscover = () => {
    clearTimeout(timer);
    timer = setTimeout(() => void discover(), SETTLE_MS);
  };
  const onFile = ({ fsPath }: Uri) => {
    if (fsPath.includes(`${sep}node_modules${sep}`) || fsPath.includes(`${sep}.git${sep}`)) return;
    if (/^(package(-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|node_modules)$/.test(basename(fsPath)))
      rediscover();
    else void loaded?.then((it) => it.touch(fsPath));
  };

  const trusted: Record<string, (target?: Target) => Promise<void>> = {
    newProject: async () => (await import("./new-project.ts")).newProject(signal),
    startDev: async () => (await import("./dev.ts")).startDev(sessions),
    debugOperator: async () => (await import("./dev.ts")).debugOperator(sessions),
    previewCrd: async (target) => (await actions()).previewCrd(await modules(), target),
    createSample: async (target) => (await actions()).createSample(await modules(), target),
    applyCrd: async (target) => (await actions()).applyCrd(await modules(), signal, target),
  };
  const watcher = workspace.createFileSystemWatcher("**/*");
  subscriptions.push(
    ...Object.entries(trusted).map(([name, action]) =>
      registerCommand(name, (target?: Target) => {
        requireTrust();
        return action(target);
      }),
    ),
    registerCommand("newResource", async () => (await import("./additions.ts")).newResource()),
    registerCommand("newWebhook", async () => (await import("./additions.ts")).newWebhook()),
    languages.registerCodeLensProvider(
      { language: "typescript", scheme: "file" },
      {
        onDidChangeCodeLenses: lensesChanged.event,
        provideCodeLenses: async (document) => loaded && (await actions()).lensesOf(await loaded, document),
      },
    ),
    workspace.registerTextDocumentContentProvider(PREVIEWS, {
      onDidChange: previewChanged.event,
      provideTextDocumentContent: async (uri) =>
        workspace.isTrusted ? (await actions()).previewText(await modules(), uri) : "",
    }),
    ...[watcher.onDidCreate, watcher.onDidChange, watcher.onDidDelete].map((on) => on(onFile)),
    workspace.onDidSaveTextDocument(({ uri }) => {
      onFile(uri);
      void loaded?.then((it) => it.get(uri.fsPath) && tick("resource"));
    }),
    workspace.onDidCreateFiles(({ files }) => files.forEach(onFile)),
    workspace.onDidGrantWorkspaceTrust(rediscover),
    workspace.onDidChangeWorkspaceFolders(rediscover),
    workspace.onDidChangeConfiguration((it) => it.affectsConfiguration("trimtab.nodePath") && rediscover()),
    watcher,
    sessions,
    lensesChanged,
    previewChanged,
    { dispose: () => (clearTimeout(timer), lifetime.abort()) },
  );
  void discover();
}
