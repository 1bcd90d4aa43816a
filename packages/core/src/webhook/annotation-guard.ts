// A write to an object cannot change its status, but it can change the annotation, in which a part of the status may
// be travelling. A conversion cannot tell who wrote that. So a mutating webhook, which sees the stored object too,
// does for the annotation what the API server does for the status: it keeps what is stored.
import { hash } from "node:crypto";
import { equal, member } from "../json/value.ts";
import { isOfStatus, LOST_ANNOTATION, readLost, writeLost, type Loss, type Lost } from "./lost-fields.ts";
import type { ConversionDefinition } from "./conversion.ts";
import { defineWebhook, type AdmissionDefinition } from "./definition.ts";
import { protectIntegers } from "./exact-integers.ts";
import { open, seal, SEALED, unopenable, type Keyring } from "./sealing.ts";

const annotationOf = (object: string) => `${object}.metadata.?annotations[?'${LOST_ANNOTATION}'].orValue('')`;

// The API server evaluates it, so that no other write waits for the operator.
const CHANGES_ANNOTATION = `${annotationOf("object")} != (request.operation == 'CREATE' ? '' : ${annotationOf("oldObject")})`;

/** The webhook that goes with a conversion. With the keys, it also refuses an annotation that they do not open. */
export function guardOf(
  { name, kind }: ConversionDefinition,
  keyringOf?: () => Keyring | undefined,
): AdmissionDefinition {
  const hasStatusSubresource = kind.crd().spec.versions.some(({ subresources }) => subresources?.status);
  // Two groups may have a kind of one name.
  const digest = hash("sha256", name).slice(0, 6);
  const definition = defineWebhook(kind, {
    name: `${kind.kind.toLowerCase().slice(0, 40)}-conversion-${digest}`,
    everyUpdate: true,
    matchConditions: { "trimtab.dev/changes-annotation": CHANGES_ANNOTATION },
    mutate(draft, ctx) {
      const integers = protectIntegers();
      const stored = ctx.oldObject ? readLost(ctx.oldObject, integers) : {};
      const sent = readLost(draft, integers);
      const lost = hasStatusSubresource ? withStatusOf(stored, sent) : sent;
      writeLost(draft, lost, integers);
      const keyring = keyringOf?.();
      if (!keyring) return;
      // Once stored, it would fail every list of the kind in another version.
      const added = lost[SEALED]?.filter((entry) => !stored[SEALED]?.some((known) => equal(known, entry)));
      if (added?.some((entry) => !open(entry, draft, keyring, integers))) {
        ctx.deny(["metadata", "annotations", LOST_ANNOTATION], unopenable(keyring));
      }
      seal(draft, keyring);
    },
  }) as AdmissionDefinition;
  return { ...definition, isGuard: true };
}

function withStatusOf(stored: Lost, sent: Lost): Lost {
  return Object.fromEntries(
    Object.keys({ ...sent, ...stored }).map((version) => {
      const [theirs = [], kept = []] = [sent, stored].map(
        (lost) => member(lost, version) as Loss[] | undefined,
      );
      const status = kept.filter(isOfStatus);
      const isUntouched = equal(theirs.filter(isOfStatus), status);
      return [version, isUntouched ? theirs : [...theirs.filter((loss) => !isOfStatus(loss)), ...status]];
    }),
  );
}
