import { expect, test } from "vitest";
import { describeRequest } from "./request.ts";

test.each([
  ["GET /version", { verb: "get", path: "/version" }],
  ["GET /apis/apps/v1", { verb: "get" }],
  ["GET /api/v1/pods", { verb: "list", group: "", resource: "pods", namespace: undefined }],
  ["GET /api/v1/namespaces/a", { verb: "get", resource: "namespaces", name: "a", namespace: undefined }],
  ["PUT /api/v1/namespaces/a/finalize", { verb: "update", resource: "namespaces", subresource: "finalize" }],
  ["GET /api/v1/namespaces/a/pods?watch=1", { verb: "watch", resource: "pods", namespace: "a" }],
  ["GET /api/v1/pods?watch=false", { verb: "list" }],
  ["GET /api/v1/pods?fieldSelector=metadata.name%3Db", { verb: "list", name: "b" }],
  ["DELETE /api/v1/namespaces/a/pods", { verb: "deletecollection" }],
  ["DELETE /apis/g/v1/roles/a%3Ab", { verb: "delete", group: "g", name: "a:b" }],
  ["GET /apis/g/v1/roles/%", { verb: "get", name: "%" }],
  [
    "PATCH /apis/apps/v1/namespaces/a/deployments/b/status",
    { verb: "patch", name: "b", subresource: "status" },
  ],
])("%s is read as the API server reads it", (line, meaning) => {
  const [method, url] = line.split(" ") as [string, string];
  expect(describeRequest({ method, url, headers: {}, body: Buffer.alloc(0) })).toMatchObject(meaning);
});

test.each([
  ['{"metadata":{"name":"b"}}', "b"],
  ["null", undefined],
  ["not json", undefined],
])("a create with the body %s is named %s", (body, name) => {
  const request = describeRequest({
    method: "POST",
    url: "/api/v1/nodes",
    headers: {},
    body: Buffer.from(body),
  });
  expect(request.name).toBe(name);
});
