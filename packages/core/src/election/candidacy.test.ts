import fc from "fast-check";
import { expect, test } from "vitest";
import { Candidacy } from "./candidacy.ts";
import { leaseNameOf, timingOf } from "./options.ts";

const timing = timingOf(true);

test("two never lead at once, however requests are delayed, lost or frozen, and whatever the hour is", () => {
  const step = fc.record({
    who: fc.nat(2),
    what: fc.constantFrom(
      "read",
      "read",
      "send",
      "send",
      "arrive",
      "arrive",
      "answer",
      "answer",
      "lose",
      "resign",
    ),
    pause: fc.oneof(fc.nat(50), fc.nat(3000), fc.nat(16_000)),
  });
  let handovers = 0;
  fc.assert(
    fc.property(fc.array(step, { minLength: 150, maxLength: 300 }), (steps) => {
      let [now, stored, last] = [0, { version: 0, record: undefined }, undefined];
      const replicas = [0, 1, 2].map((index) => ({
        candidacy: new Candidacy(`r${index}`, timing),
        version: -1,
      }));
      for (const { who, what, pause } of steps) {
        now += pause / 4;
        const replica = replicas[who];
        const { candidacy, request } = replica;
        const date = new Date(now + who * 3_600_000);
        const see = ({ version, record }) => {
          if (version < replica.version) return;
          replica.version = version;
          candidacy.observe(record, now);
        };
        if (what === "read") see(stored);
        if (what === "send" && !request && replica.version >= 0 && now >= candidacy.dueAt) {
          replica.request = { sentAt: now, version: replica.version, record: candidacy.claim(date) };
        }
        if (what === "arrive" && request?.version === stored.version) {
          request.result = stored = { version: stored.version + 1, record: request.record };
        }
        if (what === "answer" && request?.result) {
          see(request.result);
          candidacy.claimed(request.sentAt);
        }
        if (what === "answer" || what === "lose" || what === "resign") replica.request = undefined;
        if (what === "resign" && stored.record?.holderIdentity === candidacy.identity) {
          stored = { version: stored.version + 1, record: { ...stored.record, ...candidacy.resign(date) } };
        }
        const leaders = replicas.filter(({ candidacy }) => now < candidacy.leadsUntil);
        expect(leaders.length).toBeLessThan(2);
        if (last && leaders[0] && leaders[0] !== last) handovers++;
        last = leaders[0] ?? last;
      }
    }),
    { seed: 9, numRuns: 150 },
  );
  expect(handovers).toBeGreaterThan(20);
});

test("a Lease runs out by its own duration, from when it was seen to change, and not by its timestamps", () => {
  const candidacy = new Candidacy("me", timing);
  const record = {
    holderIdentity: "other",
    leaseDurationSeconds: 40,
    renewTime: "1999-01-01T00:00:00.000000Z",
  };
  candidacy.observe(record, 1000);
  candidacy.observe({ ...record }, 9000);
  candidacy.observe(undefined, 9500);
  expect(candidacy.dueAt).toBe(41_000);
  expect(candidacy.claim(new Date(5))).toMatchObject({
    renewTime: "1970-01-01T00:00:00.005000Z",
    leaseDurationSeconds: 15,
  });
});

test("timings are client-go's, and unsafe ones are refused", () => {
  expect(timing).toEqual({ leaseDuration: 15_000, renewDeadline: 10_000, retryPeriod: 2000 });
  expect(() => timingOf({ renewDeadline: { seconds: 15 } })).toThrow("leaseDuration > renewDeadline");
  expect(() => timingOf({ leaseDuration: { seconds: 1.5 } })).toThrow("whole seconds");
  expect(() => timingOf("yes")).toThrow("true, false, or options");
});

test("the Leases' names are as released", () => {
  expect([undefined, "default", "b"].map((shard) => leaseNameOf("web", true, shard))).toEqual([
    "web",
    "web",
    "web.b",
  ]);
});
