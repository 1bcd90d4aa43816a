import type { Operator } from "@trimtab/core";
import { isNamespaceName, namespacedRoleOf } from "@trimtab/core/internal";
import { writeYaml } from "@trimtab/yaml";
import { type Command, InvalidArgumentError } from "commander";
import { Failure, UsageError } from "../failure.ts";
import { carryOut, changesIn } from "../manifests/folder.ts";
import { accountOf, kustomizationOf, manifestsOf, type Placement } from "../manifests/objects.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { tell } from "../terminal/output.ts";

interface Options extends Placement {
  readonly out?: string;
  readonly check?: boolean;
}

const DONE = { create: "Wrote", update: "Updated", remove: "Removed", foreign: "Kept" };
const STALE = {
  create: "is missing",
  update: "differs",
  remove: "is no longer generated",
  foreign: "was not generated for this operator",
};
// Client-side apply keeps a copy of the object in an annotation, and annotations end at this size.
const LARGEST_FOR_CLIENT_SIDE_APPLY = 256 * 1024;

const EXAMPLES = `
Examples:
  trimtab manifests --image registry.example.com/shop:1.0 | kubectl apply --server-side -f -
  trimtab manifests --out deploy             then: kubectl apply --server-side -k deploy
  trimtab manifests --out deploy --check     in CI`;

/** `trimtab manifests`. */
export function define(command: Command): void {
  command
    .description("Generate an operator's CRDs, ServiceAccount, least-privilege RBAC and Deployment.")
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("--image <image>", "the operator's image (default: NAME:latest)", image)
    .option("-n, --namespace <name>", "an existing namespace to run in (default: a new NAME-system)", name)
    .option("--bind <namespaces>", "with namespaces by label: where to bind the operator's role", names)
    .option("-o, --out <folder>", "write files and a kustomization, in place of printing")
    .option("--check", "write nothing, and exit with 1 if the files in --out are stale")
    .addHelpText("after", EXAMPLES)
    .action(generate);
}

async function generate(entry: string | undefined, options: Options): Promise<void> {
  const { out, check } = options;
  if (out === "" || (check && out === undefined))
    throw new UsageError("Name the folder, as in --out deploy.");
  const operator = await loadOperator(findEntry(entry));
  const { namespaces } = operator["~options"];
  const follows = namespaces !== undefined && "labels" in namespaces;
  if (options.bind && !follows) {
    throw new UsageError(
      "--bind is for an operator with namespaces: { labels }.",
      "To limit this one to some namespaces, give createOperator their names in `namespaces`.",
    );
  }

  const manifests = manifestsOf(operator, options);
  const objects = manifests.flatMap((manifest) => manifest.objects);
  if (out === undefined) {
    process.stdout.write(writeYaml(objects));
  } else {
    const files = [...manifests, kustomizationOf(manifests)];
    const changes = changesIn(
      out,
      operator.name,
      new Map(files.map((it) => [it.file, writeYaml(it.objects)])),
    );
    if (check && changes.length > 0) {
      throw new Failure(
        `The manifests in ${out} are stale.`,
        ...changes.map(({ type, path }) => `  ${path} ${STALE[type]}`),
        "Run the same command without --check.",
      );
    }
    carryOut(changes);
    tell(...changes.map(({ type, path }) => [`${DONE[type]} ${path}`]));
    if (changes.length === 0) tell([`The manifests in ${out} are up to date.`]);
  }

  if (check) return;
  if (follows && !options.bind) explainBinding(operator, options);
  if (objects.some((object) => Buffer.byteLength(JSON.stringify(object)) > LARGEST_FOR_CLIENT_SIDE_APPLY)) {
    tell(["A CRD is over 256 KiB, so kubectl apply needs --server-side."]);
  }
}

function explainBinding(operator: Operator, placement: Placement): void {
  const { name, namespace } = accountOf(operator, placement);
  const role = namespacedRoleOf(name);
  tell(
    ["The operator follows namespaces by label, and may work in none yet. Name them in --bind, or for each:"],
    [
      `  kubectl -n NAMESPACE create rolebinding ${role} --clusterrole=${role} --serviceaccount=${namespace}:${name}`,
    ],
  );
}

function image(text: string): string {
  if (/^[\w[][\w.:/@[\]-]*$/.test(text)) return text;
  throw new InvalidArgumentError("Give an image's name, such as registry.example.com/shop:1.0.");
}

function name(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError("A namespace's name is up to 63 lower-case letters, digits and dashes.");
}

function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((word) => name(word.trim()))];
}
