import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { RecordService } from "./records.ts";

const service = new RecordService(5000);
// The token of samples/credentials.yaml.
service.addAccount("sample-token");

const server = createServer((request, response) => void service.handle(request, response));
server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  console.log(`export DNS_SERVICE_URL=http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
