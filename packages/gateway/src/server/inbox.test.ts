import { expect, test } from "vitest";
import { event, log } from "../../test/events.ts";
import { Store } from "../store/store.ts";
import { Inbox } from "./inbox.ts";

test("few events wait, even if nobody ever reads", () => {
  const store = new Store(1e7);
  const inbox = new Inbox(store);
  for (let second = 0; second < 1050; second++) inbox.add(log("Again", { time: 1000 * second }));
  expect(store.history.seq).toBe(1000);
  expect(inbox.deliver().history.seq).toBe(1050);
});

test("an event that the store cannot take is thrown at the publisher, not the reader, and loses no other", () => {
  const inbox = new Inbox(new Store(1e7));
  inbox.add(event("run-ended", {}));
  inbox.add(log("After"));
  expect(inbox.deliver().history.seq).toBe(1);
  expect(() => inbox.add(log("Later"))).toThrow(TypeError);
  expect(inbox.deliver().history.seq).toBe(2);
});
