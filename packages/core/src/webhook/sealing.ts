// Metadata is read and logged as if it were harmless, so the annotation of a kind with a sensitive field is
// encrypted. All its entries are: a conversion's functions may move a secret to a field that no schema marks, and
// an entry's path and digest tell of it too.
import { equal, member } from "../json/value.ts";
import type { ObjectMeta } from "../resource/kind.ts";
import {
  editLost,
  isOfStatus,
  LOST_ANNOTATION,
  readLost,
  type Carrier,
  type Loss,
  type Lost,
} from "./lost-fields.ts";
import { decrypt, encrypt } from "./cipher.ts";
import type { IntegerGuard } from "./exact-integers.ts";

/**
 * Stands in the annotation in place of a version, so a release that cannot open its entries passes them on. Each is
 * `{ path: ["spec" or "status", VERSION], value: ENCRYPTED }`, the newest first: stored data.
 */
export const SEALED = "$sealed";

/** The keys of one kind. */
export interface Keyring {
  /** The first one seals. With none, entries stay in clear. */
  readonly keys: readonly Buffer[];
  /** The namespace and name of the Secret that has them. */
  readonly source: string;
}

type Identity = Partial<Pick<ObjectMeta, "namespace" | "name" | "generateName">>;

/** What is encrypted: stored data. */
interface Contents {
  readonly owner: Identity;
  readonly losses: Loss[];
}

/** Encrypts the entries of an object's annotation that are in clear. */
export function seal(object: Carrier, { keys: [key] }: Keyring): void {
  if (!key) return;
  const { namespace, name, generateName } = object.metadata;
  editLost(object, ({ [SEALED]: earlier = [], ...clear }, integers) => {
    const sealed = Object.entries(clear).flatMap(([version, all]) =>
      ["spec", "status"].flatMap((part) => {
        const losses = all.filter((loss) => isOfStatus(loss) === (part === "status"));
        if (losses.length === 0) return [];
        const contents: Contents = { owner: { namespace, name, generateName }, losses };
        const path = [part, version];
        return [
          { path, value: encrypt(key, integers.restore(JSON.stringify(contents)), JSON.stringify(path)) },
        ];
      }),
    );
    // By version, so that the text does not depend on the way by which the object came.
    const byVersion = (a: Loss, b: Loss) => String(a.path[1]).localeCompare(String(b.path[1]), "en");
    return { [SEALED]: [...sealed, ...earlier].sort(byVersion) };
  });
}

/** For want of a key: throws if the annotation has an entry that the object has not `arrived` with. */
export function refuseNewEntries(object: Carrier, arrived: Lost, { source }: Keyring): void {
  if (Object.entries(readLost(object)).every(([version, losses]) => equal(losses, member(arrived, version))))
    return;
  throw new Error(
    `The fields that this version lacks must be encrypted, and the operator may not use the Secret ${source}. ` +
      "Apply the roles of this release's `trimtab manifests`",
  );
}

/** Decrypts the entries for these versions. Throws if one does not open, since its fields would seem to be unset. */
export function unseal(object: Carrier, versions: readonly string[], keyring: Keyring): void {
  editLost(object, ({ [SEALED]: sealed = [], ...clear }, integers) => {
    const lost: Lost = clear;
    const others: Loss[] = [];
    for (const entry of sealed) {
      const version = versions.find((each) => each === entry.path[1]);
      if (version === undefined) {
        others.push(entry);
        continue;
      }
      const losses = open(entry, object, keyring, integers);
      if (!losses) throw new Error(`Its annotation ${LOST_ANNOTATION} ${unopenable(keyring)}`);
      lost[version] = [...((member(lost, version) as Loss[] | undefined) ?? []), ...losses];
    }
    return { ...lost, [SEALED]: others };
  });
}

/** The entries in a sealed one, if it was sealed for this object with one of the keys. */
export function open(
  { path, value }: Loss,
  { metadata }: Carrier,
  { keys }: Keyring,
  integers: IntegerGuard,
): Loss[] | undefined {
  for (const key of keys) {
    const json = decrypt(key, String(value), JSON.stringify(path));
    if (json === undefined) continue;
    const { owner, losses } = JSON.parse(integers.protect(json)) as Contents;
    return isSame(owner, metadata) ? losses : undefined;
  }
  return undefined;
}

/** What to say of an annotation that does not open. */
export function unopenable({ source }: Keyring): string {
  return (
    `was encrypted for another object, or with a key that the Secret ${source} lacks. Restore that Secret, or ` +
    "copy the object in a version that has all its fields"
  );
}

// Otherwise whoever sees an object's metadata could paste it into an object of their own, and read the fields there.
// An object has no name yet while it is admitted under a generateName, and server-side apply converts some from
// which it has taken the name and the namespace.
function isSame(owner: Identity, { namespace, name, generateName }: Identity): boolean {
  if (owner.namespace && namespace && owner.namespace !== namespace) return false;
  if (owner.name && name) return owner.name === name;
  return (!name && !generateName) || owner.generateName === generateName;
}
