// CRDs and manifests in YAML. The parsers are loaded only once a file has something for them.
import { commands, type ExtensionContext, languages, window } from "vscode";
import type { Kinds } from "../kinds.ts";
import { Assistant } from "./assistant.ts";
import { convertToTypeScript, conversionLenses } from "./convert.ts";
import { Definitions } from "./definitions.ts";
import { Diagnostics } from "./diagnostics.ts";
import { YAML } from "./documents.ts";
import { Kustomizations } from "./kustomizations.ts";

/** Registers all that works on YAML. */
export function activateYaml(context: ExtensionContext, kinds: Kinds): void {
  const kustomizations = new Kustomizations();
  const definitions = new Definitions(kinds, kustomizations);
  const diagnostics = new Diagnostics(kinds, definitions, kustomizations);
  const assistant = new Assistant(kinds);
  context.subscriptions.push(
    kustomizations,
    definitions,
    diagnostics,
    languages.registerCompletionItemProvider(YAML, assistant),
    languages.registerHoverProvider(YAML, assistant),
    languages.registerDefinitionProvider(YAML, assistant),
    languages.registerCodeActionsProvider(YAML, diagnostics),
    languages.registerCodeLensProvider(YAML, { provideCodeLenses: conversionLenses }),
    commands.registerCommand("trimtab.convertToTypeScript", convertToTypeScript),
    commands.registerCommand("trimtab.findCrds", async () => {
      await definitions.scan();
      const count = new Set(kinds.all().map(({ crd }) => crd.metadata.name)).size;
      void window.showInformationMessage(`The workspace defines ${count} ${count === 1 ? "kind" : "kinds"}.`);
    }),
  );
  void definitions.scan();
}
