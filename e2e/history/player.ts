// Takes a history's steps in a real cluster, and checks the invariants after each that the operator sees.
import type { Condition, Controller, KubeObject, Operator } from "@trimtab/core";
import { ConfigMap } from "@trimtab/core/kinds";
import { waitFor } from "@trimtab/testing";
import { onTestFinished } from "vitest";
import { condition, stage } from "../runtime/stage.ts";
import { plane } from "../support/plane.ts";
import { CHILDREN, fieldOf } from "./children.ts";
import { identityOf, type Violation, violationsIn } from "./invariants.ts";
import { after, START } from "./model.ts";
import { OWNER, SiteNamespace } from "./namespace.ts";
import { siteController, TENANT_LABELS } from "./operator.ts";
import { withValue } from "./place.ts";
import { Site } from "./resources.ts";
import type { ChildStep, SiteStep, Step } from "./step.ts";

type Stage = Awaited<ReturnType<typeof stage>>;

/** Plays one history. All that it starts ends with the test. */
export class Player {
  readonly sites: readonly SiteNamespace[];
  readonly #stage: Stage;
  readonly #controller: Controller;
  #operator: Operator | undefined;
  #model = START;

  private constructor(on: Stage, spare: string, controller: Controller) {
    this.sites = [new SiteNamespace(on.namespace), new SiteNamespace(spare)];
    this.#stage = on;
    this.#controller = controller;
  }

  static async open(controllerFor = siteController): Promise<Player> {
    const on = await stage();
    const player = new Player(on, await plane.namespace(), controllerFor(on.namespace));
    onTestFinished(async () => {
      await player.#operator?.stop();
      await Promise.all(player.sites.map((site) => site.wipe()));
    });
    return player;
  }

  /** Throws at the first step that breaks an invariant, with the history up to it. */
  async play(title: string, history: readonly Step[]): Promise<void> {
    const taken: string[] = [];
    try {
      await this.sites[0]!.declare(START.sites[0]!);
      await this.#start();
      await this.#settle();
      for (const step of history) {
        taken.push(printable(step));
        await this.#take(step);
        if (this.#model.isRunning) await this.#settle();
      }
    } catch (error) {
      const said = this.#stage.problems().map(({ message }) => `The operator said: ${message}`);
      const lines = [(error as Error).message, ...said.slice(-1), `${title}, after these steps:`, ...taken];
      throw new Error(lines.join("\n"), { cause: error });
    }
  }

  /** What is wrong in the cluster at this moment. */
  async violations(): Promise<Violation[]> {
    const found: Violation[] = [];
    for (const [index, model] of this.#model.sites.entries()) {
      const site = this.sites[index]!;
      const snapshot = await site.snapshot();
      for (const { invariant, detail } of violationsIn(snapshot, model, site.identities)) {
        found.push({ invariant, detail: `in site ${index}, ${detail}` });
      }
      for (const name of Object.keys(CHILDREN)) {
        const live = snapshot.children.get(name);
        if (!model.children[name]) site.identities.delete(name);
        else if (live && !site.identities.has(name)) site.identities.set(name, identityOf(live));
      }
    }
    return found;
  }

  async #settle(): Promise<void> {
    // The operator must get there unasked. What is lost does not come back, so that is not waited for.
    const lost = await waitFor(
      async () => {
        const found = await this.violations();
        if (!found.some(({ invariant }) => invariant === "intact")) refuse(found);
        return found;
      },
      { description: "the invariants to hold" },
    );
    refuse(lost);
    // The first round only lets the runs end that the step has caused.
    await this.#runAll();
    await this.#expectQuiet("a further run", () => this.#runAll());
    refuse(await this.violations());
  }

  async #expectQuiet(what: string, action: () => Promise<void>): Promise<void> {
    this.#stage.proxy.clearLog();
    await action();
    refuse(this.#stage.writes().map((write) => ({ invariant: "quiet", detail: `${what} sent ${write}` })));
  }

  /** Runs each owner once more, and waits until no run is in progress. */
  async #runAll(): Promise<void> {
    const { runs, ends } = this.#stage;
    const earlier = runs().length;
    const namespaces = this.sites.slice(0, this.#model.sites.length).map(({ name }) => name);
    for (const namespace of namespaces) this.#operator!.enqueue(Site, OWNER, { namespace, reason: "test" });
    const hasRun = (namespace: string) =>
      runs().some(({ run }, index) => index >= earlier && run.object.namespace === namespace);
    await waitFor(() => namespaces.every(hasRun) && runs().length === ends().length, {
      description: "a further run of each owner",
    });
  }

  async #start(): Promise<void> {
    this.#operator = await this.#stage.start(this.#controller, {
      namespaces: this.sites.map(({ name }) => name),
    });
  }

  async #take(step: Step): Promise<void> {
    const model = after(this.#model, step);
    if (!model) throw new Error("The model does not allow this step.");
    this.#model = model;
    if ("child" in step) return this.#takeOnChild(step);
    if ("site" in step) return this.#takeOnSite(step);
    switch (step.type) {
      case "add-tenant":
        return void (await this.#stage.create(ConfigMap, step.tenant, {
          metadata: { labels: TENANT_LABELS },
        }));
      case "remove-tenant":
        return void (await this.#stage.delete(ConfigMap, step.tenant));
      case "404":
        return this.#hideTenants(step.times);
      case "stop":
        return this.#operator!.stop();
      case "start":
        return this.#start();
      case "restart":
        return this.#expectQuiet("a restart", async () => {
          await this.#operator!.stop();
          await this.#start();
          await this.#runAll();
        });
    }
  }

  async #takeOnChild(step: ChildStep): Promise<void> {
    const site = this.sites[step.site]!;
    const { child } = step;
    const { kind } = CHILDREN[child]!;
    if (step.type === "strip") {
      await site.edit(kind, child, withoutMarks);
    } else if (step.type === "edit" || step.type === "foreign") {
      await site.edit(kind, child, (live) => withValue(live, fieldOf(child, step.field).place, step.value));
    } else {
      if (step.type === "adopt") await site.plant(child, step.existing, step.by);
      await site.declare(this.#model.sites[step.site]!);
    }
  }

  async #takeOnSite(step: SiteStep): Promise<void> {
    const site = this.sites[step.site]!;
    const model = this.#model.sites[step.site]!;
    switch (step.type) {
      case "say":
        return site.declare(model);
      case "fail":
        await site.declare(model, step.message);
        await plane.waitFor(Site, OWNER, {
          namespace: site.name,
          until: (it) => condition(it).status === "False",
        });
        return site.declare(model);
      case "remark":
        return void (await site.edit(Site, OWNER, (live) => withRemark(live, step.message), "status"));
      case "orphan":
        await site.orphan();
        return site.declare(model);
      case "restore": {
        const backup = await site.snapshot();
        if (step.to === step.site) await site.wipe();
        return this.sites[step.to]!.restore(backup, step.managedFields);
      }
    }
  }

  // As a load balancer in front of the API server may answer.
  async #hideTenants(times: number): Promise<void> {
    const { proxy, namespace } = this.#stage;
    const match = { resource: "configmaps", namespace };
    proxy.clearLog();
    const fault = proxy.inject({ match: { ...match, verb: ["watch", "list"] }, status: 404, times });
    await waitFor(() => {
      if (fault.hits === 0) proxy.closeWatches({ match });
      return fault.hits > 0;
    });
    this.#operator!.enqueue(Site, OWNER, { namespace, reason: "test" });
    const isWatched = () =>
      proxy.requests.some((it) => it.resource === match.resource && it.verb === "watch" && it.status === 200);
    await waitFor(() => fault.hits === times && isWatched(), {
      description: "the tenants to be watched again",
    });
  }
}

function refuse(violations: readonly Violation[]): void {
  if (violations.length === 0) return;
  throw new Error(violations.map(({ invariant, detail }) => `[${invariant}] ${detail}`).join("\n"));
}

function withoutMarks(live: KubeObject): KubeObject {
  const unmarked = (map: Record<string, string> = {}) =>
    Object.fromEntries(Object.entries(map).filter(([key]) => !key.includes("trimtab.dev/")));
  const { labels, annotations, ownerReferences: _references, ...metadata } = live.metadata;
  return { ...live, metadata: { ...metadata, labels: unmarked(labels), annotations: unmarked(annotations) } };
}

function withRemark(
  live: KubeObject & { status?: { conditions?: Condition[] } },
  message: string,
): KubeObject {
  const remark = {
    type: "Remark",
    status: "True",
    reason: "Made",
    message,
    lastTransitionTime: "2020-01-01T00:00:00Z",
  };
  const others = live.status?.conditions?.filter(({ type }) => type !== remark.type) ?? [];
  return withValue(live, ["status", "conditions"], [...others, remark]);
}

// As JSON in ASCII, which can be pasted into a test.
function printable(step: Step): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `  ${JSON.stringify(step).replace(/[^ -~]/g, escape)},`;
}
