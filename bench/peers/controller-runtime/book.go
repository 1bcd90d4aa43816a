// The smallest operator as the Kubebuilder book teaches it, with every default.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func setUpBook(manager ctrl.Manager) error {
	c := manager.GetClient()
	return ctrl.NewControllerManagedBy(manager).
		For(&Widget{}).
		Owns(&corev1.ConfigMap{}).
		Complete(reconcile.AsReconciler(c, bookReconciler{c}))
}

type bookReconciler struct{ client.Client }

func (c bookReconciler) Reconcile(ctx context.Context, widget *Widget) (ctrl.Result, error) {
	data, err := dataOf(ctx, c, widget)
	if err != nil {
		return ctrl.Result{}, err
	}
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: widget.Namespace, Name: widget.Name}}
	if _, err := ctrl.CreateOrUpdate(ctx, c, configMap, func() error {
		configMap.Data = data
		return ctrl.SetControllerReference(widget, configMap, c.Scheme())
	}); err != nil {
		return ctrl.Result{}, err
	}

	condition := ready
	condition.ObservedGeneration = widget.Generation
	if !meta.SetStatusCondition(&widget.Status.Conditions, condition) {
		return ctrl.Result{}, nil
	}
	widget.Status.ConfigMap = configMap.Name
	widget.Status.ObservedGeneration = widget.Generation
	return ctrl.Result{}, c.Status().Update(ctx, widget)
}
