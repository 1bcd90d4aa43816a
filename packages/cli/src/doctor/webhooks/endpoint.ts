// Whether anything is there to be called.
import type { Endpoint } from "@trimtab/core/webhook";
import { EndpointSlice, Service } from "@trimtab/core/kinds";
import { failed, passed, type Finding } from "../check.ts";
import type { Registration } from "./registration.ts";

const APPLY = "Apply what `trimtab manifests` generates.";

/** The Service exists, has the port, and leads to a Pod that is ready. */
export async function checkService(
  { installation: { client, signal } }: Registration,
  { name, namespace, port }: Endpoint & { type: "service" },
): Promise<Finding> {
  const title = `The Service ${namespace}/${name}`;
  const service = await client.get(Service, name, { namespace, signal });
  if (!service) return failed(`${title} does not exist.`, APPLY);
  const { type, externalName, ports = [], selector = {} } = service.spec ?? {};
  if (type === "ExternalName") return passed(`${title} stands for ${externalName}.`);
  const exposed = ports.find((each) => each.port === port);
  if (!exposed) return failed(`${title} has no port ${port}.`, APPLY);

  const labels = { "kubernetes.io/service-name": name };
  const slices = await client.list(EndpointSlice, { namespace, labels, signal });
  const selected = Object.entries(selector).map((pair) => pair.join("="));
  const pods = `kubectl -n ${namespace} describe pods${selected.length > 0 ? ` -l ${selected.join()}` : ""}`;
  if (!slices.some(({ endpoints }) => endpoints?.length)) {
    return failed(
      `${title} leads to no Pod.`,
      `Scale the operator up, or mend the Service's selector: ${pods}`,
    );
  }
  const behind = slices
    .filter((slice) => slice.ports?.some((each) => (each.name ?? "") === (exposed.name ?? "")))
    .flatMap(({ endpoints }) => endpoints ?? []);
  if (behind.length === 0)
    return failed(`No Pod has the port ${exposed.targetPort} that ${name} leads to.`, APPLY);
  const ready = behind.filter(({ conditions }) => conditions?.ready !== false);
  if (ready.length === 0) return failed(`${title} has no Pod that is ready.`, `See why: ${pods}`);
  return passed(`${ready.length} of ${behind.length} ready.`);
}

/** The process that made a development registration is still there. */
export async function checkProcess(registration: Registration): Promise<Finding> {
  const [validating] = registration.configurations;
  // It may be on another machine, which only the API server can reach.
  const answers =
    (await registration.certificates()).length > 0 ||
    (await registration.probe(validating)).type === "arrived";
  if (answers) return passed("It answers.");
  const harm = registration.conversions.length > 0 ? "conversions fail" : "it blocks no write";
  const kinds = registration.needed.map(({ kind }) => kind.plural).join();
  return failed(
    `Nothing answers, so the registration is stale. Nothing is validated, and ${harm}.`,
    `Start \`trimtab dev\` again, or remove it: kubectl delete ${kinds} ${validating.name}`,
  );
}
