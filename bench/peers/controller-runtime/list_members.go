// Fan-out, tuned: every Cluster lists the Members that refer to it.
package main

import (
	"context"
	"strconv"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type MemberSpec struct {
	ClusterRef string `json:"clusterRef"`
	Weight     int    `json:"weight"`
}

type Member = Object[MemberSpec]

func setUpListMembers(manager ctrl.Manager) error {
	if err := indexBy(manager, "spec.clusterRef", func(spec MemberSpec) string { return spec.ClusterRef }); err != nil {
		return err
	}
	enqueueCluster := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, member client.Object) []ctrl.Request {
		return []ctrl.Request{{NamespacedName: client.ObjectKey{Namespace: member.GetNamespace(), Name: member.(*Member).Spec.ClusterRef}}}
	})
	c := manager.GetClient()
	return ctrl.NewControllerManagedBy(manager).
		For(&Cluster{}, specChanged).
		Watches(&Member{}, enqueueCluster, specChanged).
		Complete(reconcile.AsReconciler(c, membersReconciler{c}))
}

type membersReconciler struct{ client.Client }

func (c membersReconciler) Reconcile(ctx context.Context, cluster *Cluster) (ctrl.Result, error) {
	countRun()
	var members List[MemberSpec]
	referring := client.MatchingFields{"spec.clusterRef": cluster.Name}
	// They are only read, so they need no copy.
	if err := c.List(ctx, &members, client.InNamespace(cluster.Namespace), referring, client.UnsafeDisableDeepCopy); err != nil {
		return ctrl.Result{}, err
	}
	weight := 0
	for index := range members.Items {
		weight += members.Items[index].Spec.Weight
	}
	return ctrl.Result{}, patchStatus(ctx, c, cluster, Status{Summary: strconv.Itoa(weight)}, ready)
}
