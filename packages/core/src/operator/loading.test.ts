import { expect, test } from "vitest";
import { Namespace } from "../kinds/index.ts";
import { defineController } from "../definition/definition.ts";
import { withoutStarting } from "./loading.ts";
import { createOperator } from "./operator.ts";

test("an operator cannot be started while the command loads its module, and can be afterwards", async () => {
  const kubeconfig = `${import.meta.dirname}/absent-kubeconfig`;
  const controllers = [defineController(Namespace, { reconcile: () => undefined })];
  const operator = createOperator({ name: "shop", controllers, kubeconfig });

  await expect(withoutStarting(() => operator.start())).rejects.toThrow("only loading its module");
  await expect(operator.start()).rejects.toThrow("absent-kubeconfig");
});
