// The commands that act on a running operator.
import { dashboardAddress, objectView, runView } from "@trimtab/protocol/links";
import { describeObject, type SourceLine } from "@trimtab/protocol/record";
import { env, Range, UIKind, Uri, window } from "vscode";
import { answered } from "../command.ts";
import type { Node } from "./nodes.ts";
import { liveLink, pickObject, pickPaused, subjectOf } from "./pickers.ts";
import type { Session } from "./session.ts";
import { isLocal } from "./target.ts";
import { briefAndInert } from "./text.ts";

/** Asks the operator to run an object. */
export async function reconcileNow(session: Session, node?: Node): Promise<void> {
  const link = liveLink(session);
  const { controller, object } = subjectOf(node) ?? (await pickObject(link, "Reconcile Now"));
  await link.client.ask("act", {
    type: "reconcile",
    controller,
    namespace: object.namespace,
    name: object.name,
  });
  window.setStatusBarMessage(briefAndInert(`Asked for a run of ${describeObject(object)}`), 3000);
}

/** Asks why, and has the operator set the annotation that pauses an object. */
export async function pauseObject(session: Session, node?: Node): Promise<void> {
  const link = liveLink(session);
  const { controller, object } = subjectOf(node) ?? (await pickObject(link, "Pause Object"));
  const title = briefAndInert(`Pause ${describeObject(object)}`);
  const reason = answered(
    await window.showInputBox({ title, prompt: "Why it is paused. This can be left empty." }),
  );
  const { namespace, name } = object;
  await link.client.ask("act", { type: "pause", controller, namespace, name, reason });
  window.setStatusBarMessage(briefAndInert(`Paused ${describeObject(object)}`), 3000);
}

/** Has the operator remove that annotation. */
export async function resumeObject(session: Session, node?: Node): Promise<void> {
  const link = liveLink(session);
  const { controller, object } = subjectOf(node) ?? (await pickPaused(link));
  await link.client.ask("act", {
    type: "resume",
    controller,
    namespace: object.namespace,
    name: object.name,
  });
  window.setStatusBarMessage(briefAndInert(`Resumed ${describeObject(object)}`), 3000);
}

/** Opens the dashboard in the browser, at a node's run or object. */
export async function openDashboard(session: Session, node?: Node): Promise<void> {
  const { target } = liveLink(session);
  const { findAgain, writeRedirect } = await import("@trimtab/protocol/node");
  const subject = subjectOf(node);
  const view = node && "entry" in node ? runView(node.entry.run.id) : subject && objectView(subject);
  const { url, token } = isLocal(target) ? await findAgain(target) : target;
  // An editor in a browser turns a loopback address into its proxy's, and code-server then drops the fragment.
  const reachable = env.uiKind === UIKind.Web ? (await env.asExternalUri(Uri.parse(url))).toString() : url;
  const address = dashboardAddress({ url: reachable, token }, view);
  // On Linux the address would be on xdg-open's command line. A file serves only if the browser is on this machine.
  if (process.platform !== "linux" || env.uiKind === UIKind.Web || env.remoteName) {
    return void (await env.openExternal(Uri.parse(address)));
  }
  await env.openExternal(Uri.file(await writeRedirect(address)));
  void offerAddress(address);
}

// A sandboxed browser, such as a Snap, cannot read the file.
async function offerAddress(address: string): Promise<void> {
  const message = "If the browser does not show the dashboard, paste its address there.";
  if (await window.showInformationMessage(message, "Copy Address")) await env.clipboard.writeText(address);
}

/** Opens the line that made a write, or at which a handler threw, denied or chose to wait. */
export async function goToSource(session: Session, node?: Node): Promise<void> {
  const source = node && sourceOf(node);
  if (!source)
    throw new Error(
      "No line of yours is recorded for this. Only a throw, a wait, a write and a denial have one.",
    );
  const place = session.locate((node.type === "note" && node.blame) || { source });
  if (!place)
    throw new Error(`No file of this workspace is known to be ${source.file}. Open the operator's project.`);
  const { line } = place.range.start;
  await window.showTextDocument(place.uri, { selection: new Range(line, 0, line, 0) });
}

function sourceOf(node: Node): SourceLine | undefined {
  if (node.type === "note") return node.blame?.source;
  if (node.type === "write") return node.write.source;
  if (node.type === "run") return node.entry.source;
  if (node.type === "admission") return node.call.admission.source;
  return node.type === "object" ? node.state.last?.source : undefined;
}
