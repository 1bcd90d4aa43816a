import { type Command, InvalidArgumentError, Option } from "commander";
import { someOf, wholeNumber } from "../arguments.ts";
import { addClusterOptions } from "../cluster/connect.ts";
import { namespaceName } from "../cluster/namespace-name.ts";
import { AREAS, examine, type ExamineOptions, STUCK_AFTER } from "../doctor/examinations.ts";
import { reportLines, ruleLines } from "../doctor/report.ts";
import { DEFAULT_ENTRY, findEntry } from "../project/entry.ts";
import { loadOperator } from "../project/load.ts";
import { print, printJson, tell } from "../terminal/output.ts";

interface Options extends ExamineOptions {
  readonly json?: boolean;
  readonly missingRules?: boolean;
}

const EXAMPLES = `
Examples:
  trimtab doctor --service-account shop-system/shop-operator
  trimtab doctor --service-account shop-system/shop-operator --missing-rules > rules.yaml
  trimtab doctor --context staging --namespace operators --only webhooks --json`;

/** `trimtab doctor`. */
export function define(command: Command): void {
  const rules = new Option("--missing-rules", "print only the RBAC that grants the missing permissions");
  command
    .description("Check the server, and an operator's CRDs, permissions, Leases, objects and webhooks.")
    .argument("[ENTRY]", `the module whose default export is the operator (default: ${DEFAULT_ENTRY})`)
    .option("-n, --namespace <name>", "where the operator is deployed (default: NAME-system)", namespaceName)
    .option("--service-account <namespace/name>", "whose permissions to check (default: your own)", account)
    .option("--only <areas>", `check only some of: ${AREAS.join(", ")}`, someOf(AREAS))
    .option(
      "--stuck-after <seconds>",
      "when a deletion counts as stuck",
      wholeNumber(0, 31_536_000),
      STUCK_AFTER,
    )
    .option("--json", "print the findings as JSON")
    .addOption(rules.conflicts(["json", "only"]))
    .addHelpText("after", EXAMPLES)
    .action(doctor);
  addClusterOptions(command);
}

async function doctor(entry: string | undefined, options: Options): Promise<void> {
  const operator = await loadOperator(findEntry(entry));
  const only = options.missingRules ? (["permissions"] as const) : options.only;
  const report = await examine(operator, { ...options, only });
  if (options.json) printJson(report);
  else if (!options.missingRules) print(reportLines(report));
  else if (ruleLines(report).length > 0) print(ruleLines(report));
  // No rules may also mean that the permissions could not be checked.
  else tell(...reportLines(report));
  if (report.verdict === "broken") process.exitCode = 1;
}

function account(text: string): { name: string; namespace: string } {
  const [, namespace, name] = /^([^/]+)\/([a-z0-9](?:[-a-z0-9.]{0,251}[a-z0-9])?)$/.exec(text) ?? [];
  if (namespace && name) return { name, namespace: namespaceName(namespace) };
  throw new InvalidArgumentError("Give NAMESPACE/NAME, such as shop-system/shop-operator.");
}
