import type { OperatorEvent } from "@trimtab/protocol/record";
import { expect, test } from "vitest";
import { ApiError } from "../client/errors.ts";
import { Secret } from "../kinds/index.ts";
import { ManualClock } from "../time/test/manual-clock.ts";
import { Faults } from "./faults.ts";
import { EventStream } from "./stream.ts";

function setUp() {
  const events: OperatorEvent[] = [];
  const stream = new EventStream((event) => events.push(event));
  const clock = new ManualClock();
  return { events, stream, clock, faults: new Faults(stream, clock) };
}

const refusal = (code?: number) =>
  new ApiError({ verb: "list", kind: Secret, namespace: "shop" }, "no", { code, reason: "Any" });

test("a log line's message and fields are redacted", () => {
  const { events, stream } = setUp();
  stream.redactor.learn({ stringData: { key: "hunter2" } });
  stream.log().warn("is hunter2", new Error("was hunter2"));
  expect(events).toMatchObject([
    { level: "warn", message: "is [redacted]", fields: { error: { message: "was [redacted]" } } },
  ]);
});

test("details are wanted only while somebody subscribes", () => {
  const { stream } = setUp();
  const unsubscribe = stream.subscribe(() => undefined);
  expect(stream.detailed).toBe(true);
  unsubscribe();
  expect(stream.detailed).toBe(false);
});

test("a listener that throws or rejects is dropped with one line, and the others go on", async () => {
  const { events, stream } = setUp();
  const heard: OperatorEvent[] = [];
  stream.subscribe(() => {
    throw new Error("thrown");
  });
  stream.subscribe(() => Promise.reject(new Error("rejected")));
  stream.subscribe((event) => heard.push(event));
  stream.log().info("one");
  stream.log().info("two");
  await Promise.resolve();
  expect(events.map((event) => event.type === "log" && event.message.split(": ").pop())).toEqual([
    "one",
    "thrown",
    "two",
    "rejected",
  ]);
  expect(heard).toHaveLength(4);
});

test("a logger that throws harms nobody", () => {
  const stream = new EventStream(() => {
    throw new Error("full disk");
  });
  expect(() => stream.log().info("one")).not.toThrow();
});

test("an outage is told once when it begins, and once when the last who suffered has recovered", () => {
  const { events, faults, clock } = setUp();
  for (const source of ["a", "b", "a"]) faults.report(source, refusal());
  faults.clear("a");
  faults.clear("a");
  clock.advance(500);
  expect(events).toHaveLength(1);
  faults.clear("b");
  expect(events).toMatchObject([{ type: "fault-began" }, { type: "fault-ended", duration: 500 }]);
});

test("faults that alternate do not flap, and only those that need someone are errors", () => {
  const { events, faults } = setUp();
  for (const code of [503, 403, 502, 403, 429, 410]) faults.report("a", refusal(code));
  expect(events).toMatchObject([
    { level: "warn", fault: "the API server is unavailable" },
    { level: "error", fault: "access to Secret (v1) in shop is forbidden" },
    { level: "warn", fault: "the API server is throttling" },
    { level: "info", fault: "a watch fell too far behind" },
  ]);
});
