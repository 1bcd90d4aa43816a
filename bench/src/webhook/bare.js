// The floor: the least that can answer a review. Its arguments are a certificate, its key and a file for its port.
import { renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { json } from "node:stream/consumers";
import { reportUsage } from "../usage.js";

const [cert, key, file = ""] = process.argv.slice(2);
reportUsage(() => 0);

const server = createServer({ cert, key }, (request, response) => {
  void json(request).then((review) => {
    const { uid } = /** @type {{ request: { uid: string } }} */ (review).request;
    const answer = {
      apiVersion: "admission.k8s.io/v1",
      kind: "AdmissionReview",
      response: { uid, allowed: true },
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify(answer));
  });
});
server.listen(0, "127.0.0.1", () => {
  writeFileSync(`${file}.new`, `${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`);
  renameSync(`${file}.new`, file);
});
