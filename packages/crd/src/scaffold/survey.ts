// What a project already declares.
import type { Program } from "@babel/types";
import { callsOf, constantsOf, exportsOf, nameOf, optionOf, parseModule, valueOf } from "../syntax/index.ts";

/** The text of each module of a project, by its path. */
export type Sources = Readonly<Record<string, string>>;

/** Whether a folder of this name may hold a project's sources. */
export function isSourceFolder(name: string): boolean {
  return !/^(\.|(node_modules|dist|test)$)/.test(name);
}

/** Whether a file of this name is one of a project's sources. */
export function isSourceModule(name: string): boolean {
  return /(?<!\.test|\.d)\.m?ts$/.test(name);
}

/** Whether a file of this name in `samples/` is a manifest. */
export function isSample(name: string): boolean {
  return /\.(ya?ml|json)$/.test(name);
}

/** A kind that the project defines. */
export interface DefinedKind {
  readonly identifier: string;
  readonly kind: string;
  readonly group: string | undefined;
  readonly path: string;
  readonly isExported: boolean;
  /** Whether Trimtab writes its conditions. */
  readonly managesStatus: boolean;
}

/** A controller or a webhook that the project defines. */
export interface DefinedHandler {
  /** The identifier of its kind. */
  readonly of: string | undefined;
  readonly name: string | undefined;
  readonly path: string;
}

/** The kinds, controllers and webhooks in those modules that can be parsed. */
export function survey(sources: Sources): {
  kinds: DefinedKind[];
  controllers: DefinedHandler[];
  webhooks: DefinedHandler[];
} {
  const modules = Object.entries(sources).flatMap(([path, text]) => {
    try {
      return /define(Resource|Kind|Controller|Webhook)/.test(text)
        ? [{ path, program: parseModule(text) }]
        : [];
    } catch {
      // A module that is half typed should not keep others from being added.
      return [];
    }
  });
  const kinds = modules.flatMap(({ path, program }) => kindsIn(path, program));
  const handlers = (definer: string) =>
    modules.flatMap(({ path, program }) =>
      callsOf(program, definer).map(({ arguments: [first, options] }) => {
        const of = nameOf(first);
        const kind = kinds.find(({ identifier }) => identifier === of)?.kind ?? of;
        return { of, path, name: nameOf(optionOf(program, options, "name")) ?? kind?.toLowerCase() };
      }),
    );
  return { kinds, controllers: handlers("defineController"), webhooks: handlers("defineWebhook") };
}

/** The API group of the first resource that a project manages, as the default for its next. */
export function groupOf(sources: Sources): string | undefined {
  return survey(sources).kinds.find(({ managesStatus, group }) => managesStatus && group)?.group;
}

/** The identifiers of the kinds that a project defines. */
export function kindsOf(sources: Sources): string[] {
  return survey(sources).kinds.map(({ identifier }) => identifier);
}

/** The path of the module that defines the kind of a manifest, if one does. */
export function moduleDefining(sources: Sources, apiVersion: string, kind: string): string | undefined {
  return survey(sources).kinds.find(
    (it) => it.kind === kind && (it.group === undefined || apiVersion.startsWith(`${it.group}/`)),
  )?.path;
}

function kindsIn(path: string, program: Program): DefinedKind[] {
  const resources = callsOf(program, "defineResource");
  const exported = exportsOf(program);
  return [...resources, ...callsOf(program, "defineKind")].flatMap((call) => {
    const identifier = nameOf(constantsOf(program).find(({ init }) => valueOf(program, init) === call)?.id);
    if (identifier === undefined) return [];
    const option = (name: string) => optionOf(program, call.arguments[0], name);
    const manages = option("managesStatus");
    return {
      identifier,
      kind: nameOf(option("kind")) ?? identifier,
      group: nameOf(option("group")),
      path,
      isExported: exported.includes(identifier),
      managesStatus: resources.includes(call) && !(manages?.type === "BooleanLiteral" && !manages.value),
    };
  });
}
