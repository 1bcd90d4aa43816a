// The questions of the "New …" commands. Escape throws a CancellationError, which ends a command quietly.
import { FIELD_TYPES, nameProblem, parseFields, type ResourceRequest } from "@trimtab/crd/scaffold";
import { window, type InputBoxOptions, type QuickPickItem } from "vscode";
import { answered } from "../command.ts";
import { inert } from "../inert.ts";

/** Asks for a text, and shows what is wrong with it at each keystroke. `check` gives that, or throws it. */
export async function askText(
  options: InputBoxOptions,
  check: (text: string) => string | void,
): Promise<string> {
  const validateInput = (text: string) => {
    try {
      return inert(check(text.trim()) ?? "");
    } catch (error) {
      return inert((error as Error).message);
    }
  };
  return answered(await window.showInputBox({ ...options, ignoreFocusOut: true, validateInput })).trim();
}

/** Asks for one of some items. */
export async function askChoice<T extends QuickPickItem>(
  title: string,
  question: string,
  items: T[],
): Promise<T> {
  return answered(await window.showQuickPick(items, { title, placeHolder: question, ignoreFocusOut: true }));
}

/** Asks for a resource. `check` throws if its names are taken. */
export async function askResource(
  title: string,
  defaults: { group?: string | undefined; kind?: string },
  check?: (request: ResourceRequest) => unknown,
): Promise<ResourceRequest> {
  const group = await askText(
    { title, prompt: "The API group: a domain of your own.", value: defaults.group ?? "example.com" },
    (text) => nameProblem("group", text),
  );
  const kind = await askText(
    {
      title,
      prompt: "The kind: singular and in CamelCase.",
      placeHolder: "Backup",
      value: defaults.kind ?? "",
    },
    (text) => nameProblem("kind", text) ?? void check?.({ group, kind: text }),
  );
  const { label: scope } = await askChoice(title, "The scope", [
    { label: "Namespaced", description: "Each object is in a namespace" } as const,
    { label: "Cluster", description: "Objects belong to the whole cluster" } as const,
  ]);
  const prompt = `The fields of its spec, as NAME:TYPE or NAME:TYPE:optional. Types: ${FIELD_TYPES.join(", ")}.`;
  const fields = await askText({ title, prompt, value: "message:string" }, (text) => void parseFields(text));
  return { group, kind, scope, fields: parseFields(fields) };
}
