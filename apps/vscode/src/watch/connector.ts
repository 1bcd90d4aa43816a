// Chooses what the session watches. A remote address comes only from the user's own typing, and is remembered in
// VS Code's storage: no setting or file of a workspace has a say in where a token goes.
import { findGateways, type LocalGateway } from "@trimtab/protocol/announce";
import { type ExtensionContext, window } from "vscode";
import { type Session, workspaceFolders } from "./session.ts";
import { chooseGateway, isExposed, isLocal, isOwn, parseAddress } from "./target.ts";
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
  #isDisposed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(context: ExtensionContext, session: Session) {
    this.#context = context;
    this.#session = session;
    this.#timer = setTimeout(() => void this.#resume().finally(() => this.#search()));
  }

  /** Offers the local operators, and an address. */
  async connect(): Promise<void> {
    const folders = workspaceFolders();
    const running = await findGateways().catch((error: Error) => {
      void window.showWarningMessage(briefAndInert(error.message));
      return [];
    });
    const local = running
      .sort((a, b) => Number(isOwn(b, folders)) - Number(isOwn(a, folders)))
      .map((gateway) => ({
        label: `$(vm) ${briefAndInert(gateway.operator)}`,
        description: briefAndInert(`${gateway.cwd}, pid ${gateway.pid}`),
        choose: () => this.#openLocal(gateway),
      }));
    const others = [
      { label: "$(remote) Enter an address…", choose: () => this.#askAddress() },
      { label: "$(search) Find a local operator automatically", choose: () => this.#release(true) },
    ];
    const picked = await window.showQuickPick([...local, ...others], { title: "Connect to an operator" });
    await picked?.choose();
  }

  /** Asks again for the token of the current address. */
  async enterToken(): Promise<void> {
    const target = this.#session.link?.target;
    if (!target || isLocal(target)) return this.connect();
    const token = await askToken(target.url);
    if (token) await this.#openRemote(target.url, token);
  }

  /** Stops watching, and forgets the address and its token. */
  async disconnect(): Promise<void> {
    const target = this.#session.link?.target;
    await this.#release(false);
    if (target && !isLocal(target)) await this.#context.secrets.delete(secretOf(target.url));
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#isAutomatic = false;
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

  async #release(isAutomatic: boolean) {
    this.#isAutomatic = isAutomatic;
    this.#session.close(isAutomatic ? "none" : "off");
    await this.#context.workspaceState.update(REMEMBERED, undefined);
  }

  async #openLocal(gateway: LocalGateway) {
    this.#isAutomatic = false;
    await this.#session.open(gateway);
    await this.#context.workspaceState.update(REMEMBERED, undefined);
  }

  async #askAddress() {
    const typed = await window.showInputBox({
      title: "Connect to an operator",
      prompt: "The gateway's address. For one in a cluster, run kubectl port-forward first.",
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
    this.#isAutomatic = false;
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
