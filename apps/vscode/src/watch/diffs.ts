import type { RecordedWrite, RunRecord } from "@trimtab/protocol/record";
import { describeWriteAction } from "@trimtab/protocol/wording";
import { commands, Disposable, Uri, workspace } from "vscode";
import { brief } from "./text.ts";

const SCHEME = "trimtab-write";

/** Shows writes in the diff editor. A text is kept for as long as its document is open. */
export class Diffs {
  readonly #texts = new Map<string, string>();
  readonly #subscriptions = Disposable.from(
    workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ path }) =>
        this.#texts.get(path) ?? "# Open this write again from the Trimtab view.\n",
    }),
    workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && this.#texts.delete(uri.path)),
  );

  async show(record: RunRecord, write: RecordedWrite): Promise<void> {
    const { sidesOf } = await import("./sides.ts");
    const sides = sidesOf(write);
    if (!sides)
      throw new Error(
        "The record shows no change: the earlier object was not at hand, or only the server's bookkeeping changed.",
      );
    const uris = sides.map((text, side) => {
      const path = `/${encodeURIComponent(record.run.id)}/${record.writes.indexOf(write)}/${side === 0 ? "before" : "after"}.yaml`;
      this.#texts.set(path, text);
      return Uri.from({ scheme: SCHEME, path });
    });
    const title = brief(`${describeWriteAction(write, record.run.object.namespace)} (${record.run.id})`);
    // A command and its output have no before and after.
    if (sides[0] === sides[1]) await commands.executeCommand("vscode.open", uris[1], {}, title);
    else await commands.executeCommand("vscode.diff", ...uris, title);
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }
}
