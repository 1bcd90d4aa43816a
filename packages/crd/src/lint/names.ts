// The names of a CRD, of its kind and of its versions, and its own metadata.
import type { Path, Problem } from "../finding/index.ts";
import { NAMES } from "../grammar/index.ts";
import type { Crd } from "../input/index.ts";
import { checkResource } from "../validate/metadata.ts";
import { checkChoice, quote, type Report } from "./report.ts";

const APPROVAL = "api-approved.kubernetes.io";

/** Refuses a name that is no DNS label. A kind may have capitals too. */
export function checkLabel(report: Report, path: Path, name: string, capitals = false): void {
  if (NAMES.dns1035Label.fits(capitals ? name.toLowerCase() : name)) return;
  const problem =
    name === ""
      ? `${path.findLast((it) => typeof it === "string")} needs a name`
      : `${quote(name)} is not a valid name`;
  const letters = capitals ? "letters" : "lower-case letters";
  report.error(
    "bad-name",
    path,
    `${problem}. Use up to 63 ${letters}, digits and dashes, from a letter to a letter or digit.`,
  );
}

/** Checks the group, the scope and the names. */
export function checkNames({ metadata, spec }: Crd, report: Report): void {
  const { group, names } = spec;
  if (!NAMES.dns1123Subdomain.fits(group) || !group.includes(".")) {
    const problem = group === "" ? "The group is missing" : `${quote(group)} is not a valid group`;
    report.error(
      "bad-name",
      ["spec", "group"],
      `${problem}. Use a lower-case domain with a dot, such as example.com.`,
    );
  }
  checkChoice(report, "bad-scope", ["spec", "scope"], spec.scope, ["Namespaced", "Cluster"]);

  const at = (...steps: Path): Path => ["spec", "names", ...steps];
  checkLabel(report, at("plural"), names.plural);
  checkLabel(report, at("kind"), names.kind, true);
  if (names.singular) checkLabel(report, at("singular"), names.singular);
  if (names.listKind || NAMES.dns1035Label.fits(names.kind.toLowerCase())) {
    checkLabel(report, at("listKind"), names.listKind ?? `${names.kind}List`, true);
  }
  if (names.listKind === names.kind) {
    report.error(
      "bad-name",
      at("listKind"),
      "listKind must differ from kind. Leave it out, to get the kind and List.",
    );
  }
  for (const list of ["shortNames", "categories"] as const) {
    names[list]?.forEach((name, index) => checkLabel(report, at(list, index), name));
  }

  const wanted = `${names.plural}.${group}`;
  if (metadata.name !== wanted) {
    report.error(
      "bad-name",
      ["metadata", "name"],
      `A CRD is named after its plural and its group, so this must be ${quote(wanted)}.`,
    );
  } else if (wanted.length > 253) {
    report.error(
      "bad-name",
      ["metadata", "name"],
      "A CRD's name has at most 253 characters. Shorten the plural or the group.",
    );
  }

  const approval = metadata.annotations?.[APPROVAL] ?? "";
  if (
    /(^|\.)(k8s|kubernetes)\.io$/.test(group) &&
    !/^(unapproved|[a-z][-+.a-z\d]*:\/\/[^\s/?#]+(\/|\?|$))/.test(approval)
  ) {
    report.error(
      "protected-group",
      approval ? ["metadata", "annotations", APPROVAL] : ["spec", "group"],
      `This group belongs to the Kubernetes project. Use your own domain, or set the annotation ${APPROVAL} to the approval's URL, or to a reason that starts with "unapproved".`,
    );
  }
}

/** Checks what every object's metadata must obey. The name has a stricter rule, and a namespace is ignored. */
export function checkMetadata({ metadata }: Crd, report: Report): void {
  const problems: Problem[] = [];
  checkResource({ metadata: { ...metadata, name: "a", namespace: undefined } }, [], problems);
  for (const { path, message, atKey } of problems) report.error("bad-metadata", path, message, atKey);
}
