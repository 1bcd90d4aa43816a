// What already runs a project's operator. Two of them would each take the name, and neither would be the one watched.
import { findGateways } from "@trimtab/protocol/announce";
import { debug, type DebugSession, Disposable, type TaskExecution, tasks } from "vscode";
import { inWorkspace } from "../watch/paths.ts";

/** The field of a debug configuration that names its project. */
export const PROJECT_FIELD = "trimtabProject";

/** The project's "Start Dev", if it runs. */
export function taskIn(project: string): TaskExecution | undefined {
  return tasks.taskExecutions.find(
    ({ task: { definition } }) =>
      definition.type === "trimtab" && definition.command === "dev" && definition.project === project,
  );
}

/** The process id of an operator that runs in the project's folder, whoever started it. */
export async function processIn(project: string): Promise<number | undefined> {
  const running = await findGateways().catch(() => []);
  return running.find(({ cwd }) => inWorkspace(cwd, [project]) === project)?.pid;
}

/** The sessions of "Debug Operator". VS Code has no list of them, and the user can restart one. */
export class DebugSessions {
  readonly #sessions = new Set<DebugSession>();
  readonly #subscriptions = Disposable.from(
    debug.onDidStartDebugSession((session) => this.#sessions.add(session)),
    debug.onDidTerminateDebugSession((session) => this.#sessions.delete(session)),
  );

  in(project: string): DebugSession | undefined {
    return [...this.#sessions].find(
      ({ configuration, parentSession }) => !parentSession && configuration[PROJECT_FIELD] === project,
    );
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }
}
