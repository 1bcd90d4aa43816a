import { basename } from "node:path";
import type { Operator } from "@trimtab/core";
import { describeOperator, namespacedRoleOf } from "@trimtab/core/description";
import { writeYaml } from "@trimtab/yaml";
import { type Command, InvalidArgumentError } from "commander";
import { wholeNumber } from "../arguments.ts";
import { namespaceName } from "../cluster/namespace-name.ts";
import { Failure, UsageError } from "../failure.ts";
import { carryOut, type Change, changesIn } from "../manifests/folder.ts";
import { deploymentNameOf } from "../manifests/names.ts";
import { accountOf, kustomizationOf, manifestsOf, type Placement, SHARD_FILE } from "../manifests/objects.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { shardNames } from "../shards/names.ts";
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
  trimtab manifests --out deploy --shards a,b
  trimtab manifests --out deploy --check     in CI`;

/** `trimtab manifests`. */
export function define(command: Command): void {
  command
    .description(
      "Generate an operator's CRDs, ServiceAccount, least-privilege RBAC, Deployment and webhook Service.",
    )
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("--image <image>", "the operator's image (default: NAME:latest)", image)
    .option(
      "-n, --namespace <name>",
      "an existing namespace to run in (default: a new NAME-system)",
      namespaceName,
    )
    .option("--bind <namespaces>", "with namespaces by label: where to bind the operator's role", names)
    .option("--replicas <number>", "the Pods of each Deployment (default: 2)", wholeNumber(1, 100))
    .option("--shards <names>", "a Deployment for each of these, and one for the default shard", shardNames)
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
  const { namespaces, leaderElection, shard, controllers, rules } = describeOperator(operator);
  const unbounded = controllers.find(({ ownsAnyKind }) => ownsAnyKind);
  if (unbounded && rules === undefined) {
    throw new UsageError(
      `The ${unbounded.name} controller owns anyKind, so its permissions cannot be worked out.`,
      'Give createOperator the rules for what it may apply, as in rules: [{ kind: ConfigMap, verbs: ["get", "list", ' +
        '"watch", "create", "patch", "delete"] }]. If it applies only through ctx.cluster, write rules: [].',
    );
  }
  if (leaderElection === false && (options.replicas ?? 1) > 1) {
    throw new UsageError(
      "With leaderElection: false, every replica would run every object.",
      "Remove that from createOperator, or leave out --replicas.",
    );
  }
  if (shard !== undefined && options.shards) {
    throw new UsageError(
      `The code names the shard ${shard}, so every Deployment would run that one.`,
      "Remove shard from createOperator. Each Deployment sets TRIMTAB_SHARD.",
    );
  }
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
    explainRemovedShards(operator, options, changes);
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

function explainRemovedShards(operator: Operator, placement: Placement, changes: readonly Change[]): void {
  const shards = changes.flatMap(({ type, path }) =>
    type === "remove" ? (SHARD_FILE.exec(basename(path))?.[1] ?? []) : [],
  );
  if (shards.length === 0) return;
  const { namespace } = accountOf(operator, placement);
  const deployments = shards.map((shard) => deploymentNameOf(operator.name, shard));
  tell(
    ["kubectl apply deletes no Deployment. Before you apply these files:"],
    [`  trimtab shards spread --namespace ${namespace} --remove ${shards.join()}`],
    [`  kubectl -n ${namespace} delete deployment --cascade=foreground ${deployments.join(" ")}`],
  );
}

function image(text: string): string {
  if (/^[\w[][\w.:/@[\]-]*$/.test(text)) return text;
  throw new InvalidArgumentError("Give an image's name, such as registry.example.com/shop:1.0.");
}

function names(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").map((word) => namespaceName(word.trim()))];
}
