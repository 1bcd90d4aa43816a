// An object's row, and what has been asked about it. Nothing is asked until the row is opened.
import type { ObjectState } from "@trimtab/protocol";
import type { Diagnosis, RootCause } from "@trimtab/protocol/record";
import { describeNeighbour, describeRootCause } from "@trimtab/protocol/wording";
import { standingOf } from "./fleet.ts";
import { type Node, type Note, sentenceRows } from "./nodes.ts";
import { runsOf } from "./runs.ts";
import type { Link } from "./session.ts";

// A Pod's trouble can change with no run of its owner.
const EXPLAIN_AGAIN_MS = 10_000;

/** One object in the tree. */
export class ObjectNode {
  readonly type = "object";
  readonly id: string;
  state: ObjectState;
  diagnoses: readonly Diagnosis[] | undefined;
  /** The last answer, and the count of runs that it was asked at. */
  #asked: { readonly at: number; readonly runs: Promise<Node[]> } | undefined;
  #explained: { readonly trouble: string; until: number; causes: Note[] } | undefined;

  constructor(id: string, state: ObjectState) {
    this.id = id;
    this.state = state;
  }

  /** Its root causes, as far as they are known, and then its runs. */
  async children(link: Link): Promise<Node[]> {
    const runs = await this.#runs(link);
    const { trouble, causes = [] } = this.#explained ?? {};
    return trouble === this.#trouble() ? [...causes, ...runs] : runs;
  }

  /** Has the operator read the cluster, if the object is in trouble and that is due. Says whether there is news. */
  async explain(link: Link): Promise<boolean> {
    const trouble = this.#trouble();
    if (trouble === undefined) return ((this.#explained = undefined), false);
    if (this.#explained?.trouble !== trouble) this.#explained = { trouble, until: 0, causes: [] };
    const explained = this.#explained;
    if (Date.now() < explained.until) return false;
    explained.until = Infinity;
    const { namespace, name } = this.state.object;
    const causes = await link.client
      .ask("explain", { controller: this.state.controller, namespace, name })
      .then(
        ({ causes }) =>
          causes.map((cause, index) => causeNote(`${this.id} cause ${index}`, cause, namespace)),
        ({ message }: Error) => [this.#note("cause", "The root cause is not known", message)],
      );
    const isNews = JSON.stringify(causes) !== JSON.stringify(explained.causes);
    Object.assign(explained, { causes, until: Date.now() + EXPLAIN_AGAIN_MS });
    return isNews;
  }

  /** What there is to explain, if anything. Of a row that is old, nothing is asked. */
  #trouble(): string | undefined {
    const { last, deleting, asOf } = this.state;
    const isTroubled = deleting ?? ["failing", "waiting"].includes(standingOf(this.state));
    if (!isTroubled || asOf !== undefined) return undefined;
    return JSON.stringify([last?.outcome, last?.reason, deleting]);
  }

  #runs({ client }: Link): Promise<Node[]> {
    const { state } = this;
    if (this.#asked?.at === state.runs) return this.#asked.runs;
    const none = state.runs > 0 ? "Its runs are no longer kept" : "No run has ended";
    const runs = runsOf(client, state).then(
      (rows) => (rows.length > 0 ? rows : [this.#note("runs", none)]),
      ({ message }: Error) => {
        this.#asked = undefined;
        return [this.#note("runs", "Its runs cannot be read", message)];
      },
    );
    this.#asked = { at: state.runs, runs };
    return runs;
  }

  #note(about: string, text: string, detail = ""): Note {
    return { id: `${this.id} ${about}`, type: "note", text, detail, icon: "info" };
  }
}

// A side bar has no room for the way down and the fact on one line, so each step has a row, and the tooltip has all.
function causeNote(id: string, cause: RootCause, from: string | undefined): Note {
  const { chain, message, fix } = cause;
  const [culprit, ...above] = chain.map((object) => describeNeighbour(object, from)).reverse();
  const tooltip = describeRootCause(cause, from) + (fix ? `\nFix: ${fix}` : "");
  const facts = sentenceRows(id, message);
  const text = culprit ?? facts.shift()?.text ?? "";
  return {
    id,
    type: "note",
    text,
    detail: above.length > 0 ? `of ${above.join(", of ")}` : "",
    icon: "target",
    tooltip,
    children: [...facts, ...sentenceRows(`${id} fix`, fix ? `Fix: ${fix}` : "")],
  };
}
