// Runs `trimtab dev`, as a task or under the debugger.
import { basename } from "node:path";
import {
  debug,
  ProcessExecution,
  ShellExecution,
  Task,
  tasks,
  TaskScope,
  Uri,
  window,
  workspace,
} from "vscode";
import { answered } from "../command.ts";
import { installedCli } from "./cli.ts";
import { chooseOperator } from "./projects.ts";

/** "Start Dev". If it runs already, its terminal is shown. */
export async function startDev(): Promise<void> {
  const { project, node, script } = await prepare();
  const task = taskOf(project, "dev", new ProcessExecution(node, [script, "dev"], { cwd: project }));
  task.isBackground = true;
  if (!runningDev(project)) await tasks.executeTask(task);
  else window.terminals.find(({ name }) => name.includes(task.name))?.show();
}

/** "Debug Operator". It takes the place of the project's "Start Dev". */
export async function debugOperator(): Promise<void> {
  const { project, node, script } = await prepare();
  const running = runningDev(project);
  if (running) {
    const detail = "Its local cluster is deleted, and the debugger starts a new one.";
    answered(
      await window.showWarningMessage(
        "Stop the running trimtab dev?",
        { modal: true, detail },
        "Stop and Debug",
      ),
    );
    running.terminate();
  }
  await debug.startDebugging(workspace.getWorkspaceFolder(Uri.file(project)), {
    type: "node",
    request: "launch",
    name: "trimtab dev",
    runtimeExecutable: node,
    program: script,
    args: ["dev"],
    cwd: project,
    console: "integratedTerminal",
    // The operator runs in a child process, and in a new one after each save.
    autoAttachChildProcesses: true,
    // TypeScript is compiled in memory, so a breakpoint can be bound only as its module loads.
    pauseForSourceMap: true,
    outFiles: [],
    resolveSourceMapLocations: ["**", "!**/node_modules/**"],
    skipFiles: ["<node_internals>/**", "**/node_modules/**"],
    // It has a control plane to take down.
    killBehavior: "polite",
  });
}

async function prepare(): Promise<{ project: string; node: string; script: string }> {
  const project = await chooseOperator();
  if (project.includes("${"))
    throw new Error(`VS Code reads the \${ in ${project} as a variable. Rename the folder.`);
  if (!installedCli(project)) await install(project);
  const cli = installedCli(project);
  if (!cli) throw new Error("Trimtab is still not installed. The terminal has what npm said.");
  return { project, node: cli[0], script: cli[1] };
}

async function install(project: string): Promise<void> {
  const question = "This project's dependencies are not installed.";
  answered(await window.showInformationMessage(question, { modal: true }, "Run npm install"));
  const task = taskOf(project, "install", new ShellExecution("npm install", { cwd: project }));
  const execution = await tasks.executeTask(task);
  await new Promise<void>((resolve) => {
    const listener = tasks.onDidEndTask((ended) => {
      if (ended.execution !== execution) return;
      listener.dispose();
      resolve();
    });
  });
}

function taskOf(project: string, command: string, execution: ProcessExecution | ShellExecution): Task {
  const scope = workspace.getWorkspaceFolder(Uri.file(project)) ?? TaskScope.Workspace;
  return new Task(
    { type: "trimtab", command, project },
    scope,
    `${command} ${basename(project)}`,
    "trimtab",
    execution,
    [],
  );
}

function runningDev(project: string) {
  return tasks.taskExecutions.find(
    ({ task: { definition } }) =>
      definition.type === "trimtab" && definition.command === "dev" && definition.project === project,
  );
}
