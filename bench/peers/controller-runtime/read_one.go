// Fan-out, tuned: every Cluster reads the same ConfigMap.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type ClusterSpec struct {
	Settings string `json:"settings"`
}

type Cluster = Object[ClusterSpec]

func setUpReadOne(manager ctrl.Manager) error {
	if err := indexBy(manager, "spec.settings", func(spec ClusterSpec) string { return spec.Settings }); err != nil {
		return err
	}
	c := manager.GetClient()
	return ctrl.NewControllerManagedBy(manager).
		For(&Cluster{}, specChanged).
		Watches(&corev1.ConfigMap{}, enqueueReferrers[ClusterSpec](c, "spec.settings")).
		Complete(reconcile.AsReconciler(c, settingsReconciler{c}))
}

type settingsReconciler struct{ client.Client }

func (c settingsReconciler) Reconcile(ctx context.Context, cluster *Cluster) (ctrl.Result, error) {
	countRun()
	var settings corev1.ConfigMap
	err := c.Get(ctx, client.ObjectKey{Namespace: cluster.Namespace, Name: cluster.Spec.Settings}, &settings)
	if client.IgnoreNotFound(err) != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, patchStatus(ctx, c, cluster, Status{Summary: settings.Data["version"]}, ready)
}
