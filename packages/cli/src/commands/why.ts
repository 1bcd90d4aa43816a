import { isEnding, type Mirror } from "@trimtab/protocol";
import { describeObject } from "@trimtab/protocol/record";
import { describeAge, describeCrash, describeCrashTime } from "@trimtab/protocol/wording";
import type { Command } from "commander";
import { wholeNumber } from "../arguments.ts";
import { Failure, UsageError } from "../failure.ts";
import { admissionsNamed } from "../operator/admissions.ts";
import { locate, stateOf, type Located } from "../operator/locate.ts";
import { NotRun } from "../operator/not-run.ts";
import { tellOutages } from "../operator/outages.ts";
import { addGatewayOptions, withGateway, type GatewayOptions } from "../operator/reach.ts";
import { parseSpelling } from "../operator/spelling.ts";
import { storyOf, type Story } from "../operator/story.ts";
import { print, printJson, styled, tell } from "../terminal/output.ts";
import { admissionsSection, storyView } from "../views/story.ts";

interface Options extends GatewayOptions {
  readonly namespace?: string;
  readonly runs: number;
  readonly json?: boolean;
}

// A Secret may be read by thousands.
const MOST_STORIES = 3;

const EXAMPLES = `
Examples:
  trimtab why website/hello
  trimtab why deploy hello -n shop     a child leads to its owner`;

/** `trimtab why`. */
export function define(command: Command): void {
  command
    .description(
      "Tell an object's state, why it last ran, what that changed, what was ignored and what comes next.",
    )
    .usage("KIND/NAME [options]")
    .argument("<KIND/NAME>", "the object, spelt as for kubectl")
    .argument("[NAME]", "the name, in the form KIND NAME")
    .option("-n, --namespace <namespace>", "needed only if the name is in several")
    .option("--runs <count>", "how many runs to tell", wholeNumber(1, 20), 3)
    .option("--json", "print JSON, with each run's whole record")
    .addHelpText("after", EXAMPLES)
    .action(why);
  addGatewayOptions(command);
}

async function why(first: string, second: string | undefined, options: Options): Promise<void> {
  const { kind, name } = parseSpelling(first, second);
  if (name === undefined) throw new UsageError(`Name both the kind and the object, as in website/hello.`);

  await withGateway(options, async (client) => {
    const state = await stateOf(client, name);
    const now = client.now();
    const wanted = { kind, name, namespace: options.namespace };
    tellOutages(state);
    tellMishaps(state, now);
    let located: Located[];
    try {
      located = await locate(client, state, wanted);
    } catch (error) {
      // An object that was refused never runs, and neither does one of a kind that has only a webhook.
      const isUnknown = error instanceof Failure && !(error instanceof UsageError);
      const admissions = isUnknown ? (await admissionsNamed(client, state, wanted)).slice(-options.runs) : [];
      const object = admissions[0]?.admission.object;
      if (!object) throw error;
      if (options.json) return printJson({ time: now, objects: [], admissions });
      const reasons = error instanceof NotRun ? error.reasons.map((reason) => ["  ", reason]) : [];
      const headline = `${describeObject(object)} has not been reconciled, but a webhook was asked about it.`;
      return print([[styled("bold", headline)], ...reasons, ...admissionsSection(admissions, now)]);
    }
    const told = located.filter(({ via }, index) => !via || index < MOST_STORIES);
    const stories: Story[] = [];
    for (const one of told) {
      const own = one.via ? await stateOf(client, one.detail.object.name) : state;
      stories.push(await storyOf(client, own, one, { count: options.runs, folds: !options.json }));
    }

    if (options.json) return printJson({ time: now, objects: stories });
    print(stories.flatMap((story, index) => [...(index > 0 ? [[], []] : []), ...storyView(story, now)]));
    if (told.length < located.length) print([[], [styled("dim", "Other objects read it too.")]]);
    print([[], [styled("dim", "To see a run whole, with its diffs: trimtab record RUN-ID")]]);
  });
}

/** What is no outage, and may yet explain an object: a fault that lasts, and a crash that a restart has followed. */
function tellMishaps({ faults, replicas }: Mirror, now: number): void {
  for (const { level, error } of faults.values())
    if (level === "error") tell([styled("yellow", error.message)]);
  for (const { pod, operator } of replicas) {
    if (!operator?.crash || isEnding(operator)) continue;
    const who = pod === undefined ? "The operator" : `Pod ${pod}`;
    const when = describeCrashTime(operator.crash, describeAge(operator.crash.time, now));
    const headline = `${who} crashed ${when}, and has started again.`;
    tell([styled("yellow", headline), ` ${describeCrash(operator.crash, process.cwd())}`]);
  }
}
