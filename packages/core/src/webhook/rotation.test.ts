import fc from "fast-check";
import { expect, test } from "vitest";
import { AUTHORITY_LIFETIMES, nextStep, settlingTime } from "./rotation.ts";

const lifetime = 90 * 86_400_000;

test("however late the passes come, what is served is valid, and its authority has long been trusted", () => {
  const pauses = fc.array(
    fc.oneof(fc.integer({ min: 1, max: 120_000 }), fc.integer({ min: 1, max: lifetime / 8 })),
    { minLength: 200, maxLength: 400 },
  );
  fc.assert(
    fc.property(pauses, (gaps) => {
      let [now, authorities, serving] = [0, [], undefined];
      for (const gap of gaps) {
        for (;;) {
          const newest = authorities.at(-1);
          const step = nextStep({
            now,
            lifetime,
            trusted: authorities.length,
            authority: newest && { expires: newest.expires, registeredFor: now - newest.made },
            serving: serving && {
              expires: serving.expires,
              byNewest: serving.by === newest,
              heldFor: now - serving.made,
            },
          });
          if (!step) break;
          if (step === "add-authority")
            authorities.push({ made: now, expires: now + lifetime * AUTHORITY_LIFETIMES });
          if (step === "retire-authorities") authorities = [newest];
          if (step === "issue") serving = { by: newest, made: now, expires: now + lifetime };
        }
        if (serving.by.made > 0)
          expect(serving.made - serving.by.made).toBeGreaterThanOrEqual(settlingTime(lifetime));
        expect(authorities).toContain(serving.by);
        now += gap;
        expect(Math.min(serving.expires, serving.by.expires)).toBeGreaterThan(now);
      }
    }),
    { seed: 8, numRuns: 40 },
  );
});

test("an authority that could not be registered signs nothing while the old certificate lasts", () => {
  const authority = { expires: lifetime * AUTHORITY_LIFETIMES, registeredFor: -Infinity };
  const standing = { now: 0, lifetime, trusted: 2, authority };
  expect(
    nextStep({ ...standing, serving: { expires: 1, byNewest: false, heldFor: lifetime } }),
  ).toBeUndefined();
  expect(nextStep({ ...standing, serving: { expires: 0, byNewest: false, heldFor: lifetime } })).toBe(
    "issue",
  );
});
