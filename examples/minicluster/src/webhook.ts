import { defineWebhook } from "trimtab";
import { MiniCluster } from "./resource.ts";

// It names a Service, and with "-999" after it a host, which may have 63 characters.
const NAME = /^[a-z][-a-z0-9]{0,58}$/;

/** The defaults that depend on other fields, and the rules whose refusal should point at one item. */
export const webhook = defineWebhook(MiniCluster, {
  mutate({ spec }) {
    // The schema is checked only after this. What is malformed is left for it to refuse, in better words.
    if (!Number.isInteger(spec?.size) || spec.size < 1 || !Array.isArray(spec.containers)) return;
    spec.minSize ??= Math.floor(spec.size / 2) + 1;
    spec.maxSize ??= spec.size;
    const [first, ...others] = spec.containers;
    if (first?.name && others.length === 0) first.runsManager ??= true;
  },

  validate({ metadata, spec }, ctx) {
    if (!NAME.test(metadata.name ?? "")) {
      ctx.deny("metadata.name", "must begin with a letter, hold no dot and have at most 59 characters");
    }
    const manager = spec.containers.find(({ runsManager }) => runsManager);
    if (!manager)
      ctx.deny("spec.containers", "one container must run the workload manager: set runsManager on it");
    for (const [index, container] of spec.containers.entries()) {
      if (container.runsManager && container !== manager) {
        ctx.deny(
          ["spec", "containers", index, "runsManager"],
          `only one container may run the workload manager, and ${manager?.name} already does`,
        );
      }
    }
  },
});
