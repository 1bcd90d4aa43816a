package main

import (
	"context"

	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
)

// indexBy indexes a kind's cache by a field of its spec.
func indexBy[Spec any](manager ctrl.Manager, field string, valueOf func(Spec) string) error {
	return manager.GetFieldIndexer().IndexField(context.Background(), &Object[Spec]{}, field, func(object client.Object) []string {
		return []string{valueOf(object.(*Object[Spec]).Spec)}
	})
}

// enqueueReferrers reconciles the objects whose indexed field names the object that has changed.
func enqueueReferrers[Spec any](c client.Client, field string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, changed client.Object) []ctrl.Request {
		var list List[Spec]
		naming := client.MatchingFields{field: changed.GetName()}
		if err := c.List(ctx, &list, client.InNamespace(changed.GetNamespace()), naming, client.UnsafeDisableDeepCopy); err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "cannot list the referrers")
		}
		requests := make([]ctrl.Request, len(list.Items))
		for index := range list.Items {
			requests[index].NamespacedName = client.ObjectKeyFromObject(&list.Items[index])
		}
		return requests
	})
}
