import { CodeLens, Disposable, EventEmitter, languages, type TextDocument } from "vscode";
import { findDefinitions } from "./definitions.ts";
import { describeCounts } from "./health.ts";
import type { Node } from "./nodes.ts";
import { type Session, workspaceFolders } from "./session.ts";
import { isLocal, isOwn } from "./target.ts";

/** Keeps each controller's counts above its definition. */
export function showLenses(session: Session): Disposable {
  const changed = new EventEmitter<void>();
  let shown = "";
  const listener = session.onDidChange(() => {
    const { live } = session;
    const controllers = live?.mirror.operator?.controllers ?? [];
    const counts = controllers
      .map(({ name }) => live && name + describeCounts(live, name, live.client.now()))
      .join();
    if (counts !== shown) changed.fire();
    shown = counts;
  });

  function provideCodeLenses(document: TextDocument): CodeLens[] {
    const { live } = session;
    if (!live || (isLocal(live.target) && !isOwn(live.target, workspaceFolders()))) return [];
    const controllers = live.mirror.operator?.controllers ?? [];
    return findDefinitions(document.getText(), controllers).flatMap(({ offset, controller }) => {
      const { range } = document.lineAt(document.positionAt(offset));
      const node: Node = { id: controller.name, type: "controller", controller };
      const title = describeCounts(live, controller.name, live.client.now());
      return [
        new CodeLens(range, { title, command: "trimtab.findObject", arguments: [node] }),
        new CodeLens(range, { title: "Tail", command: "trimtab.tail", arguments: [node] }),
      ];
    });
  }

  const provider = languages.registerCodeLensProvider(
    ["typescript", "javascript"].map((language) => ({ language, scheme: "file" })),
    { onDidChangeCodeLenses: changed.event, provideCodeLenses },
  );
  return Disposable.from(changed, listener, provider);
}
