import { expect, test } from "vitest";
import { Actions } from "./actions.ts";

test("each action is answered by its own end, or by the operator's", async () => {
  const actions = new Actions();
  const act = actions.awaiting(({ name }) => name !== "absent");
  const action = (name) => ({ type: "pause", controller: "site", name }) as const;
  const answers = Promise.allSettled(["a", "a", "absent", "b"].map(async (name) => act(action(name))));
  actions.hear({ type: "action-ended", action: action("a") });
  actions.hear({ type: "action-ended", action: action("a"), error: { message: "Forbidden" } });
  actions.hear({ type: "operator", state: "started" });
  expect((await answers).map((it) => it.value ?? it.reason.message)).toEqual([
    true,
    "Forbidden",
    false,
    expect.stringContaining("stopped before it could say"),
  ]);
});
