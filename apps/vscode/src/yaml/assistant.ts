// Completion, hover and go to definition in manifests.
import type { Cursor, Description } from "@trimtab/crd/assist";
import {
  CompletionItem,
  CompletionItemKind,
  type CompletionItemProvider,
  type DefinitionProvider,
  Hover,
  type HoverProvider,
  type Location,
  MarkdownString,
  type Position,
  SnippetString,
  type TextDocument,
} from "vscode";
import type { Kinds } from "../kinds.ts";
import { rangeOf } from "../range.ts";
import { CRD_KIND, placeOf } from "./documents.ts";
import { markdownOf } from "./markdown.ts";
import { CRD_SNIPPET, type Snippet, SNIPPETS } from "./snippets.ts";

const ICONS = {
  field: CompletionItemKind.Field,
  value: CompletionItemKind.EnumMember,
  kind: CompletionItemKind.Class,
};

/** Answers from the known kinds, and has nothing to say in other YAML. */
export class Assistant implements CompletionItemProvider, HoverProvider, DefinitionProvider {
  readonly #kinds: Kinds;
  readonly #descriptions = new WeakMap<CompletionItem, Description>();

  constructor(kinds: Kinds) {
    this.#kinds = kinds;
  }

  async provideCompletionItems(
    document: TextDocument,
    position: Position,
  ): Promise<CompletionItem[] | undefined> {
    const found = await this.#find(document, position, /^(c|cr|crd)?$/.test(document.lineAt(position).text));
    if (!found) return undefined;
    const { assist, cursor, crds } = found;
    if (cursor.kind === CRD_KIND && cursor.role === "bare" && !cursor.inFlow) {
      return SNIPPETS.map((snippet) => snippetItem(snippet, cursor));
    }
    const items = assist
      .completionsAt(cursor, crds)
      .map(({ is, label, text, isPreferred, goesOn, description }) => {
        const item = new CompletionItem({ label, description: description?.type }, ICONS[is]);
        item.insertText = text;
        item.range = rangeOf(cursor.span);
        item.sortText = `${isPreferred ? 0 : 1}${label}`;
        // What is typed is matched from the word's start, which may be a quote.
        const quote = /^["']?/.exec(document.getText(item.range))?.[0] ?? "";
        item.filterText = quote + label.replace(/^"/, "");
        if (description) this.#descriptions.set(item, description);
        if (goesOn) item.command = { title: "Suggest", command: "editor.action.triggerSuggest" };
        return item;
      });
    const isEmpty = cursor.role === "bare" && cursor.path.length === 0 && cursor.siblings.size === 0;
    return isEmpty ? [...items, snippetItem(CRD_SNIPPET, cursor)] : items;
  }

  // VS Code parses all Markdown that it is given, so only the item in focus gets its own.
  resolveCompletionItem(item: CompletionItem): CompletionItem {
    const description = this.#descriptions.get(item);
    if (description) item.documentation = new MarkdownString(markdownOf(description));
    return item;
  }

  async provideHover(document: TextDocument, position: Position): Promise<Hover | undefined> {
    const found = await this.#find(document, position);
    if (!found?.field) return undefined;
    const name = found.field.path.findLast((step) => typeof step === "string");
    const markdown = markdownOf(found.assist.describeField(found.field), name);
    return new Hover(new MarkdownString(markdown), rangeOf(found.cursor.span));
  }

  async provideDefinition(document: TextDocument, position: Position): Promise<Location | undefined> {
    const { field, kinds } = (await this.#find(document, position)) ?? {};
    return field && kinds?.find(({ crd }) => crd === field.crd)?.locate(field.version, field.path);
  }

  async #find(document: TextDocument, position: Position, mayBeginCrd = false) {
    const kinds = this.#kinds.all();
    if (!mayBeginCrd && kinds.length === 0 && !document.getText().includes(CRD_KIND)) return undefined;
    const assist = await import("@trimtab/crd/assist");
    const cursor = assist.cursorAt(document.getText(), placeOf(position));
    if (!cursor) return undefined;
    const crds = kinds.map(({ crd }) => crd);
    // A word with no colon yet is no field, though it has the path of the map that it is in.
    const isField = cursor.role !== "bare" || typeof cursor.path.at(-1) === "number";
    return { assist, cursor, kinds, crds, field: isField ? assist.fieldAt(cursor, crds) : undefined };
  }
}

function snippetItem({ prefix, description, body }: Snippet, { span }: Cursor): CompletionItem {
  const item = new CompletionItem({ label: prefix, description }, CompletionItemKind.Snippet);
  item.insertText = new SnippetString(body.join("\n"));
  item.range = rangeOf(span);
  return item;
}
