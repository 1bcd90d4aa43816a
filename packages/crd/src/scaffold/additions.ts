// Additions to a project that exists.
import { linkWith } from "./links.ts";
import { camel, checkName, kebab, pascal } from "./names.ts";
import { ScaffoldError, type Plan } from "./plan.ts";
import {
  firstController,
  resourceFile,
  resourceOf,
  sampleFile,
  type Link,
  type ResourceRequest,
} from "./resource.ts";
import type { Samples } from "./specimens.ts";
import { survey, type DefinedHandler, type DefinedKind, type Sources } from "./survey.ts";
import { DEFINERS, extensionIn, wire, type Member } from "./wiring.ts";

/** What a plan needs to know of a project. */
export interface Project {
  /** The path of the module whose default export is the operator. */
  readonly entry: string;
  /** The text of the entry, and of the other modules beside and below it, by path. */
  readonly sources: Sources;
  readonly samples?: Samples;
}

/** A new controller or webhook. */
export interface HandlerRequest {
  /** A kind that the project defines, or one of `builtIn`. */
  readonly kind: string;
  /** Needed if the kind has one already. */
  readonly name?: string | undefined;
  /** The kinds that `trimtab/kinds` exports. */
  readonly builtIn: readonly string[];
}

/** A resource with its controller, a sample and a test, wired into the operator. Or only the resource. */
export function planResource(project: Project, request: ResourceRequest, { controller = true } = {}): Plan {
  const resource = resourceOf(request);
  const { kind } = resource;
  const { entry, text, source, link } = layoutOf(project);
  const { kinds, controllers } = survey(project.sources);
  const namesake = kinds.find((it) => it.kind.toLowerCase() === kind.toLowerCase());
  if (namesake) {
    throw new ScaffoldError(`${namesake.path} defines ${namesake.kind} already. Choose another kind.`);
  }
  const definition = resourceFile(resource, source);
  const reexport = { name: kind, from: link(entry, definition.path) };
  // With no controller its CRD is not installed, so a sample could not be applied.
  if (!controller) return { files: [definition], ...wire(entry, text, { reexport }) };

  const rival = controllers.find(({ name }) => name === kind.toLowerCase());
  if (rival) {
    throw new ScaffoldError(
      `${rival.path} has a controller named ${rival.name} already. Choose another kind.`,
    );
  }
  const first = firstController(resource, { source, definition: definition.path, link });
  const member = {
    list: "controllers",
    name: first.identifier,
    from: link(entry, first.controller.path),
  } as const;
  return {
    files: [definition, first.controller, sampleFile(resource), first.test],
    ...wire(entry, text, { reexport, member }),
  };
}

/** A controller of a kind that exists, wired into the operator. */
export function planController(project: Project, request: HandlerRequest): Plan {
  const layout = layoutOf(project);
  const { kinds, controllers } = survey(project.sources);
  const subject = subjectOf("controller", request, kinds, controllers);
  const { own, kind, name, stem } = subject;
  const identifier = `${camel(stem)}Controller`;
  const isSecond = own?.managesStatus && controllers.some(({ of }) => of === kind);
  const options = [
    ...(request.name ? [`name: "${name}",`] : []),
    ...(isSecond
      ? ["// Another controller of this kind writes Ready.", `condition: "${pascal(name)}Ready",`]
      : []),
    "// Declare the kinds of its children in `owns`, and those that it only reads in `reads`.",
    "async reconcile({ metadata }, ctx) {",
    "  ctx.log.info(`Reconciling ${metadata.name}`);",
    "},",
  ];
  const code = (define: string) =>
    `const ${identifier} = ${define}(${kind}, {\n${options.map((line) => `  ${line}\n`).join("")}});`;

  if (own && own.path !== layout.entry && !own.isExported)
    throw new ScaffoldError(`${own.path} does not export ${kind}. Export it first.`);
  return placeHandler(layout, subject, { list: "controllers", name: identifier, code });
}

/** Puts a controller or a webhook into a module of its own, or into the entry, and lists it in the operator. */
export function placeHandler(
  { entry, text, source, link }: ReturnType<typeof layoutOf>,
  { own, kind, stem }: ReturnType<typeof subjectOf>,
  { list, name, code }: { list: Member["list"]; name: string; code: (define: string) => string },
): Plan {
  // A module of its own would import the entry, which imports it, and find the kind not yet defined.
  if (own?.path === entry) return { files: [], ...wire(entry, text, { member: { list, name, code } }) };

  const path = `${source}${list}/${stem}.ts`;
  const module = `import { ${DEFINERS[list]} } from "trimtab";
import { ${kind} } from "${own ? link(path, own.path) : "trimtab/kinds"}";

export ${code(DEFINERS[list])}
`;
  const member = { list, name, from: link(entry, path) };
  return { files: [{ path, text: module }], ...wire(entry, text, { member }) };
}

/** The kind that a request means, a free name, and the stem of the new files and identifiers. */
export function subjectOf(
  what: "controller" | "webhook",
  request: HandlerRequest,
  kinds: readonly DefinedKind[],
  others: readonly DefinedHandler[],
): { own: DefinedKind | undefined; kind: string; name: string; stem: string } {
  const isAsked = (name: string) => name.toLowerCase() === request.kind.toLowerCase();
  const own = kinds.find((it) => isAsked(it.identifier)) ?? kinds.find((it) => isAsked(it.kind));
  const kind = own?.identifier ?? request.builtIn.find(isAsked);
  if (kind === undefined) {
    const known = kinds.length > 0 ? ` It defines ${kinds.map((it) => it.identifier).join(", ")}.` : "";
    throw new ScaffoldError(
      `${JSON.stringify(request.kind)} is neither built in nor a kind of this project.${known} Add it as a resource first.`,
    );
  }
  const name = request.name ?? (own?.kind ?? kind).toLowerCase();
  checkName(what, name);
  const rival = others.find((it) => it.name === name);
  if (rival) {
    throw new ScaffoldError(
      `${rival.path} has a ${what} named ${name} already. Give the new one another name.`,
    );
  }
  return { own, kind, name, stem: request.name ?? kebab(own?.kind ?? kind) };
}

/** Where a project keeps its modules, and how they import each other. */
export function layoutOf({ entry, sources }: Project): {
  entry: string;
  text: string;
  source: string;
  link: Link;
} {
  const text = sources[entry];
  if (text === undefined) throw new ScaffoldError(`The project's sources lack its entry, ${entry}.`);
  const extension = extensionIn([text, ...Object.values(sources)].join("\n"));
  return { entry, text, source: entry.replace(/[^/]*$/, ""), link: linkWith(extension) };
}
