import { once } from "node:events";
import type { AddressInfo, Server } from "node:net";
import { codeOf, messageOf } from "../client/errors.ts";

/** Where to listen, and the words for when that fails: what is served, and the option that moves it. */
export interface Listening {
  readonly port: number;
  readonly host?: string | undefined;
  readonly what: string;
  readonly option: string;
}

/** Gives the port, or throws an error that names the fix. */
export async function listen(server: Server, { port, host, what, option }: Listening): Promise<number> {
  try {
    await once(server.listen({ port, host }), "listening");
  } catch (error) {
    const why = codeOf(error) === "EADDRINUSE" ? "another program has it" : messageOf(error);
    throw new Error(`Cannot serve ${what} on port ${port}: ${why}. Choose another ${option}.`, {
      cause: error,
    });
  }
  return (server.address() as AddressInfo).port;
}
