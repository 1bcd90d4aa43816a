// The smallest operator, tuned.
package main

import (
	"context"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

type WidgetSpec struct {
	Payload string `json:"payload"`
	Secret  string `json:"secret,omitempty"`
}

type Widget = Object[WidgetSpec]

func setUpBacklog(manager ctrl.Manager) error {
	c := manager.GetClient()
	return ctrl.NewControllerManagedBy(manager).
		For(&Widget{}, specChanged).
		Owns(&corev1.ConfigMap{}, builder.WithPredicates(notCreated)).
		Complete(reconcile.AsReconciler(c, widgetReconciler{c}))
}

type widgetReconciler struct{ client.Client }

func (c widgetReconciler) Reconcile(ctx context.Context, widget *Widget) (ctrl.Result, error) {
	data, err := dataOf(ctx, c, widget)
	if err != nil {
		return ctrl.Result{}, err
	}
	var configMap corev1.ConfigMap
	if err := ensure(ctx, c, widget, &configMap, func() { configMap.Data = data }); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{}, patchStatus(ctx, c, widget, Status{ConfigMap: configMap.Name}, ready)
}

func dataOf(ctx context.Context, c client.Client, widget *Widget) (map[string]string, error) {
	data := map[string]string{"payload": widget.Spec.Payload}
	if widget.Spec.Secret == "" {
		return data, nil
	}
	var secret corev1.Secret
	err := c.Get(ctx, client.ObjectKey{Namespace: widget.Namespace, Name: widget.Spec.Secret}, &secret)
	data["secretBytes"] = strconv.Itoa(len(secret.Data["value"]))
	return data, err
}
