// What crosses the socket: one JSON object in each text frame.
import type { Action, Explanation, Inquiry, Related, RunRecord, SubjectRef } from "../record/index.ts";
import type { Entry, EntryFilter, RunEntry, SubjectFilter } from "./entry.ts";
import type { ObjectDetail, RowChange, Sample } from "./state.ts";

/** Rises only with a change that an older peer would misread. New fields, words and types do not raise it. */
export const PROTOCOL_VERSION = 1;

/** The path of the socket, relative to the gateway's address. */
export const SOCKET_PATH = "socket";

/** Where a gateway listens, unless it is told otherwise. */
export const DEFAULT_PORT = 7420;

/** Each question that a client can ask, and its answer. */
export interface Questions {
  readonly history: {
    readonly params: {
      readonly filter?: EntryFilter | undefined;
      /** Only entries with a lower `seq`. */
      readonly before?: number | undefined;
      /** 100 by default, and at most 1,000. */
      readonly limit?: number | undefined;
    };
    /** The newest entries that match, oldest first. `before` asks for the page before them, if there is one. */
    readonly result: { readonly entries: readonly Entry[]; readonly before?: number };
  };
  readonly run: {
    readonly params: { readonly id: string };
    /** Each part is there until it is evicted. `causedBy` and `caused` are the runs linked to it by a write. */
    readonly result: {
      readonly summary?: RunEntry;
      readonly record?: RunRecord;
      readonly causedBy: readonly RunEntry[];
      readonly caused: readonly RunEntry[];
    };
  };
  readonly object: {
    readonly params: SubjectFilter & { readonly name: string };
    /** One for each controller and namespace that matches. */
    readonly result: { readonly objects: readonly ObjectDetail[] };
  };
  readonly relatives: {
    readonly params: { readonly name: string; readonly namespace?: string | undefined };
    /**
     * The objects that own or read one of this name, of any kind. Owners come first. Each kind is told in up to 20
     * namespaces, with up to 5 relatives in each.
     */
    readonly result: { readonly relatives: readonly (SubjectRef & { readonly via: Related })[] };
  };
  readonly stats: {
    readonly params: { readonly since?: number | undefined };
    /** Every second of the last five minutes, or from `since`, oldest first. The last is not over. */
    readonly result: {
      readonly controllers: readonly { readonly name: string; readonly samples: readonly Sample[] }[];
    };
  };
  readonly explain: { readonly params: Inquiry; readonly result: Explanation };
  readonly act: { readonly params: Action; readonly result: object };
}

/** One life of a gateway, as `welcome` names it, and the last of its entries that is meant. */
export interface Life {
  readonly gateway: string;
  readonly seq: number;
}

/** The most lives that a gateway remembers before its own. */
export const MOST_LIVES = 50;

/** Where a stream of entries begins: after a sequence number, else with the last `recent` entries, else now. */
export interface FollowParams {
  readonly filter?: EntryFilter | undefined;
  readonly after?: number | undefined;
  readonly recent?: number | undefined;
  /** With `after`: how far the client has come in other lives. What the gateway inherited of that is not sent again. */
  readonly heard?: readonly Life[] | undefined;
}

/** Before `hello`, asks the gateway to show that it knows the token. */
export interface Challenge {
  readonly type: "challenge";
  readonly nonce: string;
  readonly proof: string;
}

/** The answer to `challenge`. */
export interface Proof {
  readonly type: "proof";
  /** For how many milliseconds the gateway has listened. */
  readonly uptime: number;
  readonly proof: string;
}

/** A client's greeting. The token travels here, so that it is in no URL. */
export interface Hello {
  readonly type: "hello";
  readonly protocol: number;
  readonly token?: string | undefined;
}

/** A question, with an id of the client's choice. */
export type Question = {
  [Type in keyof Questions]: {
    readonly type: Type;
    readonly id: number;
    readonly params: Questions[Type]["params"];
  };
}[keyof Questions];

/** What a client sends after `hello`. */
export type Request =
  | Question
  | { readonly type: "follow"; readonly id: number; readonly params: FollowParams }
  | { readonly type: "mirror"; readonly id: number; readonly params: SubjectFilter }
  | { readonly type: "cancel"; readonly id: number };

/** The answer to `hello`. */
export interface Welcome {
  readonly type: "welcome";
  readonly protocol: number;
  /** Names this life of the gateway, and so its sequence numbers. */
  readonly gateway: string;
  /** Whether `act` is allowed. */
  readonly actions: boolean;
  /** The gateway's clock. */
  readonly time: number;
  /** The port that it listens on, which its proofs vouch for. A gateway without it takes no `challenge`. */
  readonly port?: number | undefined;
  /** How often it sends `heartbeat`, in milliseconds. Without it, every 10 s. */
  readonly heartbeat?: number | undefined;
  /** Whether it is a relay. */
  readonly relay?: boolean | undefined;
}

/** Why a gateway closes a connection. */
export type RefusalCode =
  | "token"
  | "too-slow"
  | "protocol"
  | "malformed"
  | "too-large"
  | "too-frequent"
  | "too-many-clients"
  | "stopping"
  /** From a relay: the Pod cannot be reached, or Kubernetes does not allow it. */
  | "no-way"
  | "not-allowed";

/** Why a gateway refuses one request. */
export type FailureCode = "invalid" | "unknown-request" | "read-only" | "not-found" | "limit" | "failed";

/** What a gateway sends. */
export type ServerMessage =
  | Proof
  | Welcome
  | { readonly type: "heartbeat" }
  | { readonly type: "refused"; readonly code: RefusalCode; readonly message: string }
  | { readonly type: "result"; readonly id: number; readonly result: unknown }
  | { readonly type: "error"; readonly id: number; readonly code: FailureCode; readonly message: string }
  | {
      readonly type: "entries";
      readonly id: number;
      readonly entries: readonly Entry[];
      /** Everything up to here has been sent, filtered out or counted as missed. Resume after it. */
      readonly seq: number;
      /** How many entries were evicted before they could be sent. They may not have matched the filter. */
      readonly missed: number;
      /** Whether nothing more is waiting. */
      readonly current: boolean;
      /** In the first message: the lives whose history the gateway has inherited, oldest first, if there are any. */
      readonly earlier?: readonly Life[] | undefined;
    }
  | {
      readonly type: "rows";
      readonly id: number;
      readonly rows: readonly RowChange[];
      /** A snapshot begins. Rows that it has not named by the next `current` are gone. */
      readonly reset: boolean;
      /** Whether the snapshot is whole. */
      readonly current: boolean;
    };

/** How often a gateway sends `heartbeat`, in milliseconds. A browser cannot see pings. */
export const HEARTBEAT_INTERVAL = 1000;
