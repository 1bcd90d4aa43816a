// The process that runs the user's operator. A reload is a new one, so nothing of the old code lingers.
import type { Operator, Plugin, PluginHost } from "@trimtab/core";
import { ALONE, describeOperator } from "@trimtab/core/description";
import { Failure } from "../failure.ts";
import { loadOperator } from "../project/load.ts";
import { quietLogger } from "./logger.ts";
import { PULSE, type Call, type Order, type Placement, type Report } from "./messages.ts";
import { outlineOf } from "./outline.ts";
import { startStandIn } from "./stand-in.ts";

// Whoever has just saved is waiting, and an aborted run is repeated by the new code.
const DRAIN = { milliseconds: 200 };
const LAST_STOP = 4000;

// The stand-in's own start and stop are nobody's concern.
const REVIEWS: Plugin = {
  name: "trimtab dev",
  start: (host) =>
    void host.subscribe((event) => {
      if (event.type === "admission" || event.type === "conversion") report({ type: "event", event });
    }),
};

/** Loads the operator, and then does as it is told. */
export async function work(entry: string): Promise<void> {
  // The terminal sends Ctrl-C to both processes, and the parent ends this one in good order.
  process.on("SIGINT", () => undefined);
  let stop = (): Promise<unknown> => Promise.resolve();
  // With the parent killed, a development registration is still to be taken back.
  process.on("disconnect", () => {
    setTimeout(() => process.exit(), LAST_STOP);
    void stop().finally(() => process.exit());
  });
  let standIn: Operator | undefined;
  let host: PluginHost | undefined;
  const relay: Plugin = {
    name: "trimtab dev",
    start: (given) => void (host = given).subscribe((event) => report({ type: "event", event })),
  };
  try {
    const operator = await loadOperator(entry, (file) => report({ type: "imported", file }));
    operator["~guard"]();
    stop = () => Promise.all([operator.stop(), standIn?.stop()]);
    process.on("message", (order: Order) => {
      if (order.type === "stand-in") {
        startStandIn(operator, order.placement, REVIEWS).then((started) => {
          standIn = started;
          report({ type: "standing-in" });
        }, fail);
      }
      if (order.type === "stand-down") void standIn?.stop();
      if (order.type === "start")
        start(operator, order.placement, relay).then(() => report({ type: "started" }), fail);
      if (order.type === "act" || order.type === "explain") void answer(order, host);
      if (order.type === "stop") void stop().finally(() => report({ type: "stopped" }, () => process.exit()));
    });
    setInterval(() => report({ type: "alive" }), PULSE).unref();
    report({ type: "loaded", outline: outlineOf(operator) });
  } catch (error) {
    fail(error);
  }
}

async function start(
  operator: Operator,
  { sparePorts, ...placement }: Placement,
  relay: Plugin,
): Promise<void> {
  const { plugins = [], logger = quietLogger(), kubeconfig } = describeOperator(operator);
  // The same context's name may mean another cluster there than the one that got the CRDs.
  if (kubeconfig !== undefined && placement.kubeconfig === undefined) {
    throw new Failure(
      "The operator names a kubeconfig of its own, which trimtab dev does not use.",
      "Start again with --kubeconfig FILE, or remove kubeconfig from createOperator.",
    );
  }
  // The gateway is the parent's, where it outlasts this process.
  const others = plugins
    .filter(({ name }) => name !== "gateway")
    .map((plugin) => plugin["~local"]?.(sparePorts, (url) => report({ type: "metrics", url })) ?? plugin);
  return operator.start({
    ...placement,
    ...ALONE,
    logger,
    plugins: [relay, ...others],
    installCrds: false,
    drainTimeout: DRAIN,
  });
}

async function answer(call: Call & { readonly id: number }, host: PluginHost | undefined): Promise<void> {
  try {
    const value = call.type === "act" ? host?.act(call.action) : await host?.["~explain"](call.inquiry);
    report({ type: "answer", id: call.id, value });
  } catch (error) {
    report({ type: "answer", id: call.id, problem: messageOf(error) });
  }
}

function fail(error: unknown): void {
  report({ type: "failed", message: messageOf(error), hints: error instanceof Failure ? error.hints : [] });
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function report(message: Report, whenSent = (): void => undefined): void {
  if (process.connected) process.send?.(message, whenSent);
}
