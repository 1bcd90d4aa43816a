"""The benchmark's operator on kopf, with the official client, as kopf's tutorial teaches."""

import base64
import datetime
import functools

import kopf
import kubernetes


@functools.cache
def core_api():
    """One client, whose connections are reused. It is made late, because kopf loads the kubeconfig at its start."""
    return kubernetes.client.CoreV1Api()


@kopf.on.create("bench.example.com", "v1", "widgets")
@kopf.on.update("bench.example.com", "v1", "widgets")
def serve(reason, name, namespace, meta, spec, patch, **_):
    api = core_api()
    data = {"payload": spec["payload"]}
    if "secret" in spec:
        secret = api.read_namespaced_secret(spec["secret"], namespace)
        data["secretBytes"] = str(len(base64.b64decode(secret.data["value"])))

    if reason == "create":
        config_map = {"metadata": {"name": name}, "data": data}
        kopf.adopt(config_map)
        api.create_namespaced_config_map(namespace, config_map)
    else:
        api.patch_namespaced_config_map(name, namespace, {"data": data})

    patch.status["configMap"] = name
    patch.status["observedGeneration"] = meta["generation"]
    patch.status["conditions"] = [
        {
            "type": "Ready",
            "status": "True",
            "reason": "Reconciled",
            "message": "",
            "observedGeneration": meta["generation"],
            "lastTransitionTime": datetime.datetime.now(datetime.timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ"),
        }
    ]
