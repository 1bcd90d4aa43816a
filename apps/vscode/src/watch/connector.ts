// Chooses what the session watches. A remote address comes only from the user's own typing, and is remembered in
// VS Code's storage: no setting or file of a workspace has a say in where a token goes. A context is never
// remembered, so no cluster is contacted unasked.
import { findGateways, type LocalGateway } from "@trimtab/protocol/announce";
import { CancellationError, commands, type ExtensionContext, QuickPickItemKind, window } from "vscode";
import { inert } from "../inert.ts";
import { requireTrust } from "../project/projects.ts";
import { type Session, workspaceFolders } from "./session.ts";
import { chooseGateway, isExposed, isLocal, isOwn, isTyped, parseAddress } from "./target.ts";
import { briefAndInert } from "./text.ts";

const SEARCH_MS = 1000;
const REMEMBERED = "trimtab.address";
const ADDRESS_RULE = "Give an http or https address with no user name, such as http://localhost:7420.";

const secretOf = (url: string) => `trimtab.token ${url}`;

/** Finds local operators, and carries out "Connect" and "Disconnect". */
export class Connector {
  readonly #context: ExtensionContext;
  readonly #session: Session;
  /** Until the user chooses, or disconnects. */
  #isAutomatic = true;
  /** Ends the relay that is being started, and the one that is watched. */
  #starting: AbortController | undefined;
  #relay: AbortController | undefined;
  #isDisposed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext, session: Session) {
    this.#context = context;
    this.#session = session;
    this.#timer = setTimeout(() => void this.#resume().finally(() => this.#search()));
  }

  /** Offers the local operators, the kubeconfig's contexts, and an address. */
  async connect(): Promise<void> {
    const folders = workspaceFolders();
    const complain = (error: Error) => {
      void window.showWarningMessage(briefAndInert(error.message));
      return [];
    };
    const [running, contexts] = await Promise.all([
      findGateways().catch(complain),
      import("./deployed.ts").then(({ listContexts }) => listContexts()).catch(complain),
    ]);
    const local = running
      .sort((a, b) => Number(isOwn(b, folders)) - Number(isOwn(a, folders)))
      .map((gateway) => ({
        label: `$(vm) ${briefAndInert(gateway.operator)}`,
        description: briefAndInert(`${gateway.cwd}, pid ${gateway.pid}`),
        choose: () => this.#openLocal(gateway),
      }));
    const deployed = contexts.map(({ name, server = "no server", isCurrent }) => ({
      label: `$(cloud) ${briefAndInert(name)}`,
      description: briefAndInert(isCurrent ? `${server} (current)` : server),
      choose: () => this.#openContext(name),
    }));
    const others = [
      { label: "$(remote) Enter an address…", choose: () => this.#askAddress() },
      { label: "$(search) Find a local operator automatically", choose: () => this.#release(true) },
    ];
    const heading = (label: string) => ({ label, kind: QuickPickItemKind.Separator, choose: undefined });
    const picked = await window.showQuickPick(
      [heading("on this machine"), ...local, heading("in a cluster"), ...deployed, heading(""), ...others],
      { title: "Connect to an operator", placeHolder: "A local operator, or a context of your kubeconfig" },
    );
    await picked?.choose?.();
  }

  /** Asks again for the token of the current address. */
  async enterToken(): Promise<void> {
    const target = this.#session.link?.target;
    if (!target || !isTyped(target)) return this.connect();
    const token = await askToken(target.url);
    if (token) await this.#openRemote(target.url, token);
  }

  /** Stops watching, and forgets the address and its token. */
  async disconnect(): Promise<void> {
    const target = this.#session.link?.target;
    await this.#release(false);
    if (target && isTyped(target)) await this.#context.secrets.delete(secretOf(target.url));
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#leave();
    clearTimeout(this.#timer);
  }

  async #resume() {
    const url = this.#context.workspaceState.get<string>(REMEMBERED);
    const token = url && (await this.#context.secrets.get(secretOf(url)));
    if (url && token && this.#isAutomatic) await this.#openRemote(url, token);
  }

  async #search() {
    // A folder that cannot be trusted hides its gateways, and "Connect" says why.
    const running = this.#isAutomatic ? await findGateways().catch(() => []) : [];
    if (this.#isAutomatic) {
      const target = this.#session.link?.target;
      const found = chooseGateway(
        running,
        workspaceFolders(),
        target && isLocal(target) ? target : undefined,
      );
      if (found) await this.#session.open(found);
      else if (!target) this.#session.close(running.length > 1 ? "several" : "none");
    }
    if (!this.#isDisposed) this.#timer = setTimeout(() => void this.#search(), SEARCH_MS);
  }

  /** The user has chosen something else, so the search ends, and any relay. */
  #leave() {
    this.#isAutomatic = false;
    this.#starting?.abort();
    this.#relay?.abort();
  }

  async #release(isAutomatic: boolean) {
    this.#leave();
    this.#isAutomatic = isAutomatic;
    this.#session.close(isAutomatic ? "none" : "off");
    await this.#context.workspaceState.update(REMEMBERED, undefined);
  }

  async #openLocal(gateway: LocalGateway) {
    this.#leave();
    await this.#session.open(gateway);
    await this.#context.workspaceState.update(REMEMBERED, undefined);
  }

  // What is watched stays so until the relay stands.
  async #openContext(context: string) {
    requireTrust();
    this.#starting?.abort();
    const lifetime = (this.#starting = new AbortController());
    const { reachContext } = await import("./deployed.ts");
    const relay = await reachContext(context, lifetime).catch((error: Error) => {
      if (!lifetime.signal.aborted && !(error instanceof CancellationError))
        void explain(`Cannot connect to an operator in ${context}.`, error);
    });
    if (!relay || lifetime.signal.aborted) return;
    this.#starting = undefined;
    this.#leave();
    this.#relay = lifetime;
    await this.#session.open({ ...relay.address, context });
    await this.#context.workspaceState.update(REMEMBERED, undefined);
    void relay.ended.then(async ({ message }) => {
      if (lifetime.signal.aborted) return;
      // Its port is free for anyone now, and must not be sent the token.
      this.#session.close("off");
      const news = briefAndInert(`The connection to ${context} has ended. ${message}`);
      if (await window.showErrorMessage(news, "Connect")) await commands.executeCommand("trimtab.connect");
    });
  }

  async #askAddress() {
    const typed = await window.showInputBox({
      title: "Connect to an operator",
      prompt: "The gateway's address, or the one that trimtab open prints.",
      value: this.#context.workspaceState.get(REMEMBERED, "http://localhost:7420"),
      ignoreFocusOut: true,
      validateInput: (text) => (parseAddress(text) ? undefined : ADDRESS_RULE),
    });
    const address = parseAddress(typed ?? "");
    if (!address) return;
    const { url } = address;
    const token = address.token ?? (await this.#context.secrets.get(secretOf(url))) ?? (await askToken(url));
    if (token) await this.#openRemote(url, token);
  }

  async #openRemote(url: string, token: string) {
    const { secrets, workspaceState } = this.#context;
    this.#leave();
    const link = await this.#session.open({ url, token });
    link?.client.onStatus((status) => {
      if (status.state === "connected") {
        void secrets.store(secretOf(url), token);
        void workspaceState.update(REMEMBERED, url);
      }
      if (status.state === "closed" && status.error.code === "token") void secrets.delete(secretOf(url));
    });
  }
}

// A dialog keeps the lines of a fix, such as a rule of RBAC, where a notification would join them.
function explain(headline: string, { message }: Error) {
  return window.showErrorMessage(briefAndInert(headline), { modal: true, detail: inert(message) });
}

async function askToken(url: string): Promise<string | undefined> {
  const warning = isExposed(url)
    ? " It will cross the network unencrypted: prefer https or a port-forward."
    : "";
  const token = await window.showInputBox({
    title: "Connect to an operator",
    prompt: briefAndInert(`The token of the gateway at ${url}.${warning}`),
    password: true,
    ignoreFocusOut: true,
    validateInput: (text) =>
      text.trim() ? undefined : "Give the token that the operator passes to gateway().",
  });
  return token?.trim();
}
