// Runs `trimtab dev`, as a task or under the debugger.
import { basename } from "node:path";
import {
  commands,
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
import { tick } from "../walkthrough.ts";
import { installedCli } from "./cli.ts";
import { chooseOperator } from "./projects.ts";
import { type DebugSessions, processIn, PROJECT_FIELD, taskIn } from "./running.ts";

interface Launch {
  readonly project: string;
  readonly node: string;
  readonly script: string;
}

/** The projects for which a start is under way. Neither a task nor a debug session shows at once. */
const starting = new Set<string>();

/** "Start Dev". If it runs already, its terminal is shown. It takes the place of the project's "Debug Operator". */
export function startDev(sessions: DebugSessions): Promise<void> {
  return oneAtATime(async ({ project, node, script }) => {
    const task = taskOf(project, "dev", new ProcessExecution(node, [script, "dev"], { cwd: project }));
    task.isBackground = true;
    if (taskIn(project)) return window.terminals.find(({ name }) => name.includes(task.name))?.show();
    await makeWay(project, sessions, "Start");
    await tasks.executeTask(task);
    tick("dev");
  });
}

/** "Debug Operator". If it runs already, it is shown. It takes the place of the project's "Start Dev". */
export function debugOperator(sessions: DebugSessions): Promise<void> {
  return oneAtATime(async (launch) => {
    if (sessions.in(launch.project)) return void (await commands.executeCommand("workbench.view.debug"));
    await makeWay(launch.project, sessions, "Debug");
    if (!(await startDebugging(launch))) return;
    tick("dev");
    tick("debug");
  });
}

async function oneAtATime(start: (launch: Launch) => Promise<void>): Promise<void> {
  const project = await chooseOperator();
  if (starting.has(project)) return;
  starting.add(project);
  try {
    await start(await prepare(project));
  } finally {
    starting.delete(project);
  }
}

/** Asks before it stops what runs the project's operator. What the extension did not start, it does not stop. */
async function makeWay(project: string, sessions: DebugSessions, verb: "Start" | "Debug"): Promise<void> {
  const ask = async (question: string, detail: string, yes: string) =>
    answered(await window.showWarningMessage(question, { modal: true, detail }, yes));
  const [task, session] = [taskIn(project), sessions.in(project)];
  if (task || session) {
    const question = session ? "Stop debugging the operator?" : "Stop the running trimtab dev?";
    await ask(question, "Its local cluster is deleted, and a new one is started.", `Stop and ${verb}`);
    task?.terminate();
    if (session) await debug.stopDebugging(session);
    return;
  }
  const pid = await processIn(project);
  if (pid === undefined) return;
  const detail = `It is process ${pid}, which was not started from this window. Stop it first, unless you want two.`;
  await ask("This project's operator is running already.", detail, `${verb} Another`);
}

function startDebugging({ project, node, script }: Launch): Thenable<boolean> {
  return debug.startDebugging(workspace.getWorkspaceFolder(Uri.file(project)), {
    [PROJECT_FIELD]: project,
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

async function prepare(project: string): Promise<Launch> {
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
