// The command lines of the three servers. File names are relative to the plane's folder, where they run.
import { LOOPBACK } from "../process/port.ts";

// Left out are those that need nodes, and the one that puts a ConfigMap into every namespace.
const CONTROLLERS = [
  "garbagecollector",
  "namespace",
  "serviceaccount",
  "serviceaccount-token",
  "clusterrole-aggregation",
  "deployment",
  "replicaset",
  "statefulset",
  "daemonset",
  "job",
  "cronjob",
  "ttl-after-finished",
  "disruption",
  "resourcequota",
  "pvc-protection",
  "pv-protection",
];

// Most of what an idle plane does is etcd telling each watch cache, once a second, that nothing has happened. Few
// operators watch these kinds, so they have no cache, and are read and watched straight from etcd.
const UNCACHED = {
  "": "limitranges persistentvolumes podtemplates replicationcontrollers resourcequotas",
  ".admissionregistration.k8s.io": "validatingadmissionpolicies validatingadmissionpolicybindings",
  ".apiregistration.k8s.io": "apiservices",
  ".apps": "controllerrevisions",
  ".certificates.k8s.io": "certificatesigningrequests",
  ".flowcontrol.apiserver.k8s.io": "flowschemas prioritylevelconfigurations",
  ".networking.k8s.io": "ingressclasses ipaddresses servicecidrs",
  ".node.k8s.io": "runtimeclasses",
  ".resource.k8s.io": "deviceclasses resourceclaims resourceclaimtemplates resourceslices",
  ".scheduling.k8s.io": "priorityclasses",
  ".storage.k8s.io":
    "csidrivers csinodes csistoragecapacities storageclasses volumeattachments volumeattributesclasses",
};

/** The address of a server on loopback. */
export function loopbackUrl(port: number): string {
  return `https://${LOOPBACK}:${port}`;
}

/** etcd's flags. `version` is what `etcd --version` printed. */
export function etcdFlags(version: string, clientPort: number, peerPort: number): string[] {
  const experimental = /etcd Version: 3\.[45]\./.test(version) ? "experimental-" : "";
  return [
    `--data-dir=etcd-${clientPort}`,
    `--listen-client-urls=${loopbackUrl(clientPort)}`,
    `--advertise-client-urls=${loopbackUrl(clientPort)}`,
    `--listen-peer-urls=${loopbackUrl(peerPort)}`,
    `--initial-advertise-peer-urls=${loopbackUrl(peerPort)}`,
    `--initial-cluster=default=${loopbackUrl(peerPort)}`,
    ...["", "peer-"].flatMap((side) => [
      `--${side}client-cert-auth`,
      `--${side}trusted-ca-file=etcd-ca.crt`,
      `--${side}cert-file=etcd.crt`,
      `--${side}key-file=etcd.key`,
    ]),
    // Without it, a watch with no resourceVersion ends in "Too large resource version".
    `--${experimental}watch-progress-notify-interval=1s`,
    // The data is thrown away, and a lone member has no one to wait for in an election.
    "--unsafe-no-fsync",
    "--heartbeat-interval=20",
    "--election-timeout=100",
  ];
}

/** kube-apiserver's flags. */
export function apiServerFlags(port: number, etcdUrl: string): string[] {
  const uncached = Object.entries(UNCACHED).flatMap(([group, plurals]) =>
    plurals.split(" ").map((plural) => `${plural}${group}#0`),
  );
  return [
    `--bind-address=${LOOPBACK}`,
    `--advertise-address=${LOOPBACK}`,
    `--secure-port=${port}`,
    "--endpoint-reconciler-type=none",
    "--service-cluster-ip-range=10.96.0.0/16",
    "--allow-privileged",
    `--etcd-servers=${etcdUrl}`,
    "--etcd-cafile=etcd-ca.crt",
    "--etcd-certfile=etcd.crt",
    "--etcd-keyfile=etcd.key",
    "--tls-cert-file=server.crt",
    "--tls-private-key-file=server.key",
    "--anonymous-auth=false",
    "--token-auth-file=tokens.csv",
    "--client-ca-file=cluster-ca.crt",
    // How the fault proxy passes on a caller that it knows by a client certificate.
    "--requestheader-client-ca-file=front-proxy-ca.crt",
    "--requestheader-username-headers=X-Remote-User",
    "--requestheader-group-headers=X-Remote-Group",
    // How the simulated node knows the API server.
    "--kubelet-client-certificate=front-proxy.crt",
    "--kubelet-client-key=front-proxy.key",
    "--service-account-issuer=https://kubernetes.default.svc",
    "--service-account-key-file=service-accounts.key",
    "--service-account-signing-key-file=service-accounts.key",
    "--authorization-mode=RBAC",
    "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
    `--watch-cache-sizes=${uncached.join(",")}`,
  ];
}

/** kube-controller-manager's flags. It opens no port. */
export function controllerManagerFlags(kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    `--controllers=${CONTROLLERS.join(",")}`,
    "--leader-elect=false",
    "--secure-port=0",
    "--service-account-private-key-file=service-accounts.key",
    "--root-ca-file=cluster-ca.crt",
    "--kube-api-qps=500",
    "--kube-api-burst=1000",
  ];
}
